package scenario

import (
	"errors"
	"testing"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/llm"
)

// A Check is one expectation about a run. It holds no state, so it can be used
// again and from several goroutines.
type Check struct {
	description string
	invalid     error                   // why the check cannot be evaluated at all
	onAnswer    bool                    // it reads nothing but the answer
	inspect     func(*run) *finding     // returns nil if the check holds
	isError     func(*run, string) bool // set instead of inspect by the options on tool errors
}

// String describes the check in one line.
func (c Check) String() string { return display.Line(c.description, 300) }

// Err reports a mistake in the check itself, such as a pattern that does not
// compile. Such a check fails on every run.
func (c Check) Err() error {
	if c.inspect == nil && c.isError == nil && c.invalid == nil {
		return errors.New("the zero Check checks nothing")
	}
	return c.invalid
}

// Custom is a check of your own. It fails with the error that check returns.
func Custom(description string, check func(llm.Transcript) error) Check {
	if check == nil {
		return Check{description: description, invalid: errors.New("the function is nil")}
	}
	return Check{description: description, inspect: func(r *run) *finding {
		if err := check(r.transcript); err != nil {
			return &finding{reason: display.Safe(err.Error()), cause: err}
		}
		return nil
	}}
}

// Assert evaluates the checks on the transcript of a mock or a recorder, and
// reports whether all held. It fails t with Errorf, so the test goes on.
func Assert(t testing.TB, src interface{ Transcript() llm.Transcript }, checks ...Check) bool {
	t.Helper()
	err := Verify(src, checks...)
	if err != nil {
		t.Errorf("%v", err)
	}
	return err == nil
}

// Verify is [Assert] without a test. Its error explains every check that
// failed and shows the trajectory once.
func Verify(src interface{ Transcript() llm.Transcript }, checks ...Check) error {
	r := &run{transcript: src.Transcript()}
	outcomes := r.evaluate(checks)
	if len(outcomes) == 0 {
		return errors.New("no checks were given, so nothing could have failed")
	}
	return joinFailures(outcomes)
}

// An Outcome says how one check fared.
type Outcome struct {
	Check  string // the check's description
	Reason string // why it failed, without the trajectory; empty if it held
	Err    error  // the whole failure, or nil
}

// Evaluate returns the outcome of each check, in order. Options such as
// [ErrorsMatch] have none.
func Evaluate(src interface{ Transcript() llm.Transcript }, checks ...Check) []Outcome {
	return (&run{transcript: src.Transcript()}).evaluate(checks)
}
