package redact_test

import (
	"net/http"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/understudy/understudy/internal/redact"
)

func TestHeaderLikeSharesOnlyWhatIsEqual(t *testing.T) {
	const key = "a-made-up-key-of-some-length"
	sent := http.Header{"Content-Type": {"application/json"}, "Anthropic-Beta": {"for " + key}, "X-Api-Key": {key}}
	stored := http.Header{"Content-Type": {"application/json"}, "Anthropic-Beta": {"for REDACTED"}}
	twice := http.Header{"Anthropic-Beta": {"a", "a"}}
	for name, c := range map[string]struct {
		sent, like, want http.Header
		shared           bool
	}{
		"equal":            {sent, stored, stored, true},
		"nothing like it":  {sent, nil, stored, false},
		"nothing at all":   {nil, nil, http.Header{}, false},
		"one fewer":        {sent, http.Header{"Content-Type": {"application/json"}}, stored, false},
		"one more":         {sent, http.Header{"Content-Type": {"application/json"}, "Anthropic-Beta": {"for REDACTED"}, "Range": {"bytes=1-"}}, stored, false},
		"another value":    {sent, http.Header{"Content-Type": {"text/plain"}, "Anthropic-Beta": {"for REDACTED"}}, stored, false},
		"a second value":   {sent, http.Header{"Content-Type": {"application/json"}, "Anthropic-Beta": {"for REDACTED", "b"}}, stored, false},
		"the secret":       {sent, http.Header{"Content-Type": {"application/json"}, "Anthropic-Beta": {"for " + key}}, stored, false},
		"a repeated value": {twice, http.Header{"Anthropic-Beta": {"a"}, "Range": {"bytes=1-"}}, twice, false},
	} {
		t.Run(name, func(t *testing.T) {
			got := redact.New(redact.Options{}).HeaderLike(c.sent, c.like)
			assert.Equal(t, c.want, got)
			assert.Equal(t, c.shared, reflect.ValueOf(got).Pointer() == reflect.ValueOf(c.like).Pointer())
		})
	}
}
