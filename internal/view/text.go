package view

import (
	"fmt"
	"strings"

	"github.com/understudy/understudy/internal/console"
	"github.com/understudy/understudy/llm"
)

// A palette says whether to use colour.
type palette bool

func (p palette) paint(colour console.Colour, text string) string {
	if !p {
		return text
	}
	return colour.Paint(text)
}

func colourOf(kind llm.EntryKind) console.Colour {
	switch kind {
	case llm.EntryStep:
		return console.Bold
	case llm.EntryModel, llm.EntrySystem, llm.EntryTools, llm.EntryThinking, llm.EntryHistory:
		return console.Faint
	case llm.EntryCall, llm.EntryResult:
		return console.Cyan
	case llm.EntryText:
		return console.Green
	case llm.EntryRefusal, llm.EntryStop:
		return console.Yellow
	case llm.EntryFailure, llm.EntryToolError:
		return console.Red
	default:
		return ""
	}
}

// showText leaves out the recording's name, which git makes up for a textconv.
func showText(t llm.Transcript, p palette) string {
	var out strings.Builder
	for _, entry := range t.Outline() {
		fmt.Fprintln(&out, p.paint(colourOf(entry.Kind), entry.String()))
	}
	fmt.Fprintln(&out, p.paint(console.Faint, totals(len(t.Steps), len(t.Calls()), t.Usage())))
	return out.String()
}

func diffText(d difference, p palette) string {
	if len(d.changes) == 0 {
		return d.verdict() + "\n"
	}
	var out strings.Builder
	fmt.Fprintf(&out, "%s (%s)\n", p.paint(console.Red, "--- "+oneLine(d.a.Name)), d.a.Totals())
	fmt.Fprintf(&out, "%s (%s)\n", p.paint(console.Green, "+++ "+oneLine(d.b.Name)), d.b.Totals())
	colours := map[byte]console.Colour{'-': console.Red, '+': console.Green}
	for _, row := range d.changes {
		fmt.Fprintf(&out, "\n%s\n", p.paint(console.Bold, heading(row)))
		for _, change := range row.Changes() {
			fmt.Fprintf(&out, "  %s\n", oneLine(change.Either().Label()))
			for _, l := range changedLines(change) {
				fmt.Fprintf(&out, "    %s\n", p.paint(colours[l.sign], l.String()))
			}
		}
	}
	fmt.Fprintf(&out, "\n%s\n", d.verdict())
	return out.String()
}
