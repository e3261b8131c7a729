package display

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Lookalike explains why two texts that read the same to a person fail to fit,
// or returns "" if they differ in more than that. fits is the test that failed,
// such as [strings.Contains].
func Lookalike(text, wanted string, fits func(text, wanted string) bool) string {
	if folded := fold(wanted, -1); folded == "" || fits(text, wanted) || !fits(fold(text, -1), folded) {
		return ""
	}
	var causes []string
	// A cause counts if the texts do not fit with all the others set aside.
	for skip, kind := range lookalikes {
		if !fits(fold(text, skip), fold(wanted, skip)) {
			causes = append(causes, kind.cause(wanted+text))
		}
	}
	return strings.Join(causes, ", and ")
}

var lookalikes = []struct {
	fold  func(string) string
	cause func(both string) string
}{
	{replacing(isOddSpace, ' '), naming(isOddSpace, "a no-break or other special space (%U) stands for a plain one")},
	{replacing(isInvisible, -1), naming(isInvisible, "one has an invisible character (%U)")},
	{norm.NFC.String, func(string) string {
		return "the Unicode normalisation differs: one has a composed letter (NFC) where the other has its parts (NFD)"
	}},
	{strings.ToLower, func(string) string { return "upper and lower case differ" }},
}

// fold removes every kind of difference but the one at skip.
func fold(text string, skip int) string {
	for i, kind := range lookalikes {
		if i != skip {
			text = kind.fold(text)
		}
	}
	return text
}

func isOddSpace(r rune) bool  { return r != ' ' && unicode.Is(unicode.Zs, r) }
func isInvisible(r rune) bool { return unicode.In(r, unicode.Cf, unicode.Variation_Selector) }

func replacing(is func(rune) bool, with rune) func(string) string {
	return func(text string) string {
		return strings.Map(func(r rune) rune {
			if is(r) {
				return with
			}
			return r
		}, text)
	}
}

func naming(is func(rune) bool, format string) func(string) string {
	return func(text string) string {
		for _, r := range text {
			if is(r) {
				return fmt.Sprintf(format, r)
			}
		}
		return ""
	}
}
