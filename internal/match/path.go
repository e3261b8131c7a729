package match

import (
	"slices"
	"strings"
)

// A step leads from a value to one of its fields or items.
type step struct {
	key   string
	index int    // -1 for a field
	to    *value // where it leads
}

func fieldStep(key string, to *value) step { return step{key, -1, to} }

func (v *value) step(i int) step {
	if v.kind == object {
		return fieldStep(v.keys[i], v.items[i])
	}
	return step{"", i, v.items[i]}
}

func stepsOf(keys []string) []step {
	path := make([]step, len(keys))
	for i, key := range keys {
		if key != AnyItem {
			path[i] = fieldStep(key, nil)
		}
	}
	return path
}

// A pattern is a parsed path, in the syntax of [wire.Layout].
type pattern []segment

type segment struct {
	keys          []string
	item, wild    bool
	where, equals string // the field that an item must have, if any
}

func parsePattern(path string) pattern {
	var p pattern
	for part := range strings.SplitSeq(path, ".") {
		s := segment{keys: strings.Split(part, "|"), wild: part == "*", item: part == AnyItem}
		if condition, ok := strings.CutPrefix(part, "#("); ok {
			s.item = true
			s.where, s.equals, _ = strings.Cut(strings.TrimSuffix(condition, ")"), "=")
		}
		p = append(p, s)
	}
	return p
}

func (p pattern) matches(path []step) bool { return len(p) == len(path) && p.ends(path) }

// ends reports whether the last steps of path are those of p.
func (p pattern) ends(path []step) bool {
	if len(path) < len(p) {
		return false
	}
	path = path[len(path)-len(p):]
	for i := len(p) - 1; i >= 0; i-- {
		if !p[i].matches(path[i]) {
			return false
		}
	}
	return true
}

func (s *segment) matches(at step) bool {
	switch {
	case s.wild:
		return true
	case s.item:
		return at.index >= 0 && (s.where == "" || at.to.get(s.where).isText(s.equals))
	}
	return at.index < 0 && slices.Contains(s.keys, at.key)
}

type patterns []pattern

func parsePatterns(paths []string) patterns {
	parsed := make(patterns, len(paths))
	for i, path := range paths {
		parsed[i] = parsePattern(path)
	}
	return parsed
}

func (ps patterns) match(path []step) bool {
	return slices.ContainsFunc(ps, func(p pattern) bool { return p.matches(path) })
}
