package loop

import (
	"time"

	"github.com/understudy/understudy/llm"
)

// A Reason says why a run ended.
type Reason string

// The reasons. All but Answered come with an [*Error].
const (
	Answered     Reason = "final answer"
	StepLimit    Reason = "step limit"
	ConditionMet Reason = "stop condition"
	Stopped      Reason = "stopped"     // by [Agent.Stop]
	TokenLimit   Reason = "token limit" // the reply was cut short
	Blocked      Reason = "guardrail"
	Refused      Reason = "refused" // by the model or the provider's content filter
	TimedOut     Reason = "timeout"
	Cancelled    Reason = "cancelled"
	Failed       Reason = "error"
)

// An Error is the end of a run that gave no final answer.
type Error struct {
	Reason Reason
	Cause  error // such as an [*llm.Error], a guardrail's error or the context's
}

func (e *Error) Error() string { return "loop: " + string(e.Reason) + ": " + e.Cause.Error() }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Cause }

// A Report tells what one run did.
type Report struct {
	Reason Reason
	// Text is what the model wrote in the last step. Unless Reason is
	// [Answered], it is not an answer and may break off anywhere.
	Text       string
	Steps      []Step
	Usage      llm.Usage
	Start, End time.Time
}

// A Step is one reply of the model, with the tools that it called.
type Step struct {
	Number     int         // from 1 in each run
	Reply      llm.Message // as much as arrived
	Stop       llm.StopReason
	Calls      []Call
	Retries    []Retry
	Usage      llm.Usage // of all attempts
	Err        error     // why the step ended the run without an answer, or nil
	Start, End time.Time
}

// A Call is a tool call with what came of it.
type Call struct {
	llm.ToolCall
	Result llm.ToolResult // what the model is sent
	Err    error          // why the tool failed or did not run, or nil
}

// A Retry is a failed attempt after which the loop tried again.
type Retry struct {
	Step      int
	Attempt   int // the one that failed, from 1
	Err       error
	Wait      time.Duration
	Continues bool // text had arrived, so the model is asked to go on from it
}

// ToolCalls returns the calls of all steps, in order.
func (r Report) ToolCalls() []Call {
	var calls []Call
	for _, step := range r.Steps {
		calls = append(calls, step.Calls...)
	}
	return calls
}

// Errors returns what went wrong in the steps, in order, recovered or not:
// failed attempts, failed calls, and a reply that ended the run.
func (r Report) Errors() []error {
	var errs []error
	for _, step := range r.Steps {
		for _, retry := range step.Retries {
			errs = append(errs, retry.Err)
		}
		for _, call := range step.Calls {
			if call.Err != nil {
				errs = append(errs, call.Err)
			}
		}
		if step.Err != nil {
			errs = append(errs, step.Err)
		}
	}
	return errs
}
