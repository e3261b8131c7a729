package display_test

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/display"
)

func TestSafeEscapesWhatATerminalActsOn(t *testing.T) {
	assert.Equal(t, "é\n\t"+`\x1b[2J\r\u009b\u202e`+"\uFFFD", display.Safe("é\n\t\x1b[2J\r\u009b\u202e\xff"))
}

func TestClipCutsBetweenCharacters(t *testing.T) {
	assert.Equal(t, "日本", display.Clip("日本", 6))
	assert.Equal(t, "日…", display.Clip("日本", 5))
	assert.Equal(t, "…", display.Clip("日本", -1))
}

func TestWording(t *testing.T) {
	assert.Equal(t, "1 call", display.Count(1, "call"))
	assert.Equal(t, "0 calls", display.Count(0, "call"))
	assert.Equal(t, "none", display.List(nil))
	assert.Equal(t, `a, b\nc`, display.List([]string{"a", "b\nc"}))
	assert.Equal(t, "> a\n> b", display.Indent("a\nb", "> "))
	assert.Less(t, len(display.Quote(strings.Repeat("a", 1000))), 220)
}

func TestSuggestOffersOnlyCloseNames(t *testing.T) {
	known := []string{"result", "results_all", "say"}
	assert.Equal(t, `; did you mean "result"?`, display.Suggest("Reslt", known))
	assert.Empty(t, display.Suggest("weather", known))
}

func FuzzLine(f *testing.F) {
	f.Add("a\r\n\x1b]0;title\a日本\xff", 9)
	f.Fuzz(func(t *testing.T, text string, most int) {
		line := display.Line(text, most)
		require.True(t, utf8.ValidString(line))
		require.False(t, strings.ContainsFunc(line, func(r rune) bool { return r != '\t' && unicode.IsControl(r) }), line)
	})
}
