// Package bipartite pairs as many items of two lists as can be paired.
package bipartite

import "slices"

// None is the partner of an item that has none.
const None = -1

// Match returns a maximum matching: for each of the left items, its partner
// among the right items, or [None]. Only an item's candidates are tried, in order.
//
// It pairs greedily first, which settles the common case with few calls of
// fits, and then looks for augmenting paths (Pothen and Fan's method).
func Match(left, right int, candidates func(i int) []int, fits func(i, j int) bool) []int {
	m := matching{
		candidates: candidates, fits: fits, edges: make([][]int, left), seen: make([]bool, left),
		partner: slices.Repeat([]int{None}, left), owner: slices.Repeat([]int{None}, right),
	}
	for i := range left {
		for _, j := range candidates(i) {
			if m.owner[j] == None && fits(i, j) {
				m.partner[i], m.owner[j] = j, i
				break
			}
		}
	}
	for grew := slices.Contains(m.owner, None); grew; {
		grew = false
		clear(m.seen)
		for i := range left {
			if m.partner[i] == None && m.augment(i) {
				grew = true
			}
		}
	}
	return m.partner
}

type matching struct {
	candidates     func(i int) []int
	fits           func(i, j int) bool
	edges          [][]int // of each left item, found when first needed
	seen           []bool
	partner, owner []int
}

// augment finds i a new partner, moving others along if it must.
func (m *matching) augment(i int) bool {
	if m.seen[i] {
		return false
	}
	m.seen[i] = true
	if m.edges[i] == nil {
		m.edges[i] = []int{}
		for _, j := range m.candidates(i) {
			if m.fits(i, j) {
				m.edges[i] = append(m.edges[i], j)
			}
		}
	}
	k := slices.IndexFunc(m.edges[i], func(j int) bool { return m.owner[j] == None })
	if k < 0 {
		k = slices.IndexFunc(m.edges[i], func(j int) bool { return m.augment(m.owner[j]) })
	}
	if k >= 0 {
		j := m.edges[i][k]
		m.partner[i], m.owner[j] = j, i
	}
	return k >= 0
}
