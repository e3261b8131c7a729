// Package cache remembers what was worked out from a text, for the whole process
// and in bounded memory.
package cache

import (
	"strings"
	"sync"
)

// Of holds values that follow from their keys alone, and that nobody changes.
// It is safe for concurrent use.
type Of[V any] struct {
	MaxBytes int // of the keys; past it the cache starts afresh

	mu     sync.RWMutex
	values map[string]V
	size   int
}

// Get returns compute(key), which it calls unless it remembers the result.
func (c *Of[V]) Get(key string, compute func(key string) V) V {
	c.mu.RLock()
	value, ok := c.values[key]
	c.mu.RUnlock()
	if ok {
		return value
	}
	key = strings.Clone(key) // or it would keep a whole body alive
	value = compute(key)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.size += len(key); c.values == nil || c.size > c.MaxBytes {
		c.values, c.size = map[string]V{}, len(key)
	}
	c.values[key] = value
	return value
}
