package llm

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// String returns the [Transcript.Outline] as text.
func (t Transcript) String() string { return t.Outline().String() }

// String returns the entries, each ending in a line break.
func (o Outline) String() string {
	if len(o) == 0 {
		return "(no steps)\n"
	}
	var text strings.Builder
	for _, entry := range o {
		text.WriteString(entry.String())
		text.WriteByte('\n')
	}
	return text.String()
}

// String returns the entry as an outline prints it. Control characters are
// escaped and further lines indented, so no text can pass for another entry.
func (e Entry) String() string {
	if e.Kind == EntryStep {
		if e.Text == "" {
			return fmt.Sprintf("step %d", e.Step)
		}
		return fmt.Sprintf("step %d (%s)", e.Step, escape(e.Text))
	}
	label := string(e.Kind)
	if e.Tool != "" {
		label += " " + escape(e.Tool)
	}
	lines := strings.Split(e.Text, "\n")
	for i, line := range lines {
		if line != "" && i == 0 {
			lines[i] = " " + escape(line)
		} else if line != "" {
			lines[i] = "      " + escape(line)
		}
	}
	return "  " + label + ":" + strings.Join(lines, "\n")
}

func escape(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, needsEscape) {
		return s
	}
	var text strings.Builder
	for _, r := range s {
		if needsEscape(r) {
			text.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			text.WriteRune(r)
		}
	}
	return text.String()
}

func needsEscape(r rune) bool {
	return (r < ' ' || r > '~') && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}
