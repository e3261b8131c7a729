package mockprovider

import (
	"slices"
	"sync/atomic"
)

// A growing list is extended without changing its copies, and mostly without
// copying it: the first to extend a list takes its spare capacity.
type growing[T any] struct {
	items []T
	taken *atomic.Int64 // how much of the array some list holds
}

func (g growing[T]) with(item T) growing[T] {
	n := int64(len(g.items))
	if g.taken == nil || len(g.items) == cap(g.items) || !g.taken.CompareAndSwap(n, n+1) {
		g.items, g.taken = slices.Clip(g.items), new(atomic.Int64)
		g.taken.Store(n + 1)
	}
	g.items = append(g.items, item)
	return g
}
