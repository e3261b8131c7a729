package behaviour

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/understudy/understudy/internal/match"
	"github.com/understudy/understudy/internal/rewrite"
)

var (
	uuid = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}`)
	})
	measure = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\d\s.,:/+-]+[a-zA-Zµ%]{0,3}$|\d:\d\d`) })
)

// A span is a volatile value in a text.
type span struct {
	start, end int
	kind       markKind
}

func (m *masker) prose(text string, path []string) masked {
	// A date in the name of a model, an API version or a beta is part of the name.
	if len(path) == 1 && slices.ContainsFunc([]string{"model", "version", "beta"}, func(end string) bool { return strings.HasSuffix(strings.ToLower(path[0]), end) }) {
		return masked{sum: sumOf(text)}
	}
	var parts []string
	var marks []mark
	between := func(text string) {
		if !m.declared.Timestamps {
			parts = append(parts, text)
			return
		}
		steadyParts := match.SteadyParts(text)
		parts, marks = append(parts, steadyParts...), append(marks, slices.Repeat([]mark{{free, "a date or time"}}, len(steadyParts)-1)...)
	}
	done := 0
	for _, at := range m.spansIn(text) {
		if at.start < done {
			continue
		}
		between(text[done:at.start])
		if done = at.end; at.kind == steady {
			parts = append(parts, text[at.start:at.end])
		} else {
			marks = append(marks, mark{at.kind, text[at.start:at.end]})
		}
	}
	between(text[done:])
	return masked{sumOf(parts...), marks}
}

// spansIn returns all volatile values but times, in order and the longest first.
func (m *masker) spansIn(text string) []span {
	var spans []span
	for _, re := range m.declared.Patterns {
		for _, at := range re.FindAllStringSubmatchIndex(text, -1) {
			if len(at) > 2 && at[2] >= 0 {
				at = at[2:]
			}
			if value := text[at[0]:at[1]]; measure().MatchString(value) && !uuid().MatchString(value) {
				spans = append(spans, span{at[0], at[1], free})
			} else {
				spans = append(spans, span{at[0], at[1], identity})
			}
		}
	}
	if m.declared.UUIDs {
		spans = append(spans, uuidsIn(text, identity)...)
	}
	if m.echoes != nil {
		for _, at := range m.echoes(rewrite.Text{Value: text}) {
			spans = append(spans, span{at.Start, at.End, echo})
		}
	}
	if m.declared.Timestamps && !m.declared.UUIDs {
		spans = append(spans, uuidsIn(text, steady)...) // SteadyParts would take them for volatile
	}
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	return spans
}

func uuidsIn(text string, kind markKind) (spans []span) {
	if strings.Count(text, "-") < 4 {
		return nil
	}
	for _, at := range uuid().FindAllStringIndex(text, -1) {
		spans = append(spans, span{at[0], at[1], kind})
	}
	return spans
}
