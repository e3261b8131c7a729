package jsonx

import "strings"

// A Span is the place of a string, with its quotes, or of a whole number.
type Span struct{ Start, End int }

// A Template is a text with holes where its JSON has strings or whole numbers.
// Most events of a stream fit one, and need no parsing to find their values.
type Template struct {
	Text  string
	Holes []Span // in order
}

// Fit reports whether text is the template with a valid value of the same type
// in each hole. It appends the places of those values to found.
func (t Template) Fit(text string, found []Span) ([]Span, bool) {
	from, at := 0, 0
	for _, hole := range t.Holes {
		fixed := t.Text[from:hole.Start]
		if !strings.HasPrefix(text[at:], fixed) {
			return found, false
		}
		at += len(fixed)
		old, n := t.Text[hole.Start:hole.End], 0
		if old[0] == '"' && strings.HasPrefix(text[at:], old) {
			n = len(old)
		} else if n = ScalarLength(text[at:]); n == 0 || (text[at] == '"') != (old[0] == '"') {
			return found, false
		}
		found, from, at = append(found, Span{at, at + n}), hole.End, at+n
	}
	return found, text[at:] == t.Text[from:]
}

// ScalarLength returns the length of the valid string or of the digits of a
// number that text starts with, or 0.
func ScalarLength(text string) int {
	if strings.HasPrefix(text, "0") {
		return 1
	}
	if !strings.HasPrefix(text, `"`) {
		return len(text) - len(strings.TrimLeft(text, "0123456789"))
	}
	plain := true
	for i := 1; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"' && (plain || Valid(text[:i+1])):
			return i + 1
		case c == '"' || c < ' ':
			return 0
		case c == '\\':
			plain = false
			i++
		}
	}
	return 0
}
