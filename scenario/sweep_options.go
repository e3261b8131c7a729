package scenario

import (
	"cmp"
	"errors"
	"time"

	"github.com/understudy/understudy/internal/sweep"
	"github.com/understudy/understudy/llm"
)

// A SweepOption changes a sweep.
type SweepOption func(*sweepConfig)

type sweepConfig struct {
	criteria sweep.Criteria
	realTime bool
	timeout  time.Duration
	parallel int
	progress func(done, total int)
	known    []knownFailure
}

func newSweepConfig(opts []SweepOption) *sweepConfig {
	config := &sweepConfig{}
	for _, opt := range opts {
		opt(config)
	}
	config.timeout, config.parallel = cmp.Or(max(config.timeout, 0), 30*time.Second), max(config.parallel, 1)
	return config
}

// WithFaults tries only the faults with these names: those of
// [mockprovider.Faults], such as "cut" and "rate_limit", and "outage".
func WithFaults(names ...string) SweepOption {
	return func(c *sweepConfig) { c.criteria.Faults = append(c.criteria.Faults, names...) }
}

// WithoutFaults leaves out the faults with these names.
func WithoutFaults(names ...string) SweepOption {
	return func(c *sweepConfig) { c.criteria.Skip = append(c.criteria.Skip, names...) }
}

// WithFallback also accepts an answer that satisfies m, for an agent that
// apologises instead of returning an error.
func WithFallback(m Matcher) SweepOption {
	return func(c *sweepConfig) {
		c.criteria.Fallback = func(answer string) bool {
			return m.Err() == nil && m.holds(&comparison{run: &run{}}, prose(answer))
		}
	}
}

// WithInvariant adds something that must hold after every faulted run. The
// result's Err is what the agent returned.
func WithInvariant(holds func(Result) error) SweepOption {
	return func(c *sweepConfig) {
		c.criteria.Invariants = append(c.criteria.Invariants, func(r sweep.Run) error {
			return holds(Result{Answers: r.Answers, Transcript: r.Transcript(), Err: r.Err})
		})
	}
}

// WithBudget sets how many requests a faulted run may send. The default is 50
// more than three times the clean run's.
func WithBudget(requests int) SweepOption {
	return func(c *sweepConfig) { c.criteria.Budget = requests }
}

// WithRealTime runs on the real clock, for an agent that does real I/O or shares
// goroutines with the rest of the test. Its waits then take real time.
func WithRealTime() SweepOption { return func(c *sweepConfig) { c.realTime = true } }

// WithTimeout sets the real time that one run may take. The default is 30 seconds.
func WithTimeout(timeout time.Duration) SweepOption {
	return func(c *sweepConfig) { c.timeout = timeout }
}

// WithParallel runs up to n cases at once. The default is 1.
func WithParallel(n int) SweepOption { return func(c *sweepConfig) { c.parallel = n } }

// WithProgress calls report after each case, one call at a time.
func WithProgress(report func(done, total int)) SweepOption {
	return func(c *sweepConfig) { c.progress = report }
}

// WithKnownFailure accepts the cases that fail for a cause containing this text,
// such as "wrong answer". If faults are named, as for [WithFaults], it accepts
// only their cases. The sweep fails unless each of them still fails that way, so
// a mended fault is noticed.
func WithKnownFailure(cause string, faults ...string) SweepOption {
	return func(c *sweepConfig) {
		if len(faults) == 0 {
			c.known = append(c.known, knownFailure{cause: cause})
		}
		for _, fault := range faults {
			c.known = append(c.known, knownFailure{cause, fault})
		}
	}
}

// answerCheck returns the checks on the answer of a turn as one, or nil.
func (s Scenario) answerCheck(turn int) func(string, llm.Transcript) error {
	turns := s.turns()
	checks := answerChecks(turns[turn].Expect)
	if turn == len(turns)-1 {
		checks = append(checks, answerChecks(s.Expect)...)
	}
	if len(checks) == 0 {
		return nil
	}
	return func(answer string, transcript llm.Transcript) error {
		for _, outcome := range (&run{transcript: transcript, answer: &answer}).evaluate(checks) {
			if outcome.Err != nil {
				return errors.New(outcome.Reason)
			}
		}
		return nil
	}
}
