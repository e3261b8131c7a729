package anthropic

import (
	"encoding/base64"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/amazon"
	"github.com/understudy/understudy/internal/wire/claude"
	"github.com/understudy/understudy/llm"
)

func (dialect) DecodeResponse(body string, into *wire.Builder) *llm.Error {
	reply := gjson.Parse(body)
	if jsonx.Present(reply.Get("error")) {
		return reportedError(reply)
	}
	if !reply.Get("content").IsArray() && reply.Get("type").Str != "message" {
		return wire.Malformed("the response is not a message: " + display.Quote(body))
	}
	readMessage(reply, into)
	return nil
}

func readMessage(reply gjson.Result, into *wire.Builder) {
	into.ID, into.Model = reply.Get("id").Str, reply.Get("model").Str
	into.Stop = decodeStop(reply.Get("stop_reason").Str)
	readUsage(reply.Get("usage"), &into.Usage)
	for _, content := range reply.Get("content").Array() {
		into.Add(decodePart(content))
	}
}

func decodeStop(reason string) llm.StopReason {
	switch reason {
	case "pause_turn":
		return llm.StopPause
	case "refusal":
		return llm.StopRefusal
	}
	return claude.DecodeStop(reason)
}

// readUsage replaces the counts that usage holds: a stream reports totals, not
// increments, and its last report may leave some out.
func readUsage(usage gjson.Result, into *llm.Usage) {
	uncached := into.InputTokens - into.CachedTokens - into.CacheWriteTokens
	read := func(path string, count *int) {
		if value := usage.Get(path); value.Type == gjson.Number {
			*count = int(value.Int())
		}
	}
	read("input_tokens", &uncached)
	read("cache_read_input_tokens", &into.CachedTokens)
	read("cache_creation_input_tokens", &into.CacheWriteTokens)
	read("output_tokens", &into.OutputTokens)
	read("output_tokens_details.thinking_tokens", &into.ReasoningTokens)
	into.InputTokens = uncached + into.CachedTokens + into.CacheWriteTokens
}

type streamDecoder struct {
	into *wire.Builder
	open map[int64]*openBlock
}

type openBlock struct {
	*wire.Block
	citations []string
	signature strings.Builder
}

func (dialect) DecodeStream(into *wire.Builder) func(wire.Frame) *llm.Error {
	return (&streamDecoder{into, map[int64]*openBlock{}}).read
}

func (s *streamDecoder) read(frame wire.Frame) *llm.Error {
	if frame.Exception {
		return amazon.DecodeException(frame)
	}
	if frame.Name == bedrockChunk {
		data, err := base64.StdEncoding.DecodeString(gjson.Get(frame.Data, "bytes").Str)
		if err != nil {
			return wire.Malformed("a chunk is not base64: " + err.Error())
		}
		frame = wire.Frame{Data: string(data)}
	}
	event, failure := frame.JSON()
	if failure != nil {
		return failure
	}
	kind, index := event.Get("type").Str, event.Get("index").Int()
	switch {
	case kind == "content_block_delta":
		open, ok := s.open[index]
		if !ok {
			return wire.Malformed("a delta belongs to no open block: " + display.Quote(frame.Data))
		}
		open.extend(event.Get("delta"))
	case kind == "message_start":
		readMessage(event.Get("message"), s.into)
	case kind == "content_block_start":
		s.close(index)
		s.open[index] = &openBlock{Block: s.into.Add(decodePart(event.Get("content_block")))}
	case kind == "content_block_stop":
		s.close(index)
	case kind == "message_delta":
		s.closeAll()
		if reason := event.Get("delta.stop_reason").Str; reason != "" {
			s.into.Stop = decodeStop(reason)
		}
		readUsage(event.Get("usage"), &s.into.Usage)
	case kind == "message_stop":
		s.closeAll()
		s.into.End()
	case kind == "error", frame.Name == "error", jsonx.Present(event.Get("error")):
		return reportedError(event)
	}
	return nil
}

func (b *openBlock) extend(delta gjson.Result) {
	switch delta.Get("type").Str {
	case "text_delta":
		b.Append(delta.Get("text").Str)
	case "thinking_delta":
		b.Append(delta.Get("thinking").Str)
	case "signature_delta":
		b.signature.WriteString(delta.Get("signature").Str)
	case "citations_delta":
		if citation := delta.Get("citation"); citation.IsObject() {
			b.citations = append(b.citations, citation.Raw)
		}
	case "input_json_delta":
		piece := delta.Get("partial_json").Str
		if piece != "" && b.Grown() == "" { // the pieces replace the input that the block started with
			wire.Edit(b.Block, func(call *llm.ToolCall) { call.Arguments = "" })
		}
		b.Append(piece)
	case "compaction_delta":
		for _, key := range []string{"content", "encrypted_content"} {
			b.setMember(key, delta.Get(key).Raw)
		}
	}
}

// setMember completes a block that is kept as it came.
func (b *openBlock) setMember(key, value string) {
	wire.Edit(b.Block, func(part *llm.Opaque) {
		if jsonx.Valid(value) {
			part.Native.Data = wire.SetMember(part.Native.Data, key, llm.JSON(value))
		}
	})
}

func (s *streamDecoder) close(index int64) {
	b, ok := s.open[index]
	if !ok {
		return
	}
	delete(s.open, index)
	b.setMember("input", b.Grown())
	wire.Edit(b.Block, func(thinking *llm.Thinking) { thinking.Signature += b.signature.String() })
	if len(b.citations) > 0 {
		wire.Edit(b.Block, func(text *llm.Text) { text.Native = citing(list(b.citations)) })
	}
}

func (s *streamDecoder) closeAll() {
	for index := range s.open {
		s.close(index)
	}
}
