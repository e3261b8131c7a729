package bedrock

import (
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
	if !reply.Get("output").IsObject() && !reply.Get("stopReason").Exists() {
		return wire.Malformed("the response has no output: " + display.Quote(body))
	}
	for _, content := range reply.Get("output.message.content").Array() {
		into.Add(decodePart(content, true))
	}
	into.Stop, into.Usage = decodeStop(reply.Get("stopReason").Str), decodeUsage(reply.Get("usage"))
	return nil
}

func decodeStop(reason string) llm.StopReason {
	switch reason {
	case "guardrail_intervened", "content_filtered":
		return llm.StopContentFilter
	case "malformed_tool_use", "malformed_model_output":
		return llm.StopMalformedCall
	}
	return claude.DecodeStop(reason)
}

func decodeUsage(usage gjson.Result) llm.Usage {
	count := func(key string) int { return int(usage.Get(key).Int()) }
	read, written := count("cacheReadInputTokens"), count("cacheWriteInputTokens")
	return llm.Usage{InputTokens: count("inputTokens") + read + written, OutputTokens: count("outputTokens"), CachedTokens: read, CacheWriteTokens: written}
}

type streamDecoder struct {
	into *wire.Builder
	open map[int64]*openBlock
}

type openBlock struct {
	*wire.Block
	kind      string
	signature strings.Builder
	items     []string // the content of a server tool's result
}

func (dialect) DecodeStream(into *wire.Builder) func(wire.Frame) *llm.Error {
	return (&streamDecoder{into, map[int64]*openBlock{}}).read
}

func (s *streamDecoder) read(frame wire.Frame) *llm.Error {
	if frame.Exception {
		return amazon.DecodeException(frame)
	}
	event, failure := frame.JSON()
	if failure != nil {
		return failure
	}
	switch index := event.Get("contentBlockIndex").Int(); frame.Name {
	case "contentBlockStart":
		if kind, _ := variant(event.Get("start")); kind != "" {
			s.start(index, kind, decodePart(event.Get("start"), true))
		}
	case "contentBlockDelta":
		return s.extend(index, event.Get("delta"))
	case "contentBlockStop":
		s.close(index)
	case "messageStop":
		for index := range s.open {
			s.close(index)
		}
		s.into.Stop = decodeStop(event.Get("stopReason").Str)
	case "metadata":
		s.into.Usage = decodeUsage(event.Get("usage"))
		if s.into.Stop != "" {
			s.into.End()
		}
	}
	return nil
}

func (s *streamDecoder) start(index int64, kind string, part llm.Part) *openBlock {
	s.close(index)
	s.open[index] = &openBlock{Block: s.into.Add(part), kind: kind}
	return s.open[index]
}

// block returns the open block of that kind. Text and thinking have no start
// event, so their first delta opens one.
func (s *streamDecoder) block(index int64, kind string, empty llm.Part) *openBlock {
	if b, ok := s.open[index]; ok && b.kind == kind {
		return b
	}
	return s.start(index, kind, empty)
}

func (s *streamDecoder) extend(index int64, delta gjson.Result) *llm.Error {
	switch kind, value := variant(delta); kind {
	case "text":
		s.block(index, kind, llm.Text{}).Append(value.Str)
	case "reasoningContent":
		b := s.block(index, kind, llm.Thinking{Native: native("")})
		b.Append(value.Get("text").Str)
		redacted := value.Get("redactedContent").Str
		b.signature.WriteString(value.Get("signature").Str + redacted)
		if redacted != "" {
			wire.Edit(b.Block, func(thinking *llm.Thinking) { thinking.Redacted = true })
		}
	case "toolUse", "toolResult":
		b, ok := s.open[index]
		if !ok || b.kind != kind {
			return wire.Malformed("a delta belongs to no open block: " + display.Quote(delta.Raw))
		}
		b.Append(value.Get("input").Str)
		if value.IsArray() {
			for _, item := range value.Array() {
				b.items = append(b.items, item.Raw)
			}
		}
	}
	return nil
}

func (s *streamDecoder) close(index int64) {
	b, ok := s.open[index]
	if !ok {
		return
	}
	delete(s.open, index)
	wire.Edit(b.Block, func(thinking *llm.Thinking) { thinking.Signature = b.signature.String() })
	wire.Edit(b.Block, func(part *llm.Opaque) {
		_, value := variant(gjson.Parse(string(part.Native.Data)))
		whole := llm.JSON(value.Raw)
		switch b.kind {
		case "toolUse":
			whole = wire.SetMember(whole, "input", wire.ObjectArguments(llm.JSON(b.Grown())))
		case "toolResult":
			whole = wire.SetMember(whole, "content", llm.JSON("["+strings.Join(b.items, ",")+"]"))
		}
		part.Native = native(`{` + jsonx.Quote(b.kind) + `:` + string(whole) + `}`)
	})
}
