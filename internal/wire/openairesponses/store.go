package openairesponses

import (
	"container/list"
	"sync"
)

// A store holds turns and their items by id. Past its budget it forgets the
// turns that were used longest ago.
type store struct {
	mu     sync.Mutex
	budget int
	size   int                      // of every turn that is held, by a key or through a chain
	keys   map[string]*list.Element // into byUse
	byUse  list.List                // of entry, the most recent first
	items  map[string]heldItem
}

type entry struct {
	key  string
	turn *turn
}

type heldItem struct {
	item    *item
	holders int // the turns that have it
}

func newStore(budget int) *store {
	return &store{budget: budget, keys: map[string]*list.Element{}, items: map[string]heldItem{}}
}

// turn returns the turn under key, or nil.
func (s *store) turn(key string) *turn {
	s.mu.Lock()
	defer s.mu.Unlock()
	element, ok := s.keys[key]
	if !ok {
		return nil
	}
	s.byUse.MoveToFront(element)
	return element.Value.(entry).turn
}

// item returns the item with that id, or nil.
func (s *store) item(id string) *item {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.items[id].item
}

func (s *store) put(key string, t *turn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hold(t)
	if replaced, ok := s.keys[key]; ok {
		s.forget(replaced)
	}
	s.keys[key] = s.byUse.PushFront(entry{key, t})
	for s.size > s.budget {
		s.forget(s.byUse.Back())
	}
}

func (s *store) hold(t *turn) {
	for ; t != nil; t = t.parent {
		if t.holders++; t.holders > 1 {
			return
		}
		s.size += t.size
		for _, it := range t.items {
			if it.storable() {
				s.items[it.id] = heldItem{it, s.items[it.id].holders + 1}
			}
		}
	}
}

func (s *store) forget(element *list.Element) {
	gone := s.byUse.Remove(element).(entry)
	delete(s.keys, gone.key)
	for t := gone.turn; t != nil; t = t.parent {
		if t.holders--; t.holders > 0 {
			return
		}
		s.size -= t.size
		for _, it := range t.items {
			if held := s.items[it.id]; it.storable() && held.holders > 1 {
				s.items[it.id] = heldItem{held.item, held.holders - 1}
			} else if it.storable() {
				delete(s.items, it.id)
			}
		}
	}
}

func (it *item) storable() bool { return it.id != "" && it.kind != kindReference }
