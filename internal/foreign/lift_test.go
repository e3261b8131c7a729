package foreign

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"

	"github.com/understudy/understudy/internal/yamldoc"
)

// padded makes each ~ long enough for its line to be lifted.
func padded(text string) []byte {
	return []byte(strings.ReplaceAll(text, "~", strings.Repeat("many words ", 40)))
}

var (
	liftable = []string{
		`body: '{"a":"it''s ~ é \n # not: a comment"}'`,
		"body: |+\n  data: {\"a\":\"it''s ~\"}\n\n  data: {\"b\":\"~\"} \n\nnext: 1",
		`body: "{\"a\":\"~ \U0001F600 \u00e9 \\n \t '\"}\n"`,
		"body: 'folded\r\n  {\"a\":\"~\"}\r\n  again'\r\nlist:\r\n- '[{\"b\":\"~\"}]'",
	}
	doubtful = []string{
		`{"interactions":["~"]}`,
		`body: plain {"a":"~"} text`,
		"body: >\n  {\"a\":\"~\"}\n  folded",
		`body: '{"a":"it's ~"}'`,
		`list: ['{"a":"~', '}']`,
		`body: "{\"a\":\"~ \xE9\"}"`,
		`body: "{\"a\":\"~ \012\"}"`,
		`body: "{\"a\":\"~ \_\"}"`,
		"body: '{\"a\":\"~ \x01\"}'",
		"body: '{\"a\":\"~ \xff\"}'",
		"body: '{\"a\":\"~ \u0085 \u2028\"}'",
		`a: 1 # {"a":"~"}`,
		`'{"a":"~~~"}': 1`,
		"a: &x '{\"a\":\"~\"}'\nb: *x",
		"a: \"\\uE0000\\uE000\"\n# {\"a\":\"~\"}",
		"a: '\uE0000\uE000'\n# {\"a\":\"~\"}",
		`body: '{"a":"~"}`,
	}
)

func lifted(data []byte) bool {
	l, ok := lift(data)
	if !ok {
		return false
	}
	root, err := yamldoc.ParseYAML(l.rest, maxDepth)
	return err == nil && l.restore(root)
}

func TestOnlyWhatIsCertainIsLifted(t *testing.T) {
	for _, text := range liftable {
		assert.True(t, lifted(padded(text)), text)
	}
	for _, text := range doubtful {
		assert.False(t, lifted(padded(text)), text)
	}
}

func FuzzLiftingChangesNothing(f *testing.F) {
	for _, text := range append(liftable, doubtful...) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want, wantErr := yamldoc.ParseYAML(padded(text), maxDepth)
		got, err := parseYAML(padded(text))
		require.Equal(t, fmt.Sprint(wantErr), fmt.Sprint(err))
		if err == nil && want != nil {
			requireSameTree(t, want, got)
		}
	})
}

func requireSameTree(t *testing.T, want, got *yaml.Node) {
	require.Equal(t, want.Value, got.Value)
	require.Equal(t, want.ShortTag(), got.ShortTag())
	require.Equal(t, want.Line, got.Line)
	require.Len(t, got.Content, len(want.Content))
	for i := range want.Content {
		requireSameTree(t, want.Content[i], got.Content[i])
	}
}
