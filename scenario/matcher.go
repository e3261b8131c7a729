package scenario

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/schema"
	"github.com/understudy/understudy/llm"
)

// A Matcher accepts or rejects a text or a JSON value. Wherever a check takes a
// wanted value, a Matcher may stand for it or for any field or item inside it.
type Matcher struct {
	description string
	invalid     error
	optional    bool // the field may be absent
	literal     any  // the wanted value, if whatever matches holds all of its plain parts
	// match may record a finer difference than "this value, for this description".
	match func(c *comparison, got any) bool
}

// String describes what the matcher accepts.
func (m Matcher) String() string { return display.Line(m.description, 300) }

// Err reports a mistake in the matcher itself, which fails any check that uses it.
func (m Matcher) Err() error {
	if m.match == nil && m.invalid == nil {
		return errors.New("the zero Matcher matches nothing")
	}
	return m.invalid
}

// MarshalJSON fails, so that a matcher inside a struct is not mistaken for {}.
func (Matcher) MarshalJSON() ([]byte, error) {
	return nil, errors.New("a matcher is not a JSON value; it works only in the maps and slices of a check")
}

func (m Matcher) holds(c *comparison, got any) bool {
	if c.explain {
		c.differ(m, got)
	}
	if got == (absent{}) {
		return m.optional
	}
	return m.match(c, got)
}

// mismatch returns nil if got matches, and else the explained difference.
func (m Matcher) mismatch(r *run, step int, got any) *comparison {
	c := &comparison{run: r, step: step}
	if m.holds(c, got) {
		return nil
	}
	c.explain = true
	m.holds(c, got)
	return c
}

// Equals matches a value equal to want. Values compare as JSON: key order and
// the spelling of a number do not count, and no digit is lost. A text is
// compared as it is with a string, and read as JSON for any other want.
//
// The options see map[string]any, []any, string, bool, nil and float64, or
// json.Number for a number that float64 cannot hold.
func Equals(want any, options ...cmp.Option) Matcher {
	value, err := wanted(want)
	if m, ok := value.(Matcher); ok {
		return m
	}
	var literal any
	if len(options) == 0 {
		literal = value
	}
	return Matcher{description: brief(spell(value)), invalid: err, literal: literal, match: func(c *comparison, got any) bool {
		if _, ok := got.(broken); ok || len(options) == 0 {
			return c.equal(value, got)
		}
		if text, ok := got.(prose); ok && reflect.TypeOf(value) == reflect.TypeFor[string]() {
			got = string(text)
		}
		return c.parsed(value, got, func(got any) bool { return c.equalUnder(options, value, got) })
	}}
}

// Partial matches an object that has these fields, whatever else it has. An
// object nested in it is exact unless it is Partial too.
func Partial(fields llm.Args) Matcher {
	value, err := wanted(fields)
	want, _ := value.(map[string]any)
	return Matcher{description: "at least " + brief(spell(want)), invalid: err, literal: want, match: func(c *comparison, got any) bool {
		return c.parsed(want, got, func(got any) bool { return c.fields(want, got, true) })
	}}
}

// brief cuts a description well past what messages show of it, since each
// matcher around this one copies it.
func brief(description string) string { return display.Clip(description, 1000) }

// neededFields returns the fields without which no object matches.
func (m Matcher) neededFields() []string {
	want, _ := m.literal.(map[string]any)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(want)), func(key string) bool {
		field, ok := want[key].(Matcher)
		return ok && field.optional
	})
}

// JSON matches text that holds JSON equal to want. A string want is JSON text.
func JSON(want any, options ...cmp.Option) Matcher {
	if text, ok := want.(string); ok {
		want = llm.JSON(text)
	}
	inner := Equals(want, options...)
	return Matcher{description: "JSON " + inner.description, invalid: inner.Err(), match: func(c *comparison, got any) bool {
		if text, ok := got.(string); ok {
			got = prose(text)
		}
		return c.parsed(inner, got, func(got any) bool { return inner.holds(c, got) })
	}}
}

// Schema matches a value, or text holding JSON, that is valid under a JSON
// Schema. A remote $ref is never fetched.
func Schema(jsonSchema llm.JSON) Matcher {
	m := Matcher{description: "valid under the schema " + string(jsonSchema.Canonical())}
	compiled, err := schema.Compile(jsonSchema)
	m.invalid, m.match = err, func(c *comparison, got any) bool {
		return c.parsed(m, got, func(got any) bool {
			if _, ok := got.(broken); ok {
				return false
			}
			err := compiled.Validate(llm.JSON(spell(got)))
			return err == nil || c.because("%v", err)
		})
	}
	return m
}

// Contains matches text that contains part.
func Contains(part string) Matcher {
	m := textMatcher("contains "+spell(part), func(text string) bool { return strings.Contains(text, part) })
	contains := m.match
	m.match = func(c *comparison, got any) bool {
		c.noteLookalike(part, got, strings.Contains)
		return contains(c, got)
	}
	if part == "" {
		m.invalid = errors.New(`every text contains "", so the match could not fail`)
	}
	return m
}

// Matches matches text in which the regular expression finds a match.
func Matches(pattern string) Matcher {
	re, err := regexp.Compile(pattern)
	m := textMatcher("matches /"+pattern+"/", re.MatchString)
	m.invalid = err
	return m
}

func textMatcher(description string, accepts func(string) bool) Matcher {
	return Matcher{description: description, match: func(c *comparison, got any) bool {
		switch text := got.(type) {
		case string:
			return accepts(text)
		case prose:
			return accepts(string(text))
		}
		return c.because("It is not a string.")
	}}
}

// Anything matches any value. The field must still be there.
func Anything() Matcher {
	return Matcher{description: "anything", match: func(*comparison, any) bool { return true }}
}

// Optional matches a field that is absent or matches want.
func Optional(want any) Matcher {
	m := Equals(want)
	m.description, m.optional = m.description+" or no such field", true
	return m
}

// Absent matches only a field that is not there, which is of use in [Partial].
func Absent() Matcher {
	return Matcher{description: spell(absent{}), optional: true, match: func(*comparison, any) bool { return false }}
}

// Not matches a value that does not match want. The field must still be there.
func Not(want any) Matcher {
	inner := Equals(want)
	return Matcher{description: "not " + inner.description, invalid: inner.Err(), match: func(c *comparison, got any) bool {
		return !inner.holds(c.quietly(), got)
	}}
}

// OneOf matches a value that matches any of the choices.
func OneOf(choices ...any) Matcher {
	m, inner := combine(" or ", choices)
	m.optional = slices.ContainsFunc(inner, func(m Matcher) bool { return m.optional })
	m.match = func(c *comparison, got any) bool {
		return slices.ContainsFunc(inner, func(m Matcher) bool { return m.holds(c.quietly(), got) })
	}
	return m
}

// AllOf matches a value that matches all of wants.
func AllOf(wants ...any) Matcher { return allOf(wants) }

func allOf[T any](wants []T) Matcher {
	m, inner := combine(" and ", wants)
	m.optional = !slices.ContainsFunc(inner, func(m Matcher) bool { return !m.optional })
	m.match = func(c *comparison, got any) bool {
		return !slices.ContainsFunc(inner, func(m Matcher) bool { return !m.holds(c, got) })
	}
	return m
}

func combine[T any](word string, wants []T) (m Matcher, inner []Matcher) {
	if len(wants) == 0 {
		m.invalid = errors.New("nothing to match was given")
	}
	descriptions, inner := make([]string, len(wants)), make([]Matcher, len(wants))
	for i, want := range wants {
		inner[i] = Equals(want)
		descriptions[i], m.invalid = inner[i].description, errors.Join(m.invalid, inner[i].Err())
	}
	m.description = brief(strings.Join(descriptions, word))
	return m, inner
}

// Satisfies is a matcher of your own. The value is decoded into a T as by
// encoding/json, but null fits only a T that can be nil. Text is given as it is
// to a string, and read as JSON otherwise.
func Satisfies[T any](description string, accepts func(T) bool) Matcher {
	if accepts == nil {
		return Matcher{description: description, invalid: fmt.Errorf("the function of %q is nil", description)}
	}
	return Matcher{description: description, match: func(c *comparison, got any) bool {
		var value T
		text, ok := got.(prose)
		if !ok || reflect.TypeFor[T]().Kind() == reflect.String {
			text = prose(spell(got))
		}
		if err := llm.JSON(text).Decode(&value); err != nil {
			return c.because("It is not a %T: %v.", value, err)
		}
		// encoding/json takes null for any type, and leaves the zero value.
		nullable := []reflect.Kind{reflect.Pointer, reflect.Interface, reflect.Map, reflect.Slice}
		if strings.TrimSpace(string(text)) == "null" && !slices.Contains(nullable, reflect.TypeFor[T]().Kind()) {
			return c.because("It is not a %T: it is null.", value)
		}
		return accepts(value)
	}}
}
