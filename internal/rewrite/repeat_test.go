package rewrite_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/understudy/understudy/internal/rewrite"
	"github.com/understudy/understudy/internal/traffic"
)

// Events that are spaced differently never fit the pattern of the one before,
// so they show what a full scan of each gives.
func TestRepeatedEventsAreRewrittenLikeAnyOthers(t *testing.T) {
	find := func(t rewrite.Text) []rewrite.Edit {
		return append(rewrite.Occurrences(t.Value, "ab", "new"), rewrite.Occurrences(t.Value, "77", "8")...)
	}
	rewritten := func(pieces []string) string {
		resp := rewrite.Response(traffic.Response{Status: 200, Pieces: pieces, Streamed: true}, find)
		return strings.ReplaceAll(strings.Join(resp.Pieces, ""), "\t", "")
	}
	value := rapid.SampledFrom([]string{`"a"`, `"b"`, `"-"`, `"ab"`, `""`, `"\u0061"`, `"\"a"`, `"\x"`, `7`, `77`, `null`})
	rapid.Check(t, func(t *rapid.T) {
		var alike, spaced []string
		for i := range 12 {
			event := fmt.Sprintf(`"id":%s,"delta":{"text":%s},"index":%d}`+"\n\n",
				value.Draw(t, "id"), value.Draw(t, "text"), rapid.IntRange(0, 5).Draw(t, "index")/5)
			alike, spaced = append(alike, "data: {"+event), append(spaced, "data: {"+strings.Repeat("\t", i)+event)
		}
		assert.Equal(t, rewritten(spaced), rewritten(alike))
	})
}
