package mockprovider

import (
	"slices"
	"sync"

	"github.com/understudy/understudy/internal/advice"
	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/llm"
)

// A stage is a script with the little that one mock remembers about playing it.
type stage struct {
	script Script
	index  index

	mu       sync.Mutex
	progress []progress // by rule
	debts    []*debt
	paid     []*debt
	batches  []splitBatch
}

type progress struct {
	used       bool
	completed  int // replies sent whole, or being sent
	faults     int // how many of the rule's faults have fired
	shadowedBy int // the number of a rule that answered a request which this one matched
}

// A cue is the choice of what answers one request.
type cue struct {
	rule     int
	reply    reply
	answered *llm.Answered // the result that references read
	fault    *Fault

	// A cue that pays a debt has its reply already.
	debt      *debt
	remainder llm.Response
}

func newStage(script Script) *stage {
	return &stage{script: script, index: newIndex(script), progress: make([]progress, len(script))}
}

// choose picks what answers the call, and counts it as completed unless a fault
// comes with it.
func (s *stage) choose(c *call) (cue, *Failure) {
	latest := latestOf(c.request)
	latest.Results = s.wholeBatch(c.request, latest.Results)
	matches := s.script.matches(s.index.candidates(latest), c.request, latest) // runs users' predicates, so not under the lock
	chosen, ok := s.take(c.request, latest, matches)
	if !ok {
		return cue{}, s.explainMiss(c, latest, matches)
	}
	if s.misreadsError(chosen) {
		return cue{}, failuref(FailureUnmatched, "no rule matches request %d\n  latest message: %s\n  %s reads a result, but "+advice.ErrorRule,
			c.number, latest, s.script.name(chosen.rule))
	}
	return chosen, nil
}

func (s *stage) take(req llm.Request, latest latestMessage, matches []match) (cue, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	chosen, ok := s.payDebt(req, matches)
	if !ok {
		if chosen, ok = s.firstAvailable(latest, matches); ok {
			s.noteServed(chosen.rule)
		}
	}
	if !ok {
		chosen, ok = s.payStrayDebt(req)
	}
	if !ok {
		return cue{}, false
	}
	state, faults := &s.progress[chosen.rule], s.script[chosen.rule].faults
	state.used = true
	switch {
	case state.faults < len(faults):
		chosen.fault = &faults[state.faults].Fault
		state.faults++
	case len(faults) > 0 && faults[len(faults)-1].always:
		chosen.fault = &faults[len(faults)-1].Fault
	default:
		state.completed++
	}
	return chosen, true
}

func (s *stage) firstAvailable(latest latestMessage, matches []match) (cue, bool) {
	for i, m := range matches {
		rule, completed := &s.script[m.rule], s.progress[m.rule].completed
		if rule.limit > 0 && completed >= rule.limit {
			continue
		}
		chosen := cue{rule: m.rule}
		switch n := rule.replies(); {
		case n == 1:
			chosen.reply = rule.reply(0)
		case n > 1 && completed >= n:
			return cue{}, false
		case n > 1:
			chosen.reply = rule.reply(completed)
		}
		if len(latest.Results) > 0 {
			chosen.answered = &latest.Results[max(m.result, 0)]
		}
		s.passOver(m, matches[i+1:])
		return chosen, true
	}
	return cue{}, false
}

// passOver notes the matches that lost to winner. One that fits another result
// of the same batch could never have replied, so it counts as used.
func (s *stage) passOver(winner match, losers []match) {
	for _, m := range losers {
		if m.result != noResult && winner.result != noResult && m.result != winner.result {
			s.progress[m.rule].used = true
		} else if m.rule != winner.rule {
			s.progress[m.rule].shadowedBy = winner.rule + 1
		}
	}
}

// uncount takes back a reply that was counted but not completed.
func (s *stage) uncount(rule int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.progress[rule].completed--
}

func (s *stage) snapshot() []progress {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.progress)
}

// unused returns a failure for each part of the script that was never played.
func (s *stage) unused() []error {
	var failures []error
	report := func(rule int, format string, args ...any) {
		failures = append(failures, failuref(FailureUnused, "%s"+format, append([]any{s.script.name(rule)}, args...)...))
	}
	for i, state := range s.snapshot() {
		switch rule := s.script[i]; {
		case !state.used && !rule.optional && state.shadowedBy > 0:
			report(i, " was never used: it matched, but %s comes first\n  Put it earlier, or narrow the other rule.", s.script.name(state.shadowedBy-1))
		case !state.used && !rule.optional:
			report(i, " was never used (%s)", advice.Optional)
		case state.faults < len(rule.faults):
			report(i, ": its fault %s never fired", rule.faults[state.faults])
		case rule.replies() > 1 && state.completed < rule.replies() && !rule.optional:
			report(i, " gave %s of its sequence of %d", display.Count(state.completed, "answer"), rule.replies())
		}
	}
	return failures
}
