package behaviour

import (
	"fmt"
	"slices"

	"github.com/understudy/understudy/internal/match"
)

// A binder checks that volatile values changed as replay would allow.
type binder struct {
	match.Pairing                    // the first run is the recorded one
	allowed       map[[2]string]bool // seen at a path, or reported already
}

// checkVolatile goes through the facts that agree but for their volatile
// values, and adds a change to the row where two of those were mixed up.
func checkVolatile(rows []Row) {
	b := binder{allowed: map[[2]string]bool{}}
	agreed := make([][]Pair, len(rows))
	shifted := false
	for i, row := range rows {
		agreed[i] = row.agreed()
		for _, p := range agreed[i] {
			shifted = shifted || p.A.compared != p.B.compared
			for j, old := range p.A.marks {
				if old.kind == atPath {
					now := p.B.marks[j].value
					b.allowed[[2]string{old.value, now}] = true
					b.Tie(old.value, now)
				}
			}
		}
	}
	for i := range rows {
		row := &rows[i]
		// Another value is another number of tokens.
		if changes := row.Changes(); shifted && len(changes) == 1 && changes[0].Either().Kind == KindTokens {
			row.Pairs = slices.DeleteFunc(row.Pairs, Pair.Changed)
		}
		for _, p := range agreed[i] {
			for j, old := range p.A.marks {
				if now := p.B.marks[j]; !b.bind(old, now) {
					b.allowed[[2]string{old.value, now.value}] = true
					row.Pairs = append(row.Pairs, b.mixUp(p.B.Label(), old.value, now.value))
				}
			}
		}
	}
}

// agreed returns the pairs of a row that mean the same and hold volatile values.
func (r Row) agreed() []Pair {
	var settings []Pair
	if r.A != nil && r.B != nil {
		settings = pairFacts(r.A.Settings, r.B.Settings)
	}
	return slices.DeleteFunc(slices.Concat(settings, r.Pairs, r.history), func(p Pair) bool { return p.Changed() || len(p.A.marks) == 0 })
}

func (b *binder) bind(old, now mark) bool {
	switch {
	case old.isFree(), b.allowed[[2]string{old.value, now.value}]:
		return true
	case old.kind == echo:
		return old.value == now.value
	}
	_, _, crossed := b.Rival(old.value, now.value)
	if !crossed {
		b.Tie(old.value, now.value)
	}
	return !crossed
}

func (b *binder) mixUp(place, old, now string) Pair {
	was, is := old, now
	if became, ok := b.Sent[old]; ok {
		was = fmt.Sprintf("%s (elsewhere it became %s)", old, became)
	}
	if other, ok := b.Recorded[now]; ok {
		is = fmt.Sprintf("%s (elsewhere it was %s)", now, other)
	}
	return Pair{new(newFact(KindVolatile, place, was)), new(newFact(KindVolatile, place, is))}
}
