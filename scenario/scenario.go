package scenario

import (
	"context"
	"errors"
	"fmt"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/recorder"
)

// An Agent is the program under test. It is called once for each user turn, and
// reaches the model through env.
type Agent func(ctx context.Context, env *Env, prompt string) (answer string, err error)

// A Scenario is a conversation to put an agent through, with what must hold.
type Scenario struct {
	Name   string
	Prompt string // the user's first message
	Turns  []Turn // more of them, after Prompt if that is set

	// The model is played by Script, or by the cassette file at the path Cassette.
	Script          mockprovider.Script
	Cassette        string
	MockOptions     []mockprovider.Option
	RecorderOptions []recorder.Option

	Expect      []Check   // on the whole run, and the last answer
	ExpectError bool      // the agent must fail in the last turn; otherwise it must not fail at all
	ErrorText   []Matcher // with ExpectError, what the text of the error must satisfy

	Agent Agent // runs the scenario when no other agent is given

	fromFile bool // so hints name the file's keys
}

// A Turn is one message of the user.
type Turn struct {
	Prompt string
	Expect []Check // on this turn's steps and answer; FromResult also reads earlier turns
}

// A Result is what came of playing a scenario.
type Result struct {
	Answers    []string // one for each turn that the agent finished
	Transcript llm.Transcript
	Outcomes   []Outcome // of the checks that were reached
	Err        error     // every failure of the run, or nil
}

func (s Scenario) turns() []Turn {
	if s.Prompt == "" {
		return s.Turns
	}
	return append([]Turn{{Prompt: s.Prompt}}, s.Turns...)
}

// agentOr returns the agent to run, or why the scenario cannot be run.
func (s Scenario) agentOr(given Agent) (Agent, error) {
	if given == nil {
		given = s.Agent
	}
	switch {
	case given == nil:
		return nil, errors.New("scenario: no agent was given")
	case len(s.turns()) == 0:
		return nil, errors.New("scenario: it has no prompt")
	case len(s.ErrorText) > 0 && !s.ExpectError:
		return nil, errors.New("scenario: it has ErrorText without ExpectError")
	case len(s.Script) == 0 && s.Cassette == "":
		return nil, errors.New("scenario: it has neither a script nor a cassette")
	case len(s.Script) > 0 && s.Cassette != "":
		return nil, errors.New("scenario: it has both a script and a cassette; keep one")
	}
	return given, nil
}

// Play runs the scenario once, outside a test. If agent is nil, the scenario's own runs.
func (s Scenario) Play(ctx context.Context, agent Agent) Result {
	agent, err := s.agentOr(agent)
	if err != nil {
		return Result{Err: err}
	}
	var m model
	if s.Cassette != "" {
		m, err = recorder.Open(s.Cassette, s.RecorderOptions...)
	} else {
		m, err = mockprovider.Open(s.Script, s.MockOptions...)
	}
	if err != nil {
		return Result{Err: err}
	}
	failed := true
	defer func() { _ = finish(m, failed) }() // for an agent that panics
	result := s.checkedRun(ctx, agent, &Env{model: m})
	failed = result.Err != nil
	result.Err = s.worded(errors.Join(finish(m, failed), result.Err))
	for i, outcome := range result.Outcomes {
		result.Outcomes[i].Err = s.worded(outcome.Err)
	}
	return result
}

// finish closes the model. A failed run never replaces a cassette.
func finish(m model, failed bool) error {
	if r, ok := m.(*recorder.Recorder); ok && failed {
		return r.Discard("the scenario failed")
	}
	return m.Close()
}

// converse takes the agent through the turns, until one fails.
func (s Scenario) converse(ctx context.Context, agent Agent, env *Env, answered func(turn int, answer string)) error {
	for i, turn := range s.turns() {
		answer, err := agent(ctx, env, turn.Prompt)
		if err != nil {
			return err
		}
		if mock, ok := env.model.(*mockprovider.Mock); ok {
			mock.Settle()
		}
		answered(i, answer)
	}
	return nil
}

// checkedRun is converse with the scenario's checks.
func (s Scenario) checkedRun(ctx context.Context, agent Agent, env *Env) Result {
	var result Result
	turns, earlierSteps := s.turns(), 0
	check := func(checks []Check, from int, answer *string, label string) {
		steps := result.Transcript.Steps
		r := &run{
			transcript: llm.Transcript{Steps: steps[from:]}, earlier: llm.Transcript{Steps: steps[:from]},
			answer: answer, loopErrors: env.onLoop.Load(),
		}
		for _, c := range s.Expect { // what counts as a tool's error holds in every turn
			if c.isError != nil && c.Err() == nil {
				r.isError = append(r.isError, c.isError)
			}
		}
		outcomes := r.evaluate(checks)
		if err := joinFailures(outcomes); err != nil {
			result.Err = errors.Join(result.Err, fmt.Errorf("%s%w", label, err))
		}
		for _, outcome := range outcomes {
			outcome.Check = label + outcome.Check
			result.Outcomes = append(result.Outcomes, outcome)
		}
	}
	checkTurn := func(i int, answer *string) {
		if i+1 < len(turns) && len(turns[i].Expect)+len(turns[i+1].Expect) == 0 {
			return // no check needs to know where this turn ends
		}
		result.Transcript = env.model.Transcript()
		check(turns[i].Expect, earlierSteps, answer, fmt.Sprintf("turn %d: ", i+1))
		earlierSteps = len(result.Transcript.Steps)
	}
	err := s.converse(ctx, agent, env, func(i int, answer string) {
		result.Answers = append(result.Answers, answer)
		checkTurn(i, &answer)
	})
	switch finished := len(result.Answers); {
	case err != nil && s.ExpectError && finished == len(turns)-1:
		checkTurn(finished, nil)
		check(append(s.errorChecks(err), s.Expect...), 0, nil, "")
	case err != nil:
		result.Transcript = env.model.Transcript()
		result.Err = errors.Join(result.Err, agentError{finished + 1, err, result.Transcript})
	case s.ExpectError:
		result.Err = errors.Join(result.Err, fmt.Errorf("the agent was expected to fail, but it answered %s", display.Quote(result.Answers[finished-1])))
	default:
		check(s.Expect, 0, &result.Answers[finished-1], "")
	}
	if mistake := env.mistake.Load(); mistake != nil {
		result.Err = errors.Join(*mistake, result.Err)
	}
	return result
}

// errorChecks returns the checks on the error that the agent was expected to return.
func (s Scenario) errorChecks(err error) []Check {
	if len(s.ErrorText) == 0 {
		return nil
	}
	m := allOf(s.ErrorText)
	return []Check{{description: "error: " + m.description, invalid: m.Err(), inspect: func(r *run) *finding {
		if c := m.mismatch(r, r.lastStep(), prose(err.Error())); c != nil {
			return found(atEnd, "%s", c.report("the agent returned the wrong error"))
		}
		return nil
	}}}
}

type agentError struct {
	turn       int
	cause      error
	transcript llm.Transcript
}

func (e agentError) Unwrap() error { return e.cause }

func (e agentError) Error() string {
	message := fmt.Sprintf("the agent failed in turn %d: %s", e.turn, display.Safe(display.Clip(e.cause.Error(), 4000)))
	if len(e.transcript.Steps) == 0 {
		return message
	}
	return message + "\n\n" + titled(trajectory(e.transcript.Outline(), nil))
}
