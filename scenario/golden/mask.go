package golden

import (
	"fmt"
	"regexp"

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
}

var defaultMasks = []mask{
	{"uuid", regexp.MustCompile(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`), true, false},
	{"time", regexp.MustCompile(`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:?\d\d)?`), true, true},
}

func masked(outline llm.Outline, masks []mask) llm.Outline {
	for _, m := range masks {
		shown, count := map[string]string{}, 0
		for i, entry := range outline {
			if entry.Kind == llm.EntryStep {
				continue
			}
			outline[i].Text = m.pattern.ReplaceAllStringFunc(entry.Text, func(value string) string {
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
