package mockprovider

import (
	"errors"
	"fmt"
	"sync"

	"github.com/understudy/understudy/internal/wire"
)

// A Failure is one reason why a run fails. [Mock.Close] returns them joined.
type Failure struct {
	Kind    FailureKind
	Rule    string // the provider rule that was broken, for FailureContract
	Message string
}

func (f *Failure) Error() string { return "mock: " + f.Message }

// A FailureKind says whose mistake a [Failure] is.
type FailureKind string

// The kinds of failure. The first three are also the values of the response
// header X-Understudy-Error.
const (
	FailureContract  FailureKind = wire.ErrorContract  // the provider would refuse the request
	FailureScript    FailureKind = wire.ErrorScript    // the scripted reply is impossible for the request
	FailureUnmatched FailureKind = wire.ErrorUnmatched // no rule answers the request
	FailureRunaway   FailureKind = "runaway"           // the agent sent too many requests
	FailureUnused    FailureKind = "unused"            // a rule, fault or expected refusal never came to pass
)

func failuref(kind FailureKind, format string, args ...any) *Failure {
	return &Failure{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// keptFailures bounds the memory of a mock that is sent bad requests for days.
const keptFailures = 100

// A failureLog collects a run's failures until it is sealed.
type failureLog struct {
	mu      sync.Mutex
	hooks   []func(*Failure)
	kept    []error
	dropped int
	sealed  bool
}

func (l *failureLog) add(failure *Failure) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.sealed {
		return // the test may be over, and reporting to it would panic
	}
	if len(l.kept) < keptFailures {
		l.kept = append(l.kept, failure)
	} else {
		l.dropped++
	}
	for _, hook := range l.hooks {
		hook(failure)
	}
}

func (l *failureLog) seal() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sealed = true
	if l.dropped > 0 {
		return errors.Join(append(l.kept, fmt.Errorf("mock: and %d more failures", l.dropped))...)
	}
	return errors.Join(l.kept...)
}
