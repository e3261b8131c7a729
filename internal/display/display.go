// Package display puts users' text into messages safely and briefly.
package display

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Safe escapes what a terminal would act on. Line breaks and tabs stay.
func Safe(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, unsafeRune) {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		if unsafeRune(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func unsafeRune(r rune) bool {
	return (r < ' ' || r > '~') && r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}

// Line is [Safe] on one line, cut to about most bytes.
func Line(s string, most int) string {
	return strings.ReplaceAll(Safe(Clip(s, most)), "\n", `\n`)
}

// Clip cuts s to about most bytes, between characters, and marks the cut.
func Clip(s string, most int) string {
	if most = max(most, 0); len(s) <= most {
		return s
	}
	for most > 0 && !utf8.RuneStart(s[most]) {
		most--
	}
	return s[:most] + "…"
}

// Quote returns s in quotes, cut to a length that suits a message.
func Quote(s string) string { return strconv.Quote(Clip(s, 200)) }

// Count returns n with its noun, such as "1 call" or "2 calls".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// List joins names with commas, or returns "none".
func List(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	return Line(strings.Join(names, ", "), 600)
}

// Indent puts prefix before every line of s.
func Indent(s, prefix string) string {
	return prefix + strings.ReplaceAll(s, "\n", "\n"+prefix)
}
