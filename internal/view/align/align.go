// Package align lines up two sequences, so that an insertion is one difference.
package align

import "slices"

// None is the index of an item's missing partner.
const None = -1

// A Pair is an item of each sequence, by index. One of them may be [None].
type Pair struct{ A, B int }

// Both reports whether neither item is missing.
func (p Pair) Both() bool { return p.A != None && p.B != None }

// By returns every item of a and b once, in order. It pairs as many as it can
// by the first likeness, then what lies between those by the second, and so on.
func By[T any](a, b []T, likenesses ...func(a, b T) bool) []Pair {
	l := aligner[T]{a: a, b: b}
	l.gap(Pair{0, 0}, Pair{len(a), len(b)}, likenesses)
	return l.pairs
}

type aligner[T any] struct {
	a, b  []T
	pairs []Pair
	paths []path // room for one search after another
}

func (l *aligner[T]) gap(from, to Pair, likenesses []func(a, b T) bool) {
	if len(likenesses) == 0 || from.A == to.A || from.B == to.B {
		for i := from.A; i < to.A; i++ {
			l.pairs = append(l.pairs, Pair{i, None})
		}
		for j := from.B; j < to.B; j++ {
			l.pairs = append(l.pairs, Pair{None, j})
		}
		return
	}
	alike := func(i, j int) bool { return likenesses[0](l.a[i], l.b[j]) }
	for at := from; at.A < to.A && at.B < to.B; {
		var matches []Pair
		matches, at = l.common(at, to, alike)
		for _, match := range matches {
			l.gap(from, match, likenesses[1:])
			l.pairs, from = append(l.pairs, match), Pair{match.A + 1, match.B + 1}
		}
	}
	l.gap(from, to, likenesses[1:])
}

// mostEdits bounds one search, which keeps the time linear. Sequences further
// apart than this are aligned piece by piece, and perhaps not in the best way.
const mostEdits = 1024

// common finds a longest common subsequence with Myers' algorithm, and returns
// it with the place that the search reached.
func (l *aligner[T]) common(from, to Pair, alike func(i, j int) bool) (matches []Pair, reached Pair) {
	// rounds[d][k] is the furthest path with d edits, of which k drop an item of a.
	var rounds [][]path
	best, used := 0, 0
	for d := 0; d <= mostEdits && reached != to; d++ {
		if used+d+1 > len(l.paths) {
			l.paths, used = make([]path, 2*(len(l.paths)+d+1)), 0
		}
		round := l.paths[used : used+d+1]
		used += d + 1
		reached = Pair{None, None}
		for k := range round {
			p := path{start: None, end: None}
			if d == 0 {
				p.start = from.A
			}
			offset := from.B - from.A + d - 2*k // from an index in a to its index in b
			if k < d && rounds[d-1][k].end != None && rounds[d-1][k].end+offset <= to.B {
				p.start = rounds[d-1][k].end
			}
			if k > 0 && rounds[d-1][k-1].end != None && rounds[d-1][k-1].end < to.A && rounds[d-1][k-1].end >= p.start {
				p.start, p.dropped = rounds[d-1][k-1].end+1, true
			}
			for p.end = p.start; p.end != None && p.end < to.A && p.end+offset < to.B && alike(p.end, p.end+offset); {
				p.end++
			}
			if end := (Pair{p.end, p.end + offset}); p.end != None && further(end, reached, to) {
				best, reached = k, end
			}
			round[k] = p
		}
		rounds = append(rounds, round)
	}
	for d, round := range slices.Backward(rounds) {
		p := round[best]
		for i := p.end - 1; i >= p.start; i-- {
			matches = append(matches, Pair{i, i + from.B - from.A + d - 2*best})
		}
		if p.dropped {
			best--
		}
	}
	slices.Reverse(matches)
	return matches, reached
}

// A path ends in a run of matches, from start to end in a. Both are None if it
// would leave the sequences.
type path struct {
	start, end int
	dropped    bool // its last edit dropped an item of a, and did not add one of b
}

// further reports whether p has come further than q. In a tie it is the one
// that leaves the two sequences closer in length.
func further(p, q, goal Pair) bool {
	if p.A+p.B != q.A+q.B {
		return p.A+p.B > q.A+q.B
	}
	return max(goal.A-p.A, goal.B-p.B) < max(goal.A-q.A, goal.B-q.B)
}
