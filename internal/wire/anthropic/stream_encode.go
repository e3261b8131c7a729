package anthropic

import (
	"encoding/base64"
	"fmt"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

// bedrockChunk names the frames in which Bedrock wraps events.
const bedrockChunk = "chunk"

type streamEncoder struct {
	wire.Stream
	style wire.Style
	index string // the member that names the current block
}

func streamEvents(resp llm.Response, stop string, at host, style wire.Style) wire.Stream {
	s := streamEncoder{style: style}
	opening := resp
	opening.Usage.OutputTokens, opening.Usage.ReasoningTokens = min(resp.Usage.OutputTokens, 1), 0
	s.event("message_start", `,"message":`+messageObject(opening, "[]", `"stop_reason":null,"stop_sequence":null`))
	for i, part := range resp.Message.Parts {
		s.index = `,"index":` + strconv.Itoa(i)
		s.event("content_block_start", s.index+`,"content_block":`+replyBlock(emptied(part)))
		if i == 0 && at != onBedrock {
			s.event("ping", "")
		}
		s.fill(part)
		s.event("content_block_stop", s.index)
	}
	s.event("message_delta", `,"delta":{`+stop+`},"usage":{`+usageMembers(resp.Usage)+`}`)
	var metrics string
	if at == onBedrock {
		metrics = fmt.Sprintf(`,"amazon-bedrock-invocationMetrics":{"inputTokenCount":%d,"outputTokenCount":%d,"invocationLatency":1,"firstByteLatency":1}`,
			wire.UncachedTokens(resp.Usage), resp.Usage.OutputTokens)
	}
	s.event("message_stop", metrics)
	if at == onBedrock {
		return inBedrockChunks(s.Stream)
	}
	return s.Stream
}

func inBedrockChunks(events wire.Stream) (chunks wire.Stream) {
	for _, event := range events.Frames() {
		chunks.Add(wire.Frame{Name: bedrockChunk, Data: `{"bytes":"` + base64.StdEncoding.EncodeToString([]byte(event.Data)) + `","p":"abcd"}`})
	}
	return chunks
}

// emptied returns a part without what its deltas will carry.
func emptied(part llm.Part) llm.Part {
	switch part := part.(type) {
	case llm.Text:
		return llm.Text{}
	case llm.Thinking:
		if !part.Redacted {
			return llm.Thinking{}
		}
	case llm.ToolCall:
		part.Arguments = "{}"
		return part
	}
	return part
}

func (s *streamEncoder) fill(part llm.Part) {
	switch part := part.(type) {
	case llm.Text:
		for _, citation := range gjson.Get(string(part.Native.For(llm.Anthropic)), "citations").Array() {
			s.delta("citations_delta", "citation", citation.Raw)
		}
		s.pieces("text_delta", "text", part.Text)
	case llm.Thinking:
		if !part.Redacted {
			s.pieces("thinking_delta", "thinking", part.Text)
			s.delta("signature_delta", "signature", jsonx.Quote(part.Signature))
		}
	case llm.ToolCall:
		// Every call opens with an empty piece, and one without arguments has no other.
		s.delta("input_json_delta", "partial_json", `""`)
		if part.Arguments != "{}" {
			s.pieces("input_json_delta", "partial_json", string(part.Arguments))
		}
	}
}

const deltaEvent = "content_block_delta"

func (s *streamEncoder) pieces(kind, key, text string) {
	s.AddRun(deltaEvent, s.style.Deltas(s.deltaUpTo(kind, key), text, `}}`))
}

func (s *streamEncoder) delta(kind, key, value string) {
	s.Add(wire.Frame{Name: deltaEvent, Data: s.deltaUpTo(kind, key) + value + `}}`})
}

// deltaUpTo returns a delta event as far as the value of key.
func (s *streamEncoder) deltaUpTo(kind, key string) string {
	return `{"type":"` + deltaEvent + `"` + s.index + `,"delta":{"type":"` + kind + `","` + key + `":`
}

func (s *streamEncoder) event(name, members string) {
	s.Add(wire.Frame{Name: name, Data: `{"type":"` + name + `"` + members + `}`})
}
