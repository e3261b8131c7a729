package golden

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/understudy/understudy/llm"
)

// A mask hides values that change from run to run.
type mask struct {
	label   string
	pattern *regexp.Regexp
	// agentOnly spares a value that the model said first. That one is scripted
	// or recorded, and hiding it would hide a call for the wrong date.
	agentOnly bool
	// unnumbered is for readings of a clock, which are equal in some runs only.
	unnumbered bool
	// alphabet, if set, holds every character of a match, which also has a hyphen.
	// The pattern then sees only such stretches, since searching with it is slow.
	alphabet string
}

var defaultMasks = sync.OnceValue(func() []mask {
	return []mask{{
		label: "uuid", pattern: regexp.MustCompile(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`),
		agentOnly: true, alphabet: "-0123456789abcdefABCDEF",
	}, {
		label: "time", pattern: regexp.MustCompile(`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:?\d\d)?`),
		agentOnly: true, unnumbered: true, alphabet: "-0123456789T :.Z+",
	}}
})

func (m mask) replace(text string, with func(match string) string) string {
	if m.alphabet == "" {
		return m.pattern.ReplaceAllStringFunc(text, with)
	}
	var out strings.Builder
	out.Grow(len(text))
	for hyphen := strings.IndexByte(text, '-'); hyphen >= 0; hyphen = strings.IndexByte(text, '-') {
		before, after := strings.TrimRight(text[:hyphen], m.alphabet), strings.TrimLeft(text[hyphen:], m.alphabet)
		out.WriteString(before)
		out.WriteString(m.pattern.ReplaceAllStringFunc(text[len(before):len(text)-len(after)], with))
		text = after
	}
	out.WriteString(text)
	return out.String()
}

func masked(outline llm.Outline, masks []mask) llm.Outline {
	for _, m := range masks {
		shown, count := map[string]string{}, 0
		for i, entry := range outline {
			if entry.Kind == llm.EntryStep {
				continue
			}
			outline[i].Text = m.replace(entry.Text, func(value string) string {
				switch {
				case shown[value] != "" || value == "":
				case m.agentOnly && (entry.Kind == llm.EntryCall || entry.Kind == llm.EntryText):
					shown[value] = value
				case m.unnumbered:
					shown[value] = "<" + m.label + ">"
				default:
					count++
					shown[value] = fmt.Sprintf("<%s-%d>", m.label, count)
				}
				return shown[value]
			})
		}
	}
	return outline
}
