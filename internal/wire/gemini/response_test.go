package gemini_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

func say(t *testing.T, path string, stop llm.StopReason, parts ...llm.Part) wire.Reply {
	resp := llm.Response{Stop: stop, Message: llm.Message{Role: llm.RoleAssistant, Parts: parts}}
	return dialect.EncodeResponse(post(t, path, history(user(text))), resp, wire.Style{ChunkSize: 2})
}

func TestStopsInEveryFraming(t *testing.T) {
	whole, broken := llm.ToolCall{Name: "look", Arguments: "{}"}, llm.ToolCall{Name: "look", Arguments: `{"a":`}
	for name, c := range map[string]struct {
		parts      []llm.Part
		stop, want llm.StopReason
		text       string
		calls      int
	}{
		"empty":       {nil, llm.StopEnd, llm.StopEnd, "", 0},
		"refusal":     {[]llm.Part{llm.Refusal{Text: "No."}}, llm.StopRefusal, llm.StopContentFilter, "No.", 0},
		"cut call":    {[]llm.Part{whole, broken}, llm.StopTokenLimit, llm.StopTokenLimit, "", 1},
		"broken call": {[]llm.Part{llm.Text{Text: "Wait"}, whole, broken}, llm.StopToolCalls, llm.StopMalformedCall, "Wait", 0},
		"redacted":    {[]llm.Part{llm.Thinking{Text: "secret", Redacted: true}, whole}, "", llm.StopToolCalls, "", 1},
		"own word":    {[]llm.Part{llm.Text{Text: "Hej"}}, "LANGUAGE", "LANGUAGE", "Hej", 0},
	} {
		for _, path := range []string{flash2, sse3, "/v1/models/gemini-2.0-flash:streamGenerateContent?$alt=json;enum-encoding=int"} {
			reply := say(t, path, c.stop, c.parts...)
			got, failure := read(reply.Status, reply.Framing, bodyOf(reply))
			require.Nil(t, failure, name)
			assert.Equal(t, c.want, got.Stop, name)
			assert.Equal(t, c.text, got.Message.Text(), name)
			assert.Len(t, got.Message.ToolCalls(), c.calls, name)
			assert.NotContains(t, bodyOf(reply), "secret")
		}
	}
}

func TestEnumsAreNumbersOnRequest(t *testing.T) {
	body := bodyOf(say(t, flash2+"?%24alt=json%3Benum-encoding%3Dint", llm.StopTokenLimit))
	assert.Equal(t, "2", gjson.Get(body, "candidates.0.finishReason").Raw)
}

func TestIDsAndSignaturesFollowTheModel(t *testing.T) {
	for model, want := range map[string]struct{ ids, signatures int }{
		"gemini-2.0-flash": {0, 0}, "gemini-2.5-pro": {0, 1}, "gemini-3.1-pro-preview": {2, 1}, "gemini-pro-latest": {2, 1},
	} {
		body := bodyOf(say(t, "/v1/models/"+model+":generateContent", "", llm.ToolCall{Name: "a"}, llm.ToolCall{Name: "b"}))
		parts := gjson.Get(body, "candidates.0.content.parts")
		assert.Len(t, parts.Get("#.functionCall.id").Array(), want.ids, model)
		assert.Len(t, parts.Get("#.thoughtSignature").Array(), want.signatures, model)
		assert.False(t, parts.Get("1.thoughtSignature").Exists(), model)
	}
}

func TestStreamedTextKeepsItsClosingSignature(t *testing.T) {
	whole, _ := read(200, wire.Whole, bodyOf(say(t, flash3, "", llm.Text{Text: "Hello"})))
	streamed, _ := read(200, wire.SSECRLF, bodyOf(say(t, sse3, "", llm.Text{Text: "Hello"})))
	assert.Equal(t, whole, streamed)
	require.Len(t, streamed.Message.Parts, 1)
	assert.NotEmpty(t, streamed.Message.Parts[0].(llm.Text).Native.Data)
}

func TestOtherCandidatesAndDroppedCounts(t *testing.T) {
	got, failure := read(200, wire.JSONArray, `[
		{"candidates":[{"content":`+model(text)+`}],"usageMetadata":{"promptTokenCount":9,"candidatesTokenCount":4,"cachedContentTokenCount":5}},
		{"candidates":[{"index":1,"content":`+model(call)+`,"finishReason":2}]},
		{"candidates":[{"finishReason":1}]}, {"usageMetadata":{"thoughtsTokenCount":3}}]`)
	require.Nil(t, failure)
	assert.Equal(t, llm.Response{
		Message: llm.AssistantMessage("Hi"), Stop: llm.StopEnd,
		Usage: llm.Usage{InputTokens: 9, OutputTokens: 7, CachedTokens: 5, ReasoningTokens: 3},
	}, got)
}

func TestErrorsAreClassified(t *testing.T) {
	quota := func(id string) string {
		return `{"error":{"message":"You exceeded your current quota","details":[{"violations":[{"quotaId":"` + id + `"}]},{"retryDelay":"1.5s"}]}}`
	}
	for _, c := range []struct {
		status int
		body   string
		want   llm.ErrorKind
		wait   time.Duration
	}{
		{429, quota("RequestsPerMinute"), llm.KindRateLimit, 1500 * time.Millisecond},
		{429, quota("RequestsPerDay"), llm.KindQuota, 1500 * time.Millisecond},
		{429, `{"error":{"message":"You exceeded your current quota"}}`, llm.KindQuota, 0},
		{400, `[{"error":{"message":"API key not valid."}}]`, llm.KindAuth, 0},
		{502, `<html>`, llm.KindServer, 0},
		{200, `{"error":{"status":"UNAVAILABLE","message":"busy"}}`, llm.KindOverloaded, 0},
		{200, `{"promptFeedback":{"blockReason":4}}`, llm.KindContentFilter, 0},
		{200, `{"usageMetadata":{}}`, llm.KindMalformed, 0},
	} {
		_, failure := read(c.status, wire.Whole, c.body)
		require.NotNil(t, failure, c.body)
		assert.Equal(t, c.want, failure.Kind, c.body)
		assert.Equal(t, c.wait, failure.RetryAfter, c.body)
		assert.NotEmpty(t, failure.Message, c.body)
	}
}

func TestErrorForms(t *testing.T) {
	badKey := llm.Error{Kind: llm.KindAuth}
	assert.Equal(t, 401, dialect.EncodeError(post(t, vertex, ""), badKey).Status)
	reply := dialect.EncodeError(post(t, sse3, ""), badKey)
	assert.Equal(t, 400, reply.Status)
	assert.Equal(t, "text/event-stream", reply.Header.Get("Content-Type"))
	assert.Equal(t, "INVALID_ARGUMENT", gjson.Get(bodyOf(reply), "error.status").Str)

	reply = dialect.EncodeError(post(t, flash2, ""), llm.Error{Kind: llm.KindRateLimit, RetryAfter: 48 * time.Second})
	assert.Empty(t, reply.Header.Get("Retry-After"))
	assert.Equal(t, "48s", gjson.Get(bodyOf(reply), "error.details.0.retryDelay").Str)

	reply = dialect.EncodeError(post(t, flash2, ""), llm.Error{Kind: llm.KindContextOverflow, Message: "too much"})
	_, failure := read(reply.Status, wire.Whole, bodyOf(reply))
	assert.Equal(t, llm.KindContextOverflow, failure.Kind)
	assert.Contains(t, failure.Message, "too much")
}
