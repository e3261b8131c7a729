package yamldoc_test

import (
	"encoding/json"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/yamldoc"
)

func FuzzWrittenTextReadsBack(f *testing.F) {
	for _, text := range []string{"", "plain", "007", "1e999", "-.5", "Null", "<<", "a\n\n b\n", "a #1", "#1\n#2", "a \nb", "\x00\u2028", "? a", "😀"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		quoted := jsonx.Quote(text)
		node, err := yamldoc.ParseJSON([]byte(`[{`+quoted+`:[`+quoted+`]},`+quoted+`]`), 10)
		require.NoError(t, err)
		written, err := yamldoc.Marshal(node)
		require.NoError(t, err)
		root, err := yamldoc.Open("a.yaml", written, 10)
		require.NoError(t, err, "%s", written)
		var got any
		require.NoError(t, json.Unmarshal([]byte(root.JSON()), &got))
		require.NoError(t, root.Err())
		require.Equal(t, []any{map[string]any{text: []any{text}}, text}, got, "%s", written)
	})
}
