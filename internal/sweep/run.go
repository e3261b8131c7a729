// Package sweep runs an agent once for everything that can go wrong at every
// model call, and judges each run against a clean one.
package sweep

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/mockprovider"
)

// A Subject is an agent with its scenario.
type Subject struct {
	Script  mockprovider.Script
	Options []mockprovider.Option
	Clock   Clock
	// Converse takes the agent through all its turns on the mock, telling notes
	// what happens. Only a clean run is checked.
	Converse func(ctx context.Context, mock *mockprovider.Mock, notes *Notes, clean bool)
}

// A Clock says how long the sweep waits for an agent.
type Clock struct {
	Stall time.Duration // from a stall to the cancellation
	Run   time.Duration // for a whole run
	Grace time.Duration // for the agent to return once cancelled
}

// VirtualClock is generous, since waiting is free: the SDKs' own timeouts of ten
// minutes fire before the sweep cancels.
var VirtualClock = Clock{Stall: 15 * time.Minute, Run: 24 * time.Hour, Grace: 5 * time.Minute}

// RealClock returns the clock for runs that may each take up to timeout.
func RealClock(timeout time.Duration) Clock {
	return Clock{Stall: 200 * time.Millisecond, Run: timeout, Grace: 5 * time.Second}
}

// A Run is what was seen of the agent in one run.
type Run struct {
	Answers []string // one for each turn that it finished
	Err     error    // what the agent returned, if it failed
	Tools   []ToolRun
	Checks  error // the checks that failed, in a clean run

	Fired       bool   // the case's fault was sent
	Panic       string // with the stack
	Hung        bool   // it did not end on its own
	Deaf        bool   // it did not return once cancelled
	WentOn      bool   // it called the model again after a stall was cancelled at once
	MockFailure error
	Failures    []*mockprovider.Failure
	Transcript  func() llm.Transcript

	exchanges []exchange
}

// A ToolRun is one run of a tool, as reported through the probe.
type ToolRun struct {
	Name      string
	Arguments llm.JSON // canonical
}

// Notes collect a [Run] from the goroutines that take part in it.
type Notes struct {
	mu  sync.Mutex
	run Run
}

// Note changes the run under the lock.
func (n *Notes) Note(change func(*Run)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	change(&n.run)
}

// A Trial says what goes wrong in one run.
type Trial struct {
	Name   string
	Clean  bool
	Budget int // requests; 0 for the mock's own limit
	Choose func(mockprovider.Point) (mockprovider.Fault, bool)

	Delay   time.Duration // before the agent starts
	Cancels bool          // a stall is cancelled at once
}

// A Player runs one trial, as [Subject.Play] does, perhaps in virtual time.
type Player func(context.Context, Trial) (Run, error)

// Play runs the agent once. It returns even if the agent never does.
func (s Subject) Play(ctx context.Context, trial Trial) (Run, error) {
	time.Sleep(trial.Delay)
	if trial.Cancels {
		s.Clock.Stall = time.Microsecond // virtual time moves only once the agent waits
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var notes Notes
	stalled := make(chan struct{}, 1)
	mock, err := mockprovider.Open(s.Script, s.options(ctx, trial, &notes, stalled, cancel)...)
	if err != nil {
		return Run{}, err
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		returned := false
		defer func() {
			if cause := recover(); !returned {
				notes.Note(func(r *Run) { r.Panic = describePanic(cause) })
			}
		}()
		s.Converse(ctx, mock, &notes, trial.Clean)
		returned = true
	}()

	hung := s.await(ctx, done, stalled)
	cancel()
	deaf := !endsWithin(done, s.Clock.Grace)
	var run Run
	notes.Note(func(r *Run) { run = *r })
	run.Hung, run.Deaf, run.MockFailure, run.Transcript = hung, deaf, mock.Close(), mock.Transcript
	endsWithin(done, s.Clock.Grace) // closing the mock has released any stall
	return run, nil
}

func (s Subject) options(ctx context.Context, trial Trial, notes *Notes, stalled chan<- struct{}, cancel func()) []mockprovider.Option {
	options := append(slices.Clip(s.Options),
		mockprovider.WithFaults(func(point mockprovider.Point) (mockprovider.Fault, bool) {
			if trial.Cancels && ctx.Err() != nil {
				notes.Note(func(r *Run) { r.WentOn = true })
			}
			fault, ok := trial.Choose(point)
			seen := exchange{request: point.Request, reply: point.Reply.Message}
			if ok {
				seen.fault = fault.Name()
			}
			notes.Note(func(r *Run) { r.Fired, r.exchanges = r.Fired || ok, append(r.exchanges, seen) })
			if ok && fault.Name() == mockprovider.Stall().Name() {
				stalled <- struct{}{} // a trial stalls once at most
			}
			return fault, ok
		}),
		mockprovider.WithFailureHook(func(failure *mockprovider.Failure) {
			notes.Note(func(r *Run) { r.Failures = append(r.Failures, failure) })
			if failure.Kind == mockprovider.FailureRunaway {
				cancel()
			}
		}))
	if trial.Budget > 0 {
		options = append(options, mockprovider.WithMaxRequests(trial.Budget))
	}
	return options
}

// await returns when the agent is done or must be cancelled, and reports
// whether that is because it hung.
func (s Subject) await(ctx context.Context, done, stalled <-chan struct{}) (hung bool) {
	limit := time.NewTimer(s.Clock.Run)
	defer limit.Stop()
	select {
	case <-done:
	case <-ctx.Done():
	case <-stalled:
		endsWithin(done, s.Clock.Stall)
	case <-limit.C:
		return true
	}
	return false
}

func endsWithin(done <-chan struct{}, wait time.Duration) bool {
	timer := time.NewTimer(wait)
	defer timer.Stop()
	select {
	case <-done:
		return true
	case <-timer.C:
		return false
	}
}

func describePanic(cause any) string {
	if cause == nil {
		cause = errors.New("its goroutine exited, as after t.FailNow")
	}
	return display.Safe(fmt.Sprintf("%v\n%s", cause, debug.Stack()))
}
