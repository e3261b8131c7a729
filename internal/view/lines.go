package view

import (
	"fmt"

	"github.com/understudy/understudy/internal/view/align"
	"github.com/understudy/understudy/internal/view/behaviour"
)

// A line is one line of a changed text.
type line struct {
	sign byte // '-', '+' or ' '
	text string
}

func (l line) String() string { return fmt.Sprintf("%c %s", l.sign, l.text) }

// changedLines returns the lines that differ between two facts, with a few around them.
func changedLines(p behaviour.Pair) []line {
	var was, is []string
	indent := wantsIndent(p.A) || wantsIndent(p.B)
	if p.A != nil {
		was = linesOf(p.A.Text, indent)
	}
	if p.B != nil {
		is = linesOf(p.B.Text, indent)
	}
	var lines, kept []line
	for _, pair := range align.By(was, is, func(a, b string) bool { return a == b }) {
		if pair.Both() {
			kept = append(kept, line{' ', is[pair.B]})
			continue
		}
		lines, kept = append(lines, shorten(kept, len(lines) > 0, true)...), nil
		if pair.B == align.None {
			lines = append(lines, line{'-', was[pair.A]})
		} else {
			lines = append(lines, line{'+', is[pair.B]})
		}
	}
	return append(lines, shorten(kept, true, false)...)
}

// shorten keeps the unchanged lines that are near a change above or below.
func shorten(kept []line, above, below bool) []line {
	const context = 2
	head, tail := 0, 0
	if above {
		head = context
	}
	if below {
		tail = context
	}
	skipped := len(kept) - head - tail
	if skipped < 2 {
		return kept
	}
	return append(append(kept[:head:head], line{' ', fmt.Sprintf("… %d unchanged lines", skipped)}), kept[len(kept)-tail:]...)
}
