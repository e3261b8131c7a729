package display_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/understudy/understudy/internal/display"
)

func TestLookalikeNamesOnlyTheCausesThatMatter(t *testing.T) {
	const (
		space = "a no-break or other special space (U+00A0) stands for a plain one"
		form  = "the Unicode normalisation differs: one has a composed letter (NFC) where the other has its parts (NFD)"
	)
	for _, c := range []struct{ text, wanted, want string }{
		{"Ask Ada\u00a0Lovelace", "Ada Lovelace", space},
		{"Ask Ada Lovelace", "Ada\u00a0Lovelace", space},
		{"Un\u00a0cafe\u0301!", "caf\u00e9", form},
		{"un\u00a0caf\u00e9", "un cafe\u0301", space + ", and " + form},
		{"A\u200bda", "Ada", "one has an invisible character (U+200B)"},
		{"ADA", "Ada", "upper and lower case differ"},
		{"Ada\u00a0King", "Ada Lovelace", ""},
		{"cafe", "caf\u00e9", ""},
		{"Ada", "\u200b", ""},
		{"Ada", "Ada", ""},
	} {
		assert.Equal(t, c.want, display.Lookalike(c.text, c.wanted, strings.Contains), "%+q in %+q", c.wanted, c.text)
	}
}
