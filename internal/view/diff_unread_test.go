package view_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/understudy/understudy/internal/view"
	"github.com/understudy/understudy/internal/wire"
)

func sse(events ...string) string { return "data: " + strings.Join(events, "\n\ndata: ") + "\n\n" }

func replied(path, response string) view.Recording {
	request := fmt.Sprintf(`{"model":"small","messages":[%s],"stream":%t}`, user("Hi"), strings.HasPrefix(response, "data:"))
	return recording(exchange("https://llm.test/"+path, request, response))
}

func TestDiffSeesFieldsThatNoDecoderReads(t *testing.T) {
	const chat, gemini = "v1/chat/completions", "v1/models/small:generateContent"
	for _, c := range []struct{ name, path, response string }{
		{"reasoning_text", chat, `{"choices":[{"message":{"content":"Hi","reasoning_text":"otters"},"finish_reason":"stop"}]}`},
		{"thinking", chat, `{"choices":[{"index":0,"message":{"content":"Hi","thinking":"otters"},"finish_reason":"stop"}]}`},
		{"images", chat, `{"choices":[{"message":{"images":[{"image_url":{"url":"otters"}}]},"finish_reason":"stop"}]}`},
		{"note", chat, `{"choices":[{"message":{"content":[{"type":"text","text":"Hi","note":"otters"}]},"finish_reason":"stop"}]}`},
		{"note", "v1/messages", `{"type":"message","stop_reason":"end_turn","content":[{"type":"thinking","thinking":"Hm","note":"otters"}]}`},
		{"note", "v1/messages", sse(`{"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}`,
			`{"type":"content_block_delta","index":0,"delta":{"type":"note_delta","note":"otters"}}`)},
		{"note", "v1/responses", `{"status":"completed","output":[{"type":"reasoning","summary":[],"note":"otters"}]}`},
		{"note", "v1/responses", sse(`{"type":"response.output_item.done","output_index":0,"item":{"type":"reasoning","summary":[],"note":"otters"}}`)},
		{"note", gemini, `{"candidates":[{"finishReason":"STOP","content":{"parts":[{"text":"Hi","note":"otters"}]}}]}`},
		{"displayName", gemini, `{"candidates":[{"finishReason":"STOP","content":{"parts":[{"inlineData":{"data":"AAAA","displayName":"otters"}}]}}]}`},
		{"note", "model/small/converse", `{"stopReason":"end_turn","output":{"message":{"content":[{"reasoningContent":{"reasoningText":{"text":"Hm","note":"otters"}}}]}}}`},
		{"note", "api/chat", `{"done":true,"message":{"content":"Hi","note":"otters"}}`},
	} {
		base := replied(c.path, c.response)
		assert.Equal(t, []string{"1>1 changed: reply details " + c.name}, changes(t, base, edited(t, base, 1, "otters", "voles")), c.response)
	}
}

func TestDiffIgnoresChunksInAnUnreadField(t *testing.T) {
	streamed := func(pieces ...string) view.Recording {
		var events []string
		for _, piece := range pieces {
			events = append(events, fmt.Sprintf(`{"choices":[{"index":0,"delta":{"voice":"calm","extra":null,"reasoning_text":%q}}]}`, piece))
		}
		return replied("v1/chat/completions", sse(append(events, `{"choices":[{"index":0,"delta":{"content":"Hi"},"finish_reason":"stop"}]}`, "[DONE]")...))
	}
	whole := replied("v1/chat/completions", `{"choices":[{"message":{"content":"Hi","voice":"calm","reasoning_text":"otters"},"finish_reason":"stop"}]}`)
	assert.Empty(t, changes(t, streamed("ot", "ters"), streamed("o", "tte", "rs")))
	assert.Empty(t, changes(t, streamed("ot", "ters"), whole))
	assert.Equal(t, []string{"1>1 changed: reply details reasoning_text"}, changes(t, streamed("ot", "ter"), whole))
}

func TestDiffSeesFieldsOutsideTheMessage(t *testing.T) {
	const chat, gemini = "v1/chat/completions", "v1/models/small:generateContent"
	const delta = `{"choices":[{"index":0,"delta":{"content":"Hi"}}]}`
	for _, c := range []struct{ name, path, response string }{
		{"citations", chat, `{"citations":["otters"],"choices":[{"message":{"content":"Hi"},"finish_reason":"stop"}]}`},
		{"note", chat, `{"choices":[{"note":"otters","message":{"content":"Hi"},"finish_reason":"stop"}]}`},
		{"note", chat, sse(delta, delta, `{"choices":[{"index":0,"delta":{"content":"Hi"}}],"note":"otters"}`, delta)},
		{"note", chat, sse(`{"note":null}`, `{"note":""}`, `{"note":"otters"}`, delta)},
		{"note of alternative 2", chat, `{"choices":[{"message":{"content":"Hi"}},{"message":{"content":"Ho","note":"otters"}}]}`},
		{"code", chat, `{"error":{"message":"No.","code":"otters"}}`},
		{"stop_sequence", "v1/messages", `{"type":"message","stop_reason":"stop_sequence","stop_sequence":"otters","content":[]}`},
		{"stop_details", "v1/messages", sse(`{"type":"message_delta","delta":{"stop_reason":"refusal","stop_details":{"category":"otters"}}}`)},
		{"note", "v1/messages", sse(`{"type":"message_start","message":{"content":[],"note":"otters"}}`)},
		{"note", "v1/responses", `{"status":"completed","output":[],"note":"otters"}`},
		{"note", "v1/responses", sse(`{"type":"response.completed","response":{"status":"completed","output":[],"note":"otters"}}`)},
		{"note", "v1/responses", sse(`{"type":"response.completed","response":{"status":"completed","output":[{"type":"reasoning","summary":[],"note":"otters"}]}}`)},
		{"citationMetadata", gemini, `{"candidates":[{"finishReason":"STOP","citationMetadata":{"citations":[{"uri":"otters"}]}}]}`},
		{"imageSearchQueries", gemini, `{"candidates":[{"finishReason":"STOP","groundingMetadata":{"imageSearchQueries":["otters"]}}]}`},
		{"trace", "model/small/converse", `{"stopReason":"end_turn","output":{"message":{"content":[]}},"trace":{"guardrail":{"actionReason":"otters"}}}`},
		{"note", "api/chat", `{"done":true,"message":{"content":"Hi"},"note":"otters"}`},
	} {
		base := replied(c.path, c.response)
		assert.Equal(t, []string{"1>1 changed: reply details " + c.name}, changes(t, base, edited(t, base, 1, "otters", "voles")), c.response)
	}
}

func TestDiffIgnoresAResponsesMetadata(t *testing.T) {
	for path, response := range map[string]string{
		"v1/chat/completions":             `{"id":"otters","model":"otters","system_fingerprint":"otters","x_groq":{"id":"otters"},"choices":[{"logprobs":{"content":"otters"},"message":{"content":"Hi"}}]}`,
		"v1/messages":                     `{"type":"message","container":{"expires_at":"otters"},"content":[]}`,
		"v1/responses":                    `{"status":"completed","output":[],"prompt_cache_key":"otters"}`,
		"v1/models/small:generateContent": `{"responseId":"otters","candidates":[{"groundingMetadata":{"searchEntryPoint":{"renderedContent":"otters"}}}]}`,
		"model/small/converse":            `{"stopReason":"end_turn","output":{"message":{"content":[]}},"metrics":{"latencyMs":"otters"},"trace":{"guardrail":{"invocationMetrics":"otters"}}}`,
		"api/chat":                        `{"done":true,"created_at":"otters","total_duration":"otters"}`,
	} {
		base := replied(path, response)
		assert.Empty(t, changes(t, base, edited(t, base, 1, "otters", "voles")), response)
	}
}

func TestDiffIgnoresHowAStreamRepeatsAField(t *testing.T) {
	streamed := func(lists ...string) view.Recording {
		var events []string
		for _, list := range lists {
			events = append(events, `{"citations":`+list+`,"choices":[{"index":0,"delta":{}}]}`)
		}
		return replied("v1/chat/completions", sse(append(events, `{"choices":[{"index":0,"delta":{"content":"Hi"},"finish_reason":"stop"}]}`, "[DONE]")...))
	}
	whole := replied("v1/chat/completions", `{"citations":["a","b"],"choices":[{"message":{"content":"Hi"},"finish_reason":"stop"}]}`)
	assert.Empty(t, changes(t, whole, streamed(`["a","b"]`, `["a","b"]`, `["a","b"]`)))
	assert.Empty(t, changes(t, whole, streamed(`[]`, `["a"]`, `["a","b"]`)))
	assert.Empty(t, changes(t, whole, streamed(`["a"]`, `["b"]`)))
	for _, other := range []string{`["ab"]`, `["b","a"]`, `["a","b","b"]`} {
		assert.Equal(t, []string{"1>1 changed: reply details citations"}, changes(t, whole, streamed(other)), other)
	}
}

func TestDiffLooksIntoBedrocksChunks(t *testing.T) {
	invoked := func(padding, note string) view.Recording {
		event := `{"type":"message_start","message":{"id":"` + padding + `","content":[],"note":"` + note + `"}}`
		e := exchange("https://llm.test/model/anthropic.small/invoke-with-response-stream", `{"anthropic_version":"bedrock-2023-05-31","messages":[`+user("Hi")+`]}`, "")
		e.Response.Header = http.Header{"Content-Type": {wire.EventStream.ContentType()}}
		e.Response.Pieces = wire.EventStream.Encode([]wire.Frame{
			{Name: "chunk", Data: fmt.Sprintf(`{"bytes":%q,"p":%q}`, base64.StdEncoding.EncodeToString([]byte(event)), padding)},
		}, true)
		return recording(e)
	}
	assert.Empty(t, changes(t, invoked("ab", "otters"), invoked("abcd", "otters")))
	assert.Equal(t, []string{"1>1 changed: reply details note"}, changes(t, invoked("ab", "otters"), invoked("ab", "voles")))
}
