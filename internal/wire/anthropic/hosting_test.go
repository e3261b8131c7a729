package anthropic_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/wiretest"
	"github.com/understudy/understudy/llm"
)

const (
	vertexModels = "/v1/projects/p/locations/l/publishers/anthropic/models/"
	bedrockModel = "/model/us.anthropic.claude-x%3A0/"
	hostedBody   = `{"anthropic_version":"x","max_tokens":9,"messages":[{"role":"user","content":"Hi"}]}`
)

func TestHostedCalls(t *testing.T) {
	for _, c := range []struct {
		path, model, callID string
		framing             wire.Framing
	}{
		{vertexModels + "claude-x@1:rawPredict", "claude-x@1", "toolu_vrtx_", wire.Whole},
		{vertexModels + "claude-x@1:streamRawPredict", "claude-x@1", "toolu_vrtx_", wire.SSE},
		{bedrockModel + "invoke", "us.anthropic.claude-x:0", "toolu_bdrk_", wire.Whole},
		{"/model/arn:aws:bedrock:r:1:profile%2Fp/invoke-with-response-stream", "arn:aws:bedrock:r:1:profile/p", "toolu_bdrk_", wire.EventStream},
	} {
		r := wiretest.Post(t, c.path, hostedBody)
		require.True(t, messagesAPI.Routes(r), c.path)
		assert.Empty(t, wiretest.Verdict(messagesAPI, r))
		assert.Equal(t, c.model, messagesAPI.DecodeRequest(r).Model)

		reply := messagesAPI.EncodeResponse(r, saying(llm.Text{Text: "Żółć"}, llm.ToolCall{Name: "f", Arguments: `{"a":1}`}), wire.Style{ChunkSize: 1})
		assert.Equal(t, c.framing, reply.Framing)
		got, failure := wiretest.Read(messagesAPI, reply)
		require.Nil(t, failure)
		assert.Equal(t, "Żółć", got.Message.Text())
		assert.Regexp(t, "^"+c.callID+`\w{24}$`, got.Message.ToolCalls()[0].ID)
	}
}

func TestBedrockReportsErrorsInItsOwnShape(t *testing.T) {
	r := wiretest.Post(t, bedrockModel+"invoke-with-response-stream", hostedBody)
	refusal := messagesAPI.EncodeError(r, llm.Error{Kind: llm.KindQuota, Message: "Spent."})
	assert.Equal(t, "ServiceQuotaExceededException", refusal.Header.Get("X-Amzn-Errortype"))
	assert.JSONEq(t, `{"message":"Spent."}`, refusal.Frames()[0].Data)
	_, failure := wiretest.Read(messagesAPI, refusal)
	assert.Equal(t, llm.KindQuota, failure.Kind)

	stream := messagesAPI.EncodeResponse(r, saying(llm.Text{Text: "Hi"}), wire.Style{})
	assert.Equal(t, "chunk", stream.Frames()[0].Name)
	stream.Stream = wire.StreamOf(append(stream.Frames()[:3], messagesAPI.EncodeStreamError(r, llm.Error{Kind: llm.KindRateLimit}, nil)...)...)
	assert.Equal(t, "throttlingException", stream.Frames()[3].Name)
	got, failure := wiretest.Read(messagesAPI, stream)
	assert.Equal(t, llm.KindRateLimit, failure.Kind)
	assert.Equal(t, "Hi", got.Message.Text())
}

func TestOtherCallsAreNotClaimed(t *testing.T) {
	for path, text := range map[string]string{
		"/v1/threads/t/messages":               `{"role":"user","content":"Hi"}`,
		"/channels/1/messages":                 `{"messages":[{"text":"Hi"}]}`,
		"/model/amazon.nova-pro-v1%3A0/invoke": `{"messages":[{"role":"user","content":[{"text":"Hi"}]}]}`,
		"/model/anthropic.claude-v2/invoke":    `{"anthropic_version":"x","prompt":"Hi"}`,
		"/gateway":                             `{"model":"claude-x","max_tokens":9,"messages":[{"role":"system","content":"Hi"}]}`,
	} {
		r := wiretest.Post(t, path, text)
		assert.False(t, messagesAPI.Routes(r) || messagesAPI.Recognises(r), path)
	}
	assert.True(t, messagesAPI.Recognises(wiretest.Post(t, "/gateway", body(`"system":"Be kind."`))))
}

func TestTokenCount(t *testing.T) {
	for _, path := range []string{"/proxy/v1/messages/count_tokens?beta=true", vertexModels + "count-tokens:rawPredict"} {
		r := wiretest.Post(t, path, `{"model":"m","messages":[{"role":"user","content":"twelve bytes"}]}`)
		assert.False(t, messagesAPI.Routes(r))
		reply, ok := messagesAPI.Side(r)
		require.True(t, ok)
		assert.JSONEq(t, `{"input_tokens":3}`, reply.Frames()[0].Data)

		reply, _ = messagesAPI.Side(wiretest.Post(t, path, `{}`))
		assert.Equal(t, 400, reply.Status)
	}
}

func TestModelList(t *testing.T) {
	get := func(path string) gjson.Result {
		reply, ok := messagesAPI.Side(wiretest.Get(t, "https://api.anthropic.com"+path))
		require.True(t, ok, path)
		return gjson.Parse(reply.Frames()[0].Data)
	}
	all, first := get("/v1/models").Get("data").Array(), get("/v1/models?limit=2")
	rest := get("/v1/models?after_id=" + first.Get("last_id").Str)
	assert.True(t, first.Get("has_more").Bool())
	assert.False(t, rest.Get("has_more").Bool())
	assert.Len(t, rest.Get("data").Array(), len(all)-2)
	assert.Equal(t, first.Get("last_id").Str, get("/v1/models?limit=1&before_id="+rest.Get("first_id").Str).Get("first_id").Str)
	assert.Equal(t, "claude-new", get("/v1/models/claude-new").Get("id").Str)

	_, ok := messagesAPI.Side(wiretest.Get(t, "/v1/models"))
	assert.False(t, ok, "an unmarked request is OpenAI's")
}
