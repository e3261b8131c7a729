package yamldoc

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/understudy/understudy/internal/display"
)

const mergeKey = "<<"

// Items returns a list's items. Any other value stands for a list of itself.
func (v Value) Items() []Value {
	switch {
	case !v.Present() || v.file.hopeless():
		return nil
	case !v.IsList():
		return []Value{v}
	}
	name := v.name
	name.item = true
	items := make([]Value, len(v.node.Content))
	for i, n := range v.node.Content {
		items[i] = v.child(n, name, n.Line)
	}
	return items
}

// Some is [Value.Items] for a list that may not be empty.
func (v Value) Some() []Value {
	if v.IsList() && v.IsEmpty() {
		v.Fail("%s is empty", v.name)
	}
	return v.Items()
}

// Each reads [Value.Some] of the items.
func Each[T any](v Value, read func(Value) T) []T {
	items := v.Some()
	all := slices.Grow([]T(nil), len(items))
	for _, item := range items {
		all = append(all, read(item))
	}
	return all
}

// A Member is a key with its value.
type Member struct {
	Key string
	Value
}

// Members returns a mapping's members in order, then those that << brings in.
func (v Value) Members() []Member {
	if !v.Present() || v.file.hopeless() {
		return nil
	}
	if !v.IsMapping() {
		v.Want("a mapping")
		return nil
	}
	var merged []Member
	members, lines := make([]Member, 0, len(v.node.Content)/2), map[string]int{}
	for pair := range slices.Chunk(v.node.Content, 2) {
		key, line := Resolve(pair[0]), pair[0].Line
		member := Member{key.Value, v.child(pair[1], name{key: key.Value, member: true}, line)}
		switch first, seen := lines[key.Value]; {
		case key.Kind != yaml.ScalarNode:
			member.Fail("a key must be text; put text that starts with { or [ in quotes")
		case isPlain(key) && key.Value == mergeKey:
			for _, source := range member.Items() {
				merged = append(merged, source.Members()...)
			}
		case seen:
			member.Fail("duplicate key %s; it is also on line %d", member.name, first)
		default:
			members, lines[key.Value] = append(members, member), line
		}
	}
	for _, member := range merged {
		if _, seen := lines[member.Key]; !seen {
			members, lines[member.Key] = append(members, member), member.line
		}
	}
	return members
}

// Fields are the members of a mapping whose keys are fixed.
type Fields map[string]Value

// Fields reads a mapping that may have only these keys.
func (v Value) Fields(keys ...string) Fields {
	fields := Fields{}
	for _, member := range v.Members() {
		if slices.Contains(keys, member.Key) {
			fields[member.Key] = member.Value
		} else {
			member.Unknown("key", member.Key, keys)
		}
	}
	return fields
}

// Unknown notes that name is not one of the known ones.
func (v Value) Unknown(what, name string, known []string) {
	if v.file.hopeless() {
		return
	}
	v.Fail("unknown %s %s%s\n  known here: %s", what, display.Quote(name), display.Suggest(name, known), strings.Join(known, ", "))
}

// Among returns those of the keys that are present.
func (f Fields) Among(keys ...string) []string {
	var present []string
	for _, key := range keys {
		if f[key].Present() {
			present = append(present, key)
		}
	}
	return present
}

// OneOf returns which of the keys is present, or "". More than one is a mistake.
func (f Fields) OneOf(keys ...string) string {
	present := f.Among(keys...)
	if len(present) == 0 {
		return ""
	}
	f.Exclude(present[0], present[1:]...)
	return present[0]
}

// Exclude notes each of the others that is present beside key.
func (f Fields) Exclude(key string, others ...string) {
	if f[key].Present() {
		for _, other := range f.Among(others...) {
			f[other].Fail("%q cannot stand beside %q; keep one", other, key)
		}
	}
}

// Require notes each of the dependents that is present without key.
func (f Fields) Require(key string, dependents ...string) {
	if !f[key].Present() {
		for _, dependent := range f.Among(dependents...) {
			f[dependent].Fail("%q has no effect without %q", dependent, key)
		}
	}
}
