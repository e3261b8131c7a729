package behaviour

import (
	"bytes"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/understudy/understudy/internal/match"
	"github.com/understudy/understudy/internal/rewrite"
	"github.com/understudy/understudy/llm"
)

// A mark is a volatile value that was taken out of a text.
type mark struct {
	kind  markKind
	value string
}

type markKind uint8

const (
	steady   markKind = iota // not volatile
	free                     // a time or a measure, which may become any other
	identity                 // names a thing, so must change the same way everywhere
	atPath                   // may become anything
	echo                     // stands at a volatile path elsewhere
)

// A masked value is summed up without its volatile values.
type masked struct {
	sum   digest
	marks []mark
}

func (m *masked) add(more masked) {
	m.sum, m.marks = m.sum.and(more.sum), append(m.marks, more.marks...)
}

// A masker takes the declared values out of facts. It is nil if none are declared.
type masker struct {
	declared match.Volatile
	paths    [][]string

	atPaths map[string]bool // the values there, in either run
	lengths []int           // of those values
	echoes  rewrite.Finder  // nil until all of them are known
	known   map[source]masked
}

// maskRuns changes the facts of the runs so that they are compared without what is declared.
func maskRuns(declared match.Volatile, runs ...*Run) *masker {
	if !declared.UUIDs && !declared.Timestamps && len(declared.Patterns)+len(declared.Paths) == 0 {
		return nil
	}
	m := &masker{declared: declared, atPaths: map[string]bool{}}
	for _, path := range declared.Paths {
		m.paths = append(m.paths, strings.Split(path, "."))
	}
	m.maskAll(runs)
	// The model repeats a value from a path in places that no path names.
	if len(m.atPaths) > 0 {
		m.echoes = rewrite.Lookup(m.lengths, func(value string) (string, bool) { return "", m.atPaths[value] })
		m.maskAll(runs)
	}
	return m
}

func (m *masker) maskAll(runs []*Run) {
	m.known = map[source]masked{}
	for _, run := range runs {
		for _, s := range run.Steps {
			for _, facts := range [][]Fact{s.Settings, s.Prompt, s.Reply} {
				for i, f := range facts {
					facts[i].masked = m.of(f.Kind, f.Name, f.compared)
				}
			}
			s.sumUp()
		}
	}
}

// of masks the text of a fact.
func (m *masker) of(kind llm.EntryKind, name, text string) masked {
	from := source{kind: kind, name: name, text: text}
	if known, ok := m.known[from]; ok {
		return known
	}
	var v any = text
	path := []string{"", ""} // somewhere below the top of a request
	switch kind {
	case llm.EntryModel:
		path = []string{"model"}
	case KindSetting, KindField:
		v, path = decode(text), strings.Split(name, ".")
	case KindDetails:
		path = append(path, name)
	}
	result := m.value(v, path)
	if len(result.marks) == 0 {
		result.sum = sumOf(text)
	}
	result.sum = result.sum.and(sumOf(string(kind), name, strconv.Itoa(len(result.marks))))
	m.known[from] = result
	return result
}

// item stands in a path for an item of a list.
const item = "#"

func (m *masker) value(v any, path []string) masked {
	if m.covers(path) {
		text, isText := v.(string)
		if !isText {
			text = encode(v)
		}
		if m.echoes == nil && m.mayEcho(text) {
			m.atPaths[text], m.lengths = true, rewrite.WithLength(m.lengths, len(text))
		}
		return masked{marks: []mark{{atPath, text}}}
	}
	var result masked
	switch v := v.(type) {
	case string:
		result.sum = sumOf("text")
		if start := strings.TrimSpace(v); strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[") {
			inner := decode(v)
			if _, isText := inner.(string); !isText {
				result.add(m.value(inner, path))
				break
			}
		}
		result.add(m.prose(v, path))
	case jsontext.Value:
		result = m.prose(string(v), path)
	case []any:
		result.sum = sumOf("list")
		for _, one := range v {
			result.add(m.value(one, append(path, item)))
		}
	case map[string]any:
		var fields []masked
		for _, key := range slices.Sorted(maps.Keys(v)) {
			field := m.prose(key, nil)
			field.add(m.value(v[key], append(path, key)))
			fields = append(fields, field)
		}
		// Volatile keys sort differently on every run.
		slices.SortStableFunc(fields, func(a, b masked) int { return bytes.Compare(a.sum[:], b.sum[:]) })
		result.sum = sumOf("object")
		for _, field := range fields {
			result.add(field)
		}
	default:
		result.sum = sumOf("literal", encode(v))
	}
	return result
}

// mayEcho is false for a value that a text may well hold for reasons of its own,
// and for one that another declaration covers.
func (m *masker) mayEcho(value string) bool {
	return len(value) >= 3 && !slices.Contains([]string{"true", "false", "null"}, value) && len(m.prose(value, nil).marks) == 0
}

func (m *masker) covers(path []string) bool {
	return slices.ContainsFunc(m.paths, func(declared []string) bool {
		return len(declared) <= len(path) &&
			slices.EqualFunc(declared, path[len(path)-len(declared):], func(want, key string) bool { return want == key || want == "*" })
	})
}
