package jsonx_test

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/llm"
)

func TestMarshal(t *testing.T) {
	assert.Equal(t, `{"a":"<é>","b":9007199254740993}`, jsonx.MustMarshal(map[string]any{"b": int64(9007199254740993), "a": "<é>"}))
	_, err := jsonx.Marshal(math.NaN())
	assert.Error(t, err)
}

func TestValidIsAsLenientAsProviders(t *testing.T) {
	assert.True(t, jsonx.IsObject("{\"a\":1,\"a\":\"\xff\"}"))
	assert.False(t, jsonx.IsObject(`[]`))
	assert.False(t, jsonx.IsObject(`{"a":`))
	assert.False(t, jsonx.Valid(strings.Repeat("[", 20_000)+strings.Repeat("]", 20_000)))
}

func FuzzAgreesWithTheStandardLibrary(f *testing.F) {
	for _, seed := range []string{"", `{"a":1}`, "1 2", "\"\xff\x00\u2028", `"\ud800"`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		require.Equal(t, json.Valid([]byte(text)), jsonx.Check(text) == nil)
		var unquoted string
		require.NoError(t, json.Unmarshal([]byte(jsonx.Quote(text)), &unquoted))
		require.Equal(t, string([]rune(text)), unquoted)
	})
}

func TestMarshalWritesRawJSONAsItsOwnMethodDoes(t *testing.T) {
	text, err := jsonx.Marshal([]llm.JSON{"{\n\"a\": 9007199254740993}", `{"a":`, "", `1 2`})
	require.NoError(t, err)
	assert.Equal(t, `[{"a":9007199254740993},"{\"a\":","","1 2"]`, text)
}

func TestEscape(t *testing.T) {
	for _, text := range []string{"", "plain <text>", "a\"b", `\`, "é\n\x7f\xff"} {
		assert.Equal(t, jsonx.Quote(text), `"`+jsonx.Escape(text)+`"`)
	}
}
