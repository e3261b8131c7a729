package view_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/understudy/understudy/internal/view"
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
