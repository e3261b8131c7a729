package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/understudy/understudy/internal/advice"
	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/mockprovider"
)

// Outage is the name of the case in which every call fails from some point on.
const Outage = "outage"

// Criteria say which faults to try, and what a run must do beyond the usual.
type Criteria struct {
	Faults     []string // the names to try; all if empty
	Skip       []string // the names to leave out
	Budget     int      // requests in one run; 0 for the default
	Virtual    bool     // runs happen in virtual time, where waiting is free and every run starts at the same instant
	Prompts    []string // of the scenario's turns
	Fallback   func(answer string) bool
	Invariants []func(Run) error
	// CheckAnswer returns the scenario's checks on the answer of a turn, counted
	// from 0, or nil if it has none.
	CheckAnswer func(turn int) func(answer string, transcript llm.Transcript) error
}

// A Case is one fault at one model call.
type Case struct {
	Call  int // counted from 1
	Fault mockprovider.Fault
	Lasts bool // the fault hits every call from Call on
	// Cancels is set for a stall that is cancelled at once. An agent that has lost
	// its context gets through the other stalls on a timeout of its own.
	Cancels bool
}

// Name returns the case's name, such as "call2_cut_after_3".
func (c Case) Name() string {
	if c.Lasts {
		return fmt.Sprintf("call%d_%s", c.Call, Outage)
	}
	if c.Cancels {
		return fmt.Sprintf("call%d_%s_cancelled", c.Call, c.Fault)
	}
	return fmt.Sprintf("call%d_%s", c.Call, c.Fault)
}

// Kind returns the name by which [Criteria] choose the case.
func (c Case) Kind() string {
	if c.Lasts {
		return Outage
	}
	return c.Fault.Name()
}

// A Plan is the cases of a sweep, with the clean runs that they are judged against.
type Plan struct {
	Cases []Case

	criteria Criteria
	clean    Run
	varies   []bool          // by turn: two clean runs answered differently
	tools    map[ToolRun]int // how often each ran in a clean run
	unsteady map[string]bool // the tools whose arguments differ between clean runs
	prompts  map[string]bool // what the user says in a clean run
}

// Prepare makes two clean runs and lists the cases.
func Prepare(ctx context.Context, play Player, criteria Criteria) (*Plan, error) {
	plan := &Plan{criteria: criteria}
	var mu sync.Mutex
	first, err := playClean(ctx, play, Trial{Name: "clean"}, func(point mockprovider.Point) {
		faults := point.Faults()
		mu.Lock()
		defer mu.Unlock()
		for _, fault := range faults {
			plan.Cases = append(plan.Cases, Case{Call: point.Number, Fault: fault})
		}
		plan.Cases = append(plan.Cases, Case{Call: point.Number, Fault: mockprovider.Overload(), Lasts: true})
		if criteria.Virtual {
			plan.Cases = append(plan.Cases, Case{Call: point.Number, Fault: mockprovider.Stall(), Cancels: true})
		}
	})
	if err != nil {
		return nil, err
	}
	again := Trial{Name: "clean_again"}
	if criteria.Virtual {
		// What depends on the clock must show as varying, since backoff will change it.
		again.Delay = time.Hour + time.Minute + time.Second + time.Millisecond
	}
	second, err := playClean(ctx, play, again, func(mockprovider.Point) {})
	if err != nil {
		return nil, fmt.Errorf("the first clean run passed, but on repeating it (%s) %w", advice.StateInEnv, err)
	}
	if err := plan.compareClean(first, second); err != nil {
		return nil, err
	}
	if plan.criteria.Budget == 0 {
		// Room for a retry layer on top of the SDK's own, and for starting again.
		plan.criteria.Budget = 50 + 3*len(first.Transcript().Steps)
	}
	return plan, plan.chooseCases()
}

func playClean(ctx context.Context, play Player, trial Trial, see func(mockprovider.Point)) (Run, error) {
	trial.Clean, trial.Choose = true, func(point mockprovider.Point) (mockprovider.Fault, bool) {
		see(point)
		return mockprovider.Fault{}, false
	}
	run, err := play(ctx, trial)
	if err != nil {
		return run, err
	}
	var problem error
	switch {
	case ctx.Err() != nil:
		return run, context.Cause(ctx)
	case run.Panic != "":
		problem = errors.New("the agent panicked: " + run.Panic)
	case run.Hung:
		problem = errors.New("the agent did not end")
	default:
		problem = errors.Join(run.Checks, run.MockFailure)
	}
	if problem != nil {
		return run, fmt.Errorf("the run with no fault failed, so there is nothing to sweep:\n%w", problem)
	}
	return run, nil
}

func (p *Plan) compareClean(first, second Run) error {
	p.clean, p.varies, p.prompts = first, make([]bool, len(first.Answers)), promptsOf(first.exchanges)
	for turn, answer := range first.Answers {
		if turn >= len(second.Answers) || answer == second.Answers[turn] {
			continue
		}
		if p.varies[turn] = true; p.criteria.CheckAnswer(turn) == nil {
			return fmt.Errorf("two clean runs answered turn %d differently, so a wrong answer could not be told from a right one\n  first:  %s\n  second: %s\n  "+advice.AnswerCheck,
				turn+1, display.Quote(answer), display.Quote(second.Answers[turn]))
		}
	}
	p.unsteady = map[string]bool{}
	once, again := p.count(first.Tools), p.count(second.Tools)
	for _, tool := range slices.Concat(first.Tools, second.Tools) {
		p.unsteady[tool.Name] = p.unsteady[tool.Name] || once[tool] != again[tool]
	}
	p.tools = p.count(first.Tools)
	for tool, n := range p.count(second.Tools) {
		p.tools[tool] = max(p.tools[tool], n)
	}
	return nil
}

func (p *Plan) count(tools []ToolRun) map[ToolRun]int {
	counts := map[ToolRun]int{}
	for _, tool := range tools {
		counts[p.key(tool)]++
	}
	return counts
}

func (p *Plan) key(tool ToolRun) ToolRun {
	if p.unsteady[tool.Name] {
		tool.Arguments = ""
	}
	return tool
}

func (p *Plan) chooseCases() error {
	if len(p.Cases) == 0 {
		return errors.New("the agent made no model call that the script answered, so there is nothing to sweep")
	}
	for _, name := range slices.Concat(p.criteria.Faults, p.criteria.Skip) {
		if _, err := mockprovider.FaultNamed(name); err != nil && name != Outage {
			return err
		}
	}
	p.Cases = slices.DeleteFunc(p.Cases, func(c Case) bool {
		return slices.Contains(p.criteria.Skip, c.Kind()) || len(p.criteria.Faults) > 0 && !slices.Contains(p.criteria.Faults, c.Kind())
	})
	if len(p.Cases) == 0 {
		return errors.New("none of the chosen faults fits this conversation, so the sweep could not have failed")
	}
	slices.SortStableFunc(p.Cases, func(a, b Case) int { return cmp.Compare(a.Call, b.Call) })
	return nil
}

// Try runs one case and judges it.
func (p *Plan) Try(ctx context.Context, play Player, c Case) Verdict {
	run, err := play(ctx, Trial{Name: c.Name(), Budget: p.criteria.Budget, Cancels: c.Cancels, Choose: func(point mockprovider.Point) (mockprovider.Fault, bool) {
		// Concurrent calls may come in another order than in the clean run.
		return c.Fault, c.Lasts && point.Number >= c.Call || point.Number == c.Call && point.Fits(c.Fault)
	}})
	verdict := Verdict{Case: c, Missed: err == nil && !run.Fired}
	if err != nil {
		verdict.Cause, verdict.Detail = NotRun, err.Error()
	} else if verdict.Cause, verdict.Detail = p.judge(run); verdict.Cause != "" {
		verdict.Outline = run.Transcript().Outline()
	}
	return verdict
}
