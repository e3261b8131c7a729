package dialects_test

import (
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/corpus"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/dialects"
	"github.com/understudy/understudy/llm"
)

func TestContractCases(t *testing.T) {
	cases := corpus.Cases(t)
	require.Len(t, cases, 60)
	for _, c := range cases {
		require.NotNil(t, fresh(c.Dialect), c.ID)
	}
	forEachDialect(t, func(t *testing.T, name llm.Dialect) {
		for _, c := range cases {
			if c.Dialect == name {
				t.Run(strings.TrimPrefix(c.ID, string(name)+"/"), func(t *testing.T) { checkCase(t, c) })
			}
		}
	})
}

func checkCase(t *testing.T, c corpus.Case) {
	arrive := func(body llm.JSON) (wire.Dialect, *wire.Request) {
		r := newRequest(t, c.Method, "http://127.0.0.1"+c.Path, c.Headers.HTTP(), string(body))
		r.Own = true
		d := dialects.New().Detect(r)
		require.NotNil(t, d)
		require.Equal(t, c.Dialect, d.Name())
		return d, r
	}
	id, breach := firstBreach(arrive(c.Good))
	assert.Nil(t, breach, "the good request is refused by %s", id)

	d, r := arrive(c.Bad)
	id, breach = firstBreach(d, r)
	require.NotNil(t, breach, "the bad request is accepted")
	assert.Equal(t, c.ID, id)
	assert.NotEmpty(t, breach.Place)

	reply := d.EncodeError(r, breach.Error)
	assert.Equal(t, c.Status, reply.Status)
	assert.Equal(t, wire.Whole, reply.Framing)
	for name, value := range c.ErrorHeaders {
		assert.Equal(t, value, reply.Header.Get(name), name)
	}
	assertErrorLike(t, "", gjson.Parse(string(c.Error)), gjson.Parse(bodyOf(reply)))
}

// assertErrorLike allows for rewording, and for other positions and request ids.
func assertErrorLike(t *testing.T, key string, want, got gjson.Result) {
	switch {
	case !assert.True(t, got.Exists(), "the error lacks %q", key):
	case want.IsObject():
		for key, inner := range want.Map() {
			assertErrorLike(t, key, inner, got.Get(key))
		}
	case key == "message":
		words := strings.FieldsFunc(want.Str, func(r rune) bool { return !unicode.IsLetter(r) })
		shared := 0
		for _, word := range words {
			if strings.Contains(got.Str, word) {
				shared++
			}
		}
		assert.Greater(t, 2*shared, len(words), "the message %q is little like %q", got.Str, want.Str)
	case key == "request_id" || key == "param":
		assert.Equal(t, want.Type, got.Type, key)
	default:
		assert.Equal(t, want.Value(), got.Value(), key)
	}
}

func TestRulesExplainThemselves(t *testing.T) {
	forEachDialect(t, func(t *testing.T, name llm.Dialect) {
		seen := map[string]bool{}
		for _, rule := range fresh(name).Rules() {
			assert.True(t, strings.HasPrefix(rule.ID, string(name)+"/"), rule.ID)
			assert.False(t, seen[rule.ID], "%s is listed twice", rule.ID)
			assert.NotEmpty(t, rule.Says, rule.ID)
			assert.NotEmpty(t, rule.Fix, rule.ID)
			seen[rule.ID] = true
		}
	})
}
