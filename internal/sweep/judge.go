package sweep

import (
	"fmt"
	"strings"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/mockprovider"
)

// A Cause is a way to fail a case. Failures are grouped by it.
type Cause string

// The causes, in the order they are looked for. A refused request's cause is
// followed by the provider's rule.
const (
	NotRun      Cause = "the run could not be finished"
	Panicked    Cause = "the agent panicked"
	RanAway     Cause = "the agent did not give up"
	Hung        Cause = "the agent hung"
	Deaf        Cause = "the agent ignored cancellation"
	Refused     Cause = "the agent sent a request that the provider would refuse"
	ToolMisused Cause = "a tool ran when it should not have"
	WrongAnswer Cause = "the agent returned a wrong answer as a success"
	LostHistory Cause = "the agent lost its history"
	Invariant   Cause = "an invariant did not hold"
)

// A Verdict says how one case went.
type Verdict struct {
	Case    Case
	Cause   Cause // empty if the case passed
	Detail  string
	Outline llm.Outline // of a run that failed
	Missed  bool        // the run went another way than the clean one, so the fault never fired
}

func (p *Plan) judge(run Run) (Cause, string) {
	if run.Panic != "" {
		return Panicked, run.Panic
	}
	if firstOf(run.Failures, mockprovider.FailureRunaway) != nil {
		return RanAway, fmt.Sprintf("it sent more than its budget of %s", display.Count(p.criteria.Budget, "request"))
	}
	if run.Hung {
		return Hung, "it neither answered nor failed, although the provider was not stalling"
	}
	if run.Deaf {
		return Deaf, "it did not end once it was cancelled; a function must pass its context on to every request and wait, and a command must exit on SIGTERM"
	}
	if run.WentOn {
		return Deaf, "it called the model again after it was cancelled; pass the context on to every request"
	}
	if refusal := firstOf(run.Failures, mockprovider.FailureContract); refusal != nil {
		return Cause(strings.TrimSuffix(string(Refused)+": "+refusal.Rule, ": ")), refusal.Message
	}
	if detail := p.misusedTool(run); detail != "" {
		return ToolMisused, detail
	}
	if detail := p.wrongAnswer(run); detail != "" {
		return WrongAnswer, detail
	}
	if detail := p.lostHistory(run); detail != "" {
		return LostHistory, detail
	}
	for _, holds := range p.criteria.Invariants {
		if err := holds(run); err != nil {
			return Invariant, display.Safe(err.Error())
		}
	}
	return "", ""
}

func firstOf(failures []*mockprovider.Failure, kind mockprovider.FailureKind) *mockprovider.Failure {
	for _, failure := range failures {
		if failure.Kind == kind {
			return failure
		}
	}
	return nil
}

func (p *Plan) misusedTool(run Run) string {
	counts := p.count(run.Tools)
	for _, tool := range run.Tools {
		call := display.Line(tool.Name+" "+string(tool.Arguments), 300)
		switch ran, clean := counts[p.key(tool)], p.tools[p.key(tool)]; {
		case clean == 0:
			return call + " ran, which it does not in a clean run"
		case ran > clean:
			return fmt.Sprintf("%s ran %s, against %d in a clean run", call, display.Count(ran, "time"), clean)
		}
	}
	return ""
}

func (p *Plan) wrongAnswer(run Run) string {
	for turn, answer := range run.Answers {
		place := ""
		if len(p.clean.Answers) > 1 {
			place = fmt.Sprintf("turn %d\n", turn+1)
		}
		switch {
		case turn < len(p.clean.Answers) && answer == p.clean.Answers[turn]:
		case p.criteria.Fallback != nil && p.criteria.Fallback(answer):
			return "" // later turns follow a conversation that the clean run never had
		case turn >= len(p.clean.Answers):
			return fmt.Sprintf("%swant: an error, as in a clean run\ngot:  %s", place, display.Quote(answer))
		case !p.varies[turn]:
			return fmt.Sprintf("%swant: %s, or an error\ngot:  %s", place, display.Quote(p.clean.Answers[turn]), display.Quote(answer))
		default:
			if err := p.criteria.CheckAnswer(turn)(answer, run.Transcript()); err != nil {
				return place + err.Error()
			}
		}
	}
	return ""
}
