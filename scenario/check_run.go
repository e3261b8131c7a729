package scenario

import (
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

	// Each of these is nil until a check needs it, and then serves them all.
	made    []*madeCall
	asked   [][]*madeCall
	said    *string
	parts   []*run
	tools   map[offer]bool
	before  []llm.Call                // of the earlier turns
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
	preceding []llm.Call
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
	for i, call := range calls {
		arguments, err := decode(call.Arguments)
		if err != nil {
			arguments = broken(call.Arguments)
		}
		made[i] = &madeCall{Call: call, arguments: arguments, preceding: calls[:i]}
	}
	return made
}

func (call *madeCall) mark() mark {
	arguments := call.Arguments.Canonical()
	at := mark{Entry: llm.Entry{Step: call.Step, Kind: llm.EntryCall, Tool: call.Name, Text: string(arguments)}}
	for _, other := range call.preceding {
		if other.Step == call.Step && other.Name == call.Name && other.Arguments.Canonical() == arguments {
			at.twins++
		}
	}
	return at
}

func (r *run) finalText() string {
	if r.said == nil {
		r.said = new(r.transcript.Answer())
	}
	return *r.said
}

// An offer is a tool that some request named.
type offer struct {
	name   string
	server bool
}

func anyOffer(offer) bool { return true }

// offered returns the sorted names of the tools in any request.
func (r *run) offered(keep func(offer) bool) []string {
	if r.tools == nil {
		r.tools = map[offer]bool{}
		for _, step := range r.transcript.Steps {
			for _, tool := range step.Request.Tools {
				r.tools[offer{tool.Name, tool.Server}] = true
			}
		}
	}
	var names []string
	for tool := range r.tools {
		if keep(tool) {
			names = append(names, tool.name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
