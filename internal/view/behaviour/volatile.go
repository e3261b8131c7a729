package behaviour

import (
	"bytes"
	"maps"
	"net/url"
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
	found  markKind = iota // by a search: a UUID, a time or a pattern's value
	atPath                 // may become anything
	echo                   // stands at a volatile path elsewhere
)

// isFree reports a value that may become any other, such as a time.
func (m mark) isFree() bool { return m.kind == atPath || m.kind == found && !match.IsIdentity(m.value) }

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
	finder *match.Finder

	atPaths map[string]bool // the values there, in either run
	lengths []int           // of those values
	echoes  rewrite.Finder  // nil until all of them are known
	known   map[source]masked
}

// maskRuns changes the facts of the runs so that they are compared without what is declared.
func maskRuns(declared match.Volatile, runs ...*Run) *masker {
	if !declared.Declared() {
		return nil
	}
	m := &masker{finder: match.NewFinder(declared), atPaths: map[string]bool{}}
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
	var result masked
	var v any = text
	path := []string{"", ""} // somewhere below the top of a request
	switch kind {
	case llm.EntryModel:
		path = []string{"model"}
	case KindSetting, KindField:
		v, path = decode(text), strings.Split(name, ".")
	case KindDetails:
		path = append(path, name)
	case KindSent:
		path = nil
	case llm.EntryHTTP:
		address, status, _ := strings.Cut(text, beforeStatus)
		address, query, _ := strings.Cut(address, "?")
		v, result = address+beforeStatus+status, m.query(query)
	}
	result.add(m.value(v, path))
	if len(result.marks) == 0 {
		result.sum = sumOf(text)
	}
	result.sum = result.sum.and(sumOf(string(kind), name, strconv.Itoa(len(result.marks))))
	m.known[from] = result
	return result
}

func (m *masker) value(v any, path []string) masked {
	if m.finder.Covers(path) {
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
			result.add(m.value(one, append(path, match.AnyItem)))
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
// and for one that a search finds anyway.
func (m *masker) mayEcho(value string) bool {
	return !match.IsCommon(value) && !slices.ContainsFunc(m.finder.Find(value), func(at match.Span) bool { return at.End-at.Start == len(value) })
}

func (m *masker) prose(text string, path []string) masked {
	if match.NamesVersion(path) {
		return masked{sum: sumOf(text)}
	}
	const echoSearch = -1
	var echoes []match.Span
	if m.echoes != nil {
		for _, at := range m.echoes(rewrite.Text{Value: text}) {
			echoes = append(echoes, match.Span{Start: at.Start, End: at.End, Search: echoSearch})
		}
	}
	var parts []string
	var marks []mark
	done := 0
	for _, at := range m.finder.Find(text, echoes...) {
		kind := found
		if at.Search == echoSearch {
			kind = echo
		}
		parts, marks = append(parts, text[done:at.Start], strconv.Itoa(at.Search)), append(marks, mark{kind, text[at.Start:at.End]})
		done = at.End
	}
	return masked{sumOf(append(parts, text[done:])...), marks}
}

// query masks the parameters of a URL, each under its name.
func (m *masker) query(text string) masked {
	var result masked
	for pair := range strings.SplitSeq(text, "&") {
		name, value, _ := strings.Cut(pair, "=")
		result.add(m.prose(name, nil))
		if plain, err := url.QueryUnescape(value); err == nil {
			value = plain
		}
		result.add(m.value(value, []string{name}))
	}
	return result
}
