package scenario

import (
	"maps"
	"slices"

	"github.com/understudy/understudy/internal/advice"
	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/llm"
)

// A run is what checks look at. A runner fills the first four fields and calls
// verify or evaluate; for the answer checks alone it passes answerChecks(checks).
// A run is for one goroutine.
type run struct {
	transcript llm.Transcript
	earlier    llm.Transcript // the turns before transcript, whose results FromResult also reads
	answer     *string        // what the agent returned; nil for the model's final text
	loopErrors bool           // tool errors follow the built-in loop's convention, as with ErrorsAreJSON

	isError []func(*run, string) bool // from the options among the checks
	made    []*madeCall               // nil until a check needs the calls
	sources map[source]map[string]int // for FromResult: the first step that carried each value
}

// answerChecks returns the checks that read nothing but the answer.
func answerChecks(checks []Check) []Check {
	return slices.DeleteFunc(slices.Clone(checks), func(c Check) bool { return !c.onAnswer })
}

// verify returns one error for all the checks that failed, or nil.
func (r *run) verify(checks []Check) error { return joinFailures(r.evaluate(checks)) }

func (r *run) evaluate(checks []Check) []Outcome {
	defer func(outer int) { r.isError = r.isError[:outer] }(len(r.isError))
	for _, check := range checks {
		if check.isError != nil && check.Err() == nil {
			r.isError = append(r.isError, check.isError)
		}
	}
	var outcomes []Outcome
	for _, check := range checks {
		if check.isError != nil && check.Err() == nil {
			continue
		}
		outcome := Outcome{Check: check.String()}
		if f := r.inspect(check); f != nil {
			f.check = outcome.Check
			if f.in == nil {
				f.in = r
			}
			outcome.Reason, outcome.Err = f.reason, failure{f}
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes
}

func (r *run) inspect(check Check) *finding {
	if err := check.Err(); err != nil {
		return &finding{reason: "the check is invalid: " + display.Safe(err.Error()), cause: err, standalone: true}
	}
	if r.lastStep() == 0 {
		return &finding{
			reason:     "no traffic was seen: the agent made no model call, so there is nothing to check\n" + advice.ReachTheModel,
			standalone: len(r.transcript.Steps) == 0,
		}
	}
	return check.inspect(r)
}

// lastStep returns the number of the last model call, or 0.
func (r *run) lastStep() int {
	for i, step := range slices.Backward(r.transcript.Steps) {
		if step.IsModelCall() {
			return i + 1
		}
	}
	return 0
}

// A madeCall is a call of the run, decoded once for all comparisons.
type madeCall struct {
	llm.Call
	position  int // among the run's calls, counted from 1; 0 for one that a retry replaced
	arguments any
	mark      mark
}

func (r *run) calls() []*madeCall {
	if r.made == nil {
		r.made = decodeCalls(r.transcript.Calls())
		for i, call := range r.made {
			call.position = i + 1
		}
	}
	return r.made
}

func decodeCalls(calls []llm.Call) []*madeCall {
	made := make([]*madeCall, len(calls))
	seen := map[mark]int{}
	for i, call := range calls {
		at := mark{Entry: llm.Entry{Step: call.Step, Kind: llm.EntryCall, Tool: call.Name, Text: string(call.Arguments.Canonical())}}
		arguments, err := decode(call.Arguments)
		if err != nil {
			arguments = broken(call.Arguments)
		}
		made[i] = &madeCall{Call: call, arguments: arguments, mark: mark{at.Entry, seen[at]}}
		seen[at]++
	}
	return made
}

// offered returns the sorted names of the tools in any request.
func (r *run) offered(keep func(llm.Tool) bool) []string {
	seen := map[string]bool{}
	for _, step := range r.transcript.Steps {
		for _, tool := range step.Request.Tools {
			if keep(tool) {
				seen[tool.Name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(seen))
}
