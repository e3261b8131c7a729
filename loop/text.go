package loop

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// clip cuts text to at most n bytes, between characters, and says what is missing.
func clip(text string, n int) string {
	if len(text) <= n {
		return text
	}
	for n > 0 && !utf8.RuneStart(text[n]) {
		n--
	}
	return fmt.Sprintf("%s… [%d more bytes cut]", text[:n], len(text)-n)
}

// quote makes the model's text fit for an error message.
func quote(text string) string { return strconv.Quote(clip(text, 200)) }
