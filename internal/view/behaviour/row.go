package behaviour

import (
	"slices"

	"github.com/understudy/understudy/internal/view/align"
)

// A Row is a step of the first run beside its partner in the second.
type Row struct {
	A, B  *Step // nil where a run has no such step
	Pairs []Pair

	replies bool   // it holds the replies, and not only the prompts
	history []Pair // what the requests add, if that agrees
}

// A Pair is a fact of the first run beside its partner in the second. One may be nil.
type Pair struct{ A, B *Fact }

// Changed reports whether the facts differ.
func (p Pair) Changed() bool { return p.A == nil || p.B == nil || !sameMeaning(*p.A, *p.B) }

// Either returns the second fact, or else the first.
func (p Pair) Either() Fact {
	if p.B != nil {
		return *p.B
	}
	return *p.A
}

// Changes returns the pairs that differ.
func (r Row) Changes() []Pair {
	return slices.DeleteFunc(slices.Clone(r.Pairs), func(p Pair) bool { return !p.Changed() })
}

// Changed reports whether anything in the row differs.
func (r Row) Changed() bool { return slices.ContainsFunc(r.Pairs, Pair.Changed) }

// A half is the prompt or the reply of a step. They are aligned apart, because
// a retry or an extra call comes between a prompt and the reply that it had.
type half struct {
	step       *Step
	facts      []Fact
	isReply    bool
	sum, shape digest
}

func halvesOf(steps []*Step) []half {
	var halves []half
	for _, s := range steps {
		if len(s.Prompt) > 0 {
			halves = append(halves, half{s, s.Prompt, false, s.sums.prompt, sumOf(concat(s.Prompt, Fact.Label))})
		}
		reply := s.Reply
		if len(reply) == 0 {
			reply = []Fact{newFact(KindAnswer, "", "")}
		}
		halves = append(halves, half{s, reply, true, s.sums.reply, sumOf(concat(reply, Fact.Label))})
	}
	return halves
}

// rowsOf lines up the prompts and replies of two threads.
func rowsOf(stepsA, stepsB []*Step) []Row {
	a, b := halvesOf(stepsA), halvesOf(stepsB)
	var rows []Row
	for _, p := range align.By(a, b,
		func(x, y half) bool { return x.isReply == y.isReply && x.sum == y.sum },
		func(x, y half) bool { return x.isReply == y.isReply && x.shape == y.shape },
		func(x, y half) bool { return x.isReply == y.isReply },
	) {
		var x, y half
		if p.A != align.None {
			x = a[p.A]
		}
		if p.B != align.None {
			y = b[p.B]
		}
		row := Row{A: x.step, B: y.step, Pairs: pairFacts(x.facts, y.facts), replies: x.isReply || y.isReply}
		if last := len(rows) - 1; last >= 0 && rows[last].leadsTo(row) {
			row.Pairs, rows = append(rows[last].Pairs, row.Pairs...), rows[:last]
		}
		rows = append(rows, row)
	}
	return rows
}

// leadsTo reports whether r holds only prompts of the steps in next.
func (r Row) leadsTo(next Row) bool {
	return !r.replies && (r.A == nil || r.A == next.A) && (r.B == nil || r.B == next.B)
}

func pairFacts(a, b []Fact) []Pair {
	var pairs []Pair
	for _, p := range align.By(a, b, sameMeaning, sameLabel) {
		var pair Pair
		if p.A != align.None {
			pair.A = &a[p.A]
		}
		if p.B != align.None {
			pair.B = &b[p.B]
		}
		pairs = append(pairs, pair)
	}
	return pairs
}
