package view

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/match"
	"github.com/understudy/understudy/internal/view/behaviour"
	"github.com/understudy/understudy/llm"
)

// A difference is two runs, compared.
type difference struct {
	a, b    run
	rows    []behaviour.Row
	changes []behaviour.Row // the rows that differ
}

func compare(a, b run, volatile match.Volatile) difference {
	d := difference{a: a, b: b, rows: behaviour.Compare(a.Run, b.Run, volatile)}
	d.changes = slices.DeleteFunc(slices.Clone(d.rows), func(r behaviour.Row) bool { return !r.Changed() })
	return d
}

func (d difference) verdict() string {
	if len(d.changes) == 0 {
		return "No change in behaviour."
	}
	return display.Count(len(d.changes), "change") + " in behaviour."
}

// Totals sums up the run in a line.
func (r run) Totals() string { return totals(len(r.Steps), r.Calls, r.Usage) }

func totals(steps, calls int, usage llm.Usage) string {
	return fmt.Sprintf("%s, %s, tokens: %s", display.Count(steps, "step"), display.Count(calls, "tool call"), behaviour.Tokens(usage))
}

// A status says what became of a step.
type status string

const (
	same     status = "unchanged"
	modified status = "changed"
	added    status = "added"
	removed  status = "removed"
)

func statusOf(row behaviour.Row) status {
	switch {
	case row.A == nil:
		return added
	case row.B == nil:
		return removed
	case row.Changed():
		return modified
	default:
		return same
	}
}

// heading names a row, such as "step 3 (was 2) changed".
func heading(row behaviour.Row) string {
	step, was := row.B, ""
	if step == nil {
		step = row.A
	} else if row.A != nil && row.A.Number != step.Number {
		was = fmt.Sprintf(" (was %d)", row.A.Number)
	}
	return fmt.Sprintf("step %d%s %s", step.Number, was, statusOf(row))
}

// newSettings returns the settings of each step that the model call before it did not have.
func newSettings(r run) map[*behaviour.Step][]behaviour.Fact {
	fresh := map[*behaviour.Step][]behaviour.Fact{}
	var latest *behaviour.Step
	for _, s := range r.Steps {
		if !s.IsModelCall() {
			continue
		}
		if s.Previous != nil {
			latest = s.Previous
		}
		fresh[s], latest = s.SettingsSince(latest), s
	}
	return fresh
}

// oneLine is recorded text for a heading or a label, whole.
func oneLine(text string) string { return display.Line(text, math.MaxInt) }

// linesOf returns a fact's text in safe lines. Long JSON gets a line per value.
func linesOf(text string, indent bool) []string {
	if indent {
		text = indentJSON(text)
	}
	return strings.Split(display.Safe(text), "\n")
}

// wantsIndent reports whether a fact is data that is too long for one line.
func wantsIndent(f *behaviour.Fact) bool {
	const width = 80
	if f == nil || len(f.Text) <= width {
		return false
	}
	switch f.Kind {
	case llm.EntryUser, llm.EntrySystem, llm.EntryText, llm.EntryThinking, llm.EntryRefusal, llm.EntryHistory, behaviour.KindAnswer, behaviour.KindTool:
		return false // white space in prose is part of it
	default:
		return true
	}
}

func factLines(f behaviour.Fact) []string { return linesOf(f.Text, wantsIndent(&f)) }
