package openai_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire/openai"
	"github.com/understudy/understudy/llm"
)

var refusals = []struct {
	status  int
	body    string
	kind    llm.ErrorKind
	message string
}{
	{400, `{"error":{"message":"no such model","code":"model_not_found"}}`, llm.KindNotFound, "no such model"},
	{401, `{"message":"who?","code":"bad_key"}`, llm.KindAuth, "who?"},
	{402, `{"error":"pay up"}`, llm.KindQuota, "pay up"},
	{400, `{"detail":"not that"}`, llm.KindInvalidRequest, "not that"},
	{422, `{"detail":[{"loc":["body"],"msg":"needs a name"}]}`, llm.KindInvalidRequest, "needs a name"},
	{400, `{"error":"400","details":{"error":{"message":"the cause"}}}`, llm.KindInvalidRequest, "the cause"},
	{400, `[{"error":{"code":400,"message":"in a list"}}]`, llm.KindInvalidRequest, "in a list"},
	{400, `{"object":"error","message":"The maximum context length is 8."}`, llm.KindContextOverflow, "The maximum context length is 8."},
	{500, `{"error":{"code":500,"message":"Context size has been exceeded"}}`, llm.KindContextOverflow, "Context size has been exceeded"},
	{429, `{"error":{"message":"spent","type":"insufficient_quota"}}`, llm.KindQuota, "spent"},
	{429, `{"error":{"message":"quota per minute"}}`, llm.KindRateLimit, "quota per minute"},
	{502, `<html>gateway</html>`, llm.KindServer, "<html>gateway</html>"},
	{503, ``, llm.KindOverloaded, "Service Unavailable"},
}

func TestRefusalsOfCompatibleVendors(t *testing.T) {
	for _, refusal := range refusals {
		e := openai.DecodeError(refusal.status, nil, refusal.body)
		assert.Equal(t, refusal.kind, e.Kind, refusal.body)
		assert.Equal(t, refusal.message, e.Message, refusal.body)
		assert.Equal(t, refusal.status, e.Status, refusal.body)
	}
}

func TestErrorsInsideA200(t *testing.T) {
	for body, want := range map[string]llm.ErrorKind{
		`{"error":{"code":400,"message":"m"}}`:                       llm.KindInvalidRequest,
		`{"error":{"code":"429","message":"m"}}`:                     llm.KindRateLimit,
		`{"error":{"type":"invalid_request_error","message":"m"}}`:   llm.KindInvalidRequest,
		`{"error":{"type":"server_error","message":"Overloaded"}}`:   llm.KindOverloaded,
		`{"type":"error","code":"insufficient_quota","message":"m"}`: llm.KindQuota,
		`{"object":"error","message":"m","type":"BadRequestError"}`:  llm.KindInvalidRequest,
		`{"error":{"code":"context_length_exceeded","message":"m"}}`: llm.KindContextOverflow,
		`{"error":"it broke"}`:                                       llm.KindServer,
	} {
		if e := openai.ErrorIn(gjson.Parse(body)); assert.NotNil(t, e, body) {
			assert.Equal(t, want, e.Kind, body)
		}
	}
	for _, body := range []string{`{}`, `{"error":null}`, `{"error":""}`, `{"error":{}}`, `{"error":false}`, `{"choices":[{"error":"x"}]}`} {
		assert.Nil(t, openai.ErrorIn(gjson.Parse(body)), body)
	}
}

func TestAWaitSurvivesWithAndWithoutHeaders(t *testing.T) {
	limited := llm.Error{Kind: llm.KindRateLimit, RetryAfter: 1500 * time.Millisecond}
	reply := openai.EncodeError(limited)
	assert.Equal(t, "2", reply.Header.Get("Retry-After"))
	assert.Equal(t, limited.RetryAfter, openai.DecodeError(reply.Status, reply.Header, "").RetryAfter)
	assert.Equal(t, limited.RetryAfter, openai.ErrorIn(gjson.Parse(openai.ErrorBody(limited))).RetryAfter)
}

func FuzzDecodeError(f *testing.F) {
	for _, refusal := range refusals {
		f.Add(refusal.body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		e := openai.DecodeError(http.StatusBadRequest, nil, body)
		require.NotEmpty(t, e.Kind)
		require.NotEmpty(t, e.Message)
		require.True(t, jsonx.Valid(openai.ErrorBody(*e)))
	})
}
