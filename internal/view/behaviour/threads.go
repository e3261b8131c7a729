package behaviour

import (
	"bytes"
	"cmp"
	"slices"
)

// A thread is steps that follow each other: a conversation, a branch of one, or
// one call beside them. The order of threads is no behaviour.
type thread struct {
	steps   []*Step
	content digest // all but the tokens
}

// threadsOf splits a run. Where a conversation forks, the longest branch goes
// on, and content decides a tie, so the order of arrival plays no part.
func threadsOf(run *Run, history *historyReader) []*thread {
	type branch struct {
		next   *Step
		length int
		sum    digest
	}
	heirs := map[*Step]branch{}
	sums := map[*Step]digest{}
	for _, s := range slices.Backward(run.Steps) {
		sums[s] = s.said().and(s.sums.settings).and(history.describe(s, false).sum).and(heirs[s].sum)
		own, rival := branch{s, heirs[s].length + 1, sums[s]}, heirs[s.Previous]
		if s.Previous != nil && cmp.Or(own.length-rival.length, bytes.Compare(own.sum[:], rival.sum[:])) >= 0 {
			heirs[s.Previous] = own
		}
	}
	var threads []*thread
	for _, s := range run.Steps {
		if heirs[s.Previous].next != s {
			t := &thread{content: sums[s].and(s.sums.lineage)}
			for ; s != nil; s = heirs[s].next {
				t.steps = append(t.steps, s)
			}
			threads = append(threads, t)
		}
	}
	return threads
}

// likenesses say which threads may be partners, from the strictest to the loosest.
var likenesses = []func(*thread) digest{
	func(t *thread) digest { return t.content.and(sumOf(concat(t.steps, (*Step).Tokens))) },
	func(t *thread) digest { return t.content },
	func(t *thread) digest { return t.steps[0].said().and(t.steps[len(t.steps)-1].said()) },
	func(t *thread) digest { return t.steps[0].said() },
	func(t *thread) digest { return t.steps[0].opening().and(t.steps[0].sums.settings) },
	func(t *thread) digest { return t.steps[0].opening() },
	func(t *thread) digest { return t.steps[0].route().and(t.steps[0].sums.reply) },
	func(t *thread) digest { return t.steps[0].route().and(t.steps[0].sums.settings) },
	func(t *thread) digest { return t.steps[0].route() },
}

// opening sums up what a step asks.
func (s *Step) opening() digest {
	if s.IsModelCall() {
		return s.sums.prompt
	}
	return sumOf(s.Method, address(s.Exchange.Request))
}

// route is the same for all model calls.
func (s *Step) route() digest {
	if s.IsModelCall() {
		return digest{}
	}
	return sumOf(s.Method, s.Path)
}

// pairThreads returns the steps of each thread with those of its partner, which
// are nil if it has none, in the order that the threads began.
func pairThreads(a, b []*thread) [][2][]*Step {
	var pairs [][2][]*Step
	for _, likeness := range likenesses {
		waiting := map[digest][]*thread{}
		for _, t := range a {
			key := likeness(t)
			waiting[key] = append(waiting[key], t)
		}
		taken := map[*thread]bool{}
		for _, t := range b {
			if key := likeness(t); len(waiting[key]) > 0 {
				partner := waiting[key][0]
				waiting[key], taken[partner], taken[t] = waiting[key][1:], true, true
				pairs = append(pairs, [2][]*Step{partner.steps, t.steps})
			}
		}
		isTaken := func(t *thread) bool { return taken[t] }
		a, b = slices.DeleteFunc(a, isTaken), slices.DeleteFunc(b, isTaken)
	}
	for _, t := range a {
		pairs = append(pairs, [2][]*Step{t.steps, nil})
	}
	for _, t := range b {
		pairs = append(pairs, [2][]*Step{nil, t.steps})
	}
	start := func(pair [2][]*Step) int {
		if pair[1] == nil {
			return pair[0][0].Number
		}
		return pair[1][0].Number
	}
	slices.SortStableFunc(pairs, func(p, q [2][]*Step) int { return start(p) - start(q) })
	return pairs
}
