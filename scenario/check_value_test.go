package scenario

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/llm"
)

func TestDecode(t *testing.T) {
	for text, want := range map[llm.JSON]any{
		`{"a":[1,true, null,{} ],"b":[],"\u0063":"\u00e9"}`: map[string]any{"a": []any{1.0, true, nil, map[string]any{}}, "b": []any{}, "c": "é"},
		`{"a":{"x":1},"a":{"y":2}}`:                         map[string]any{"a": map[string]any{"y": 2.0}},
		"\"\xff\\ud800\"":                                   "\uFFFD\uFFFD",
		`[-0,-0.0,1e2,4503599627370495,9007199254740992]`:   []any{0.0, 0.0, 100.0, 4503599627370495.0, 9007199254740992.0},
		`[9007199254740993,1e999]`:                          []any{json.Number("9007199254740993"), json.Number("1e999")},
	} {
		got, err := decode(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
	for _, text := range []llm.JSON{``, `{"a":`, `[1,]`, `1 2`, llm.JSON(strings.Repeat("[", 20_000) + strings.Repeat("]", 20_000))} {
		_, err := decode(text)
		assert.Error(t, err)
	}
}

func TestNestedMatchersDoNotCopyALongDescription(t *testing.T) {
	m := Equals(strings.Repeat("long ", 10_000))
	for range 50 {
		m = Partial(llm.Args{"a": OneOf(Not(m), 1)})
	}
	assert.Less(t, len(m.description), 2000)
}
