package openaichat_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

func TestStreamedCallsStayApart(t *testing.T) {
	piece := func(label, name, arguments string) string {
		return fmt.Sprintf(`{"tool_calls":[{%s"function":{"name":%q,"arguments":%q}}]}`, label, name, arguments)
	}
	const first, second = `"index":0,`, `"index":1,`
	for name, pieces := range map[string][]string{
		"interleaved":         {piece(first+`"id":"a",`, "f", `{"n"`), piece(second+`"id":"b",`, "f", `{"n"`), piece(first, "", ":1}"), piece(second, "", ":2}")},
		"both at index 0":     {piece(first+`"id":"a",`, "f", `{"n"`), piece(first, "", ":1}"), piece(first+`"id":"b",`, "f", `{"n"`), piece(first, "", ":2}")},
		"no index":            {piece(`"id":"a",`, "f", `{"n"`), piece("", "", ":1}"), piece(`"id":"b",`, "f", `{"n"`), piece("", "", ":2}")},
		"interleaved by id":   {piece(`"id":"a",`, "f", `{"n"`), piece(`"id":"b",`, "f", `{"n"`), piece(`"id":"a",`, "", ":1}"), piece(`"id":"b",`, "", ":2}")},
		"no ids":              {piece(first, "f", `{"n":1}`), piece(first, "f", `{"n":2}`)},
		"one id for both":     {piece(first+`"id":"a",`, "f", `{"n":1}`), piece(second+`"id":"a",`, "f", `{"n":2}`)},
		"repeated name":       {piece(first, "f", `{"n"`), piece(first, "f", ":1}"), piece(second, "f", `{"n":2}`)},
		"nothing but a brace": {piece(first, "f", `{"n"`), piece(first, "f", ":"), piece(first, "f", "1}"), piece(first, "f", `{"n"`), piece(first, "f", ":2}")},
		"changing ids":        {piece(first+`"id":"a",`, "f", `{"n"`), piece(first+`"id":"x",`, "", ":1}"), piece(second, "f", `{"n":2}`)},
	} {
		resp := mustRead(t, deltas(pieces...))
		var got []string
		for _, call := range resp.Message.ToolCalls() {
			got = append(got, call.Name+string(call.Arguments))
		}
		assert.Equal(t, []string{`f{"n":1}`, `f{"n":2}`}, got, name)
		assert.Equal(t, llm.StopToolCalls, resp.Stop, name)
	}
}

func TestVendorsRepliesRead(t *testing.T) {
	text := []llm.Part{llm.Text{Text: "Hi"}}
	bare := []llm.Part{llm.ToolCall{Name: "f", Arguments: "{}"}}
	for name, c := range map[string]struct {
		body string
		want []llm.Part
	}{
		"every field, empty":     {completion(`{"content":"Hi","refusal":"","audio":{"id":""},"function_call":{"name":"","arguments":""},"tool_calls":null}`), text},
		"content in parts":       {completion(`{"content":[{"type":"text","text":"H"},{"type":"text","text":"i"}]}`), text},
		"a message beside delta": {events(`{"choices":[{"delta":{"content":"H"},"message":{"content":"H"}}]}`, `{"choices":[{"delta":{"content":"i"},"message":{"content":"Hi"},"finish_reason":"stop"}]}`), text},
		"other choices":          {events(`{"choices":[{"index":1,"delta":{"content":"No"}}]}`) + deltas(`{"content":"Hi"}`), text},
		"a null error":           {events(`{"error":null,"choices":[]}`) + deltas(`{"content":"Hi"}`), text},
		"no arguments":           {deltas(`{"tool_calls":[{"index":0,"function":{"name":"f"}}]}`), bare},
		"arguments as an object": {completion(`{"tool_calls":[{"function":{"name":"f","arguments":{}}}]}`), bare},
		"function_call":          {deltas(`{"function_call":{"name":"f","arguments":"{"}}`, `{"function_call":{"arguments":"}"}}`), bare},
	} {
		assert.Equal(t, c.want, mustRead(t, c.body).Message.Parts, name)
	}
}

func TestUsageIncludesReasoning(t *testing.T) {
	want := llm.Usage{InputTokens: 10, OutputTokens: 7, CachedTokens: 4, ReasoningTokens: 5}
	for _, chunk := range []string{
		`{"usage":{"prompt_tokens":10,"completion_tokens":7,"total_tokens":17,"prompt_tokens_details":{"cached_tokens":4},"completion_tokens_details":{"reasoning_tokens":5}}}`,
		`{"usage":{"prompt_tokens":10,"completion_tokens":2,"total_tokens":17,"prompt_cache_hit_tokens":4,"reasoning_tokens":5}}`,
		`{"x_groq":{"usage":{"prompt_tokens":10,"completion_tokens":7,"num_cached_tokens":4,"reasoning_tokens":5}}}`,
	} {
		body := events(`{"usage":{"prompt_tokens":10,"completion_tokens":1}}`, chunk, `{"usage":null}`) + deltas(`{}`)
		assert.Equal(t, want, mustRead(t, body).Usage, chunk)
	}
}

func TestFailuresInsideA200(t *testing.T) {
	for body, want := range map[string]llm.ErrorKind{
		events("[DONE]"): llm.KindMalformed,
		`{"choices":[]}`: llm.KindMalformed,
		events("oops"):   llm.KindMalformed,
		`{"error":{"code":429,"message":"Slow down"}}`:                                      llm.KindRateLimit,
		events(`{"choices":[{"delta":{"content":"H"}}]}`):                                   llm.KindIncomplete,
		events(`{"choices":[{"delta":{},"finish_reason":"error"}]}`):                        llm.KindServer,
		events(`{"choices":[{"finish_reason":"error","error":{"code":400}}]}`):              llm.KindInvalidRequest,
		events(`{"choices":[{"delta":{},"finish_reason":"insufficient_system_resource"}]}`): llm.KindOverloaded,
	} {
		_, failure := read(body)
		require.NotNil(t, failure, body)
		assert.Equal(t, want, failure.Kind, body)
	}
}

func answer(t *testing.T, address, request string, stop llm.StopReason, parts ...llm.Part) wire.Reply {
	resp := llm.Response{Model: "gpt-4o", Stop: stop, Message: llm.Message{Parts: parts}, Usage: llm.Usage{InputTokens: 3, OutputTokens: 2}}
	return chat.EncodeResponse(post(t, address, request), resp, wire.Style{ChunkSize: 2})
}

func TestEveryStopHasItsFinishReason(t *testing.T) {
	call := llm.ToolCall{ID: "a", Name: "f", Arguments: `{"n":`}
	refusal := llm.Refusal{Text: "I can't.", Native: llm.Native{Dialect: llm.OpenAIChat}}
	for _, c := range []struct {
		parts      []llm.Part
		stop, want llm.StopReason
	}{
		{nil, llm.StopEnd, llm.StopEnd},
		{nil, llm.StopPause, llm.StopEnd},
		{nil, llm.StopContentFilter, llm.StopContentFilter},
		{nil, llm.StopRefusal, llm.StopContentFilter},
		{nil, "recitation", "recitation"},
		{[]llm.Part{refusal}, llm.StopRefusal, llm.StopRefusal},
		{[]llm.Part{call}, llm.StopMalformedCall, llm.StopToolCalls},
		{[]llm.Part{call}, llm.StopTokenLimit, llm.StopTokenLimit},
	} {
		for _, request := range []string{`{}`, `{"stream":true}`} {
			reply := answer(t, atOpenAI, request, c.stop, c.parts...)
			got := mustRead(t, reply.Body().String())
			assert.Equal(t, c.want, got.Stop, request)
			assert.Equal(t, c.parts, got.Message.Parts, request)
		}
	}
}

func TestTheRequestShapesTheReply(t *testing.T) {
	hi, call := llm.Text{Text: "Hi"}, llm.ToolCall{Name: "f"}
	field := func(reply wire.Reply, frame int, path string) string {
		return gjson.Get(reply.Frames()[frame].Data, path).Raw
	}

	plain := answer(t, atOpenAI, `{"stream":true}`, llm.StopEnd, hi)
	require.Len(t, plain.Frames(), 4)
	assert.Empty(t, field(plain, 2, "usage"))

	counted := answer(t, atOpenAI, `{"stream":true,"stream_options":{"include_usage":true}}`, llm.StopEnd, hi)
	assert.Equal(t, "null", field(counted, 2, "usage"))
	assert.Equal(t, `[[],5]`, field(counted, 3, "[choices,usage.total_tokens]"))

	azure := answer(t, atAzure, `{"stream":true}`, llm.StopEnd, hi)
	assert.Equal(t, `[[],1]`, field(azure, 0, "[choices,prompt_filter_results.#]"))

	assert.Equal(t, `[0,1,2]`, field(answer(t, atOpenAI, `{"n":3}`, llm.StopEnd, hi), 0, "choices.#.index"))
	assert.Equal(t, `128`, field(answer(t, atOpenAI, `{"n":1000000}`, llm.StopEnd, hi), 0, "choices.#"))

	legacy := answer(t, atOpenAI, `{"functions":[{"name":"f"}]}`, llm.StopToolCalls, call)
	assert.Equal(t, `[null,{"name":"f","arguments":"{}"},"function_call"]`, field(legacy, 0, "choices.0.[message.content,message.function_call,finish_reason]"))

	thought := llm.Thinking{Text: "Hm"}
	assert.Equal(t, `"Hm"`, field(answer(t, "https://openrouter.ai/api/v1/chat/completions", `{}`, llm.StopEnd, thought), 0, "choices.0.message.reasoning"))
	assert.Equal(t, `"Hm"`, field(answer(t, atOther, `{}`, llm.StopEnd, thought), 0, "choices.0.message.reasoning_content"))
}

// Whatever was read must be fit to send back.
func FuzzReplyGoesBack(f *testing.F) {
	f.Add(deltas(`{"reasoning_details":[{"type":"reasoning.text","text":"a","index":0}]}`, `{"tool_calls":[{"index":0,"id":"a","extra_content":{},"function":{"name":"f"}}]}`))
	f.Add(completion(`{"content":[7,{"type":"thinking","thinking":[]},{"type":"image_url"}],"audio":{"id":"a"},"tool_calls":[{"custom":{}}]}`))
	f.Fuzz(func(t *testing.T, body string) {
		resp, _ := read(body)
		out := encode(t, "openai", llm.Request{Model: "m", Messages: []llm.Message{resp.Message}}, false)
		r := post(t, atOpenAI, out.Body)
		broken(r)
		assert.Len(t, llm.PartsOf[llm.ToolCall](chat.DecodeRequest(r).Messages...), len(resp.Message.ToolCalls()))
	})
}
