package view

import (
	"fmt"
	"strings"

	"github.com/understudy/understudy/llm"
)

// A palette says whether to use colour.
type palette bool

// A style is the parameter of a terminal's escape sequence.
type style string

const (
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

// paint styles each line by itself, as pagers need.
func (p palette) paint(s style, text string) string {
	if !p || s == "" {
		return text
	}
	on, off := "\x1b["+string(s)+"m", "\x1b[0m"
	return on + strings.ReplaceAll(text, "\n", off+"\n"+on) + off
}

func styleOf(kind llm.EntryKind) style {
	switch kind {
	case llm.EntryStep:
		return bold
	case llm.EntryModel, llm.EntrySystem, llm.EntryTools, llm.EntryThinking, llm.EntryHistory:
		return faint
	case llm.EntryCall, llm.EntryResult:
		return cyan
	case llm.EntryText:
		return green
	case llm.EntryRefusal, llm.EntryStop:
		return yellow
	case llm.EntryFailure, llm.EntryToolError:
		return red
	default:
		return ""
	}
}

// showText leaves out the recording's name, which git makes up for a textconv.
func showText(t llm.Transcript, p palette) string {
	var out strings.Builder
	for _, entry := range t.Outline() {
		fmt.Fprintln(&out, p.paint(styleOf(entry.Kind), entry.String()))
	}
	fmt.Fprintln(&out, p.paint(faint, totals(len(t.Steps), len(t.Calls()), t.Usage())))
	return out.String()
}

func diffText(d difference, p palette) string {
	if len(d.changes) == 0 {
		return d.verdict() + "\n"
	}
	var out strings.Builder
	fmt.Fprintf(&out, "%s (%s)\n", p.paint(red, "--- "+oneLine(d.a.Name)), d.a.Totals())
	fmt.Fprintf(&out, "%s (%s)\n", p.paint(green, "+++ "+oneLine(d.b.Name)), d.b.Totals())
	styles := map[byte]style{'-': red, '+': green}
	for _, row := range d.changes {
		fmt.Fprintf(&out, "\n%s\n", p.paint(bold, heading(row)))
		for _, change := range row.Changes() {
			fmt.Fprintf(&out, "  %s\n", oneLine(change.Either().Label()))
			for _, l := range changedLines(change) {
				fmt.Fprintf(&out, "    %s\n", p.paint(styles[l.sign], l.String()))
			}
		}
	}
	fmt.Fprintf(&out, "\n%s\n", d.verdict())
	return out.String()
}
