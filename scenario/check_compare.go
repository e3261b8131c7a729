package scenario

import (
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

// A comparison carries what matchers need to know and what they found. Unless
// explain is set it builds no text, because any-order checks try every pair.
type comparison struct {
	run     *run
	step    int // where the value was said
	explain bool

	undecided       bool   // the traffic cannot tell
	subject         string // the part of a call that differs
	path            string
	want, got, note string
}

// quietly returns a comparison of the same value that leaves c's findings alone.
func (c *comparison) quietly() *comparison { return &comparison{run: c.run, step: c.step} }

// differ records a difference and returns false.
func (c *comparison) differ(want, got any) bool {
	if c.explain {
		c.path, c.want, c.got, c.note = "", spell(want), spell(got), ""
		if m, ok := want.(Matcher); ok {
			c.want = m.description
		} else {
			c.want, c.got = fromDifference(c.want, c.got)
		}
		if want, ok := want.(string); ok {
			c.noteLookalike(want, got, func(a, b string) bool { return a == b })
		}
	}
	return false
}

// noteLookalike says so if got is text that only looks as if it fits.
func (c *comparison) noteLookalike(want string, got any, fits func(text, want string) bool) {
	if text, ok := got.(prose); ok {
		got = string(text)
	}
	if text, ok := got.(string); ok && c.explain {
		if cause := display.Lookalike(text, want, fits); cause != "" {
			c.because("They look alike, but %s.", cause)
		}
	}
}

// because adds a note to the recorded difference and returns false.
func (c *comparison) because(format string, args ...any) bool {
	if c.explain {
		c.note = fmt.Sprintf(format, args...)
	}
	return false
}

func (c *comparison) inField(key string) bool {
	if c.explain {
		c.path = fieldPath(key) + c.path
	}
	return false
}

func fieldPath(key string) string {
	if wire.IsPlainName(key, "") {
		return "." + key
	}
	return "[" + display.Quote(key) + "]"
}

// fromDifference drops most of a long common start, which would hide the difference.
func fromDifference(a, b string) (string, string) {
	const context, long = 40, 200
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	if same < long {
		return a, b
	}
	for same -= context; !utf8.RuneStart(a[same]) && same > 0; {
		same--
	}
	return "…" + a[same:], "…" + b[same:]
}

// report describes the recorded difference in the named thing.
func (c *comparison) report(thing string) string {
	if c.path != "" {
		thing += " at " + display.Line(c.path, 200)
	}
	text := fmt.Sprintf("%s\n  want: %s\n  got:  %s", thing, display.Line(c.want, 400), display.Line(c.got, 400))
	if c.note != "" {
		text += "\n" + display.Line(c.note, 600)
	}
	return text
}

func (c *comparison) equal(want, got any) bool {
	if m, ok := want.(Matcher); ok {
		return m.holds(c, got)
	}
	if text, ok := got.(prose); ok {
		if _, ok := want.(string); ok {
			return want == string(text) || c.differ(want, got)
		}
		return c.parsed(want, got, func(value any) bool { return c.equal(want, value) })
	}
	switch want := want.(type) {
	case map[string]any:
		return c.fields(want, got, false)
	case []any:
		items, ok := got.([]any)
		if !ok || len(items) != len(want) {
			return c.differ(want, got)
		}
		for i := range want {
			if !c.equal(want[i], items[i]) {
				if c.explain {
					c.path = fmt.Sprintf("[%d]%s", i, c.path)
				}
				return false
			}
		}
		return true
	}
	return want == got || c.differ(want, got)
}

// parsed calls match with got, read as JSON first if it is prose.
func (c *comparison) parsed(want, got any, match func(any) bool) bool {
	text, ok := got.(prose)
	if !ok {
		return match(got)
	}
	value, err := decode(llm.JSON(text))
	if err != nil {
		return c.differ(want, got) || c.because("It is not JSON: %v.", err)
	}
	return match(value)
}

func (c *comparison) fields(want map[string]any, got any, partial bool) bool {
	object, ok := got.(map[string]any)
	if !ok {
		return c.differ(want, got)
	}
	present := 0
	holds := func(key string, field any) bool {
		value, ok := object[key]
		if ok {
			present++
		} else {
			value = absent{}
		}
		return c.equal(field, value) || c.inField(key)
	}
	if !c.explain {
		for key, field := range want {
			if !holds(key, field) {
				return false
			}
		}
		return partial || present == len(object)
	}
	for _, key := range slices.Sorted(maps.Keys(want)) {
		if !holds(key, want[key]) {
			return false
		}
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if _, ok := want[key]; !ok && !partial {
			return c.differ(absent{}, object[key]) || c.inField(key)
		}
	}
	return true
}
