package bedrock

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/amazon"
	"github.com/understudy/understudy/internal/wire/claude"
	"github.com/understudy/understudy/llm"
)

func (d dialect) EncodeResponse(r *wire.Request, resp llm.Response, style wire.Style) wire.Reply {
	resp.Stop = cmp.Or(resp.Stop, wire.NaturalStop(resp.Message))
	resp.Message.Parts = wire.SignedParts(resp.Message, llm.BedrockConverse, func(i int) string { return style.ID("tooluse_", i, 22, wire.Alphanumeric) })
	if d.Framing(r) == wire.EventStream {
		return amazon.NewReply(http.StatusOK, style, wire.EventStream, streamEvents(resp, style)...)
	}
	if resp.Stop == llm.StopToolCalls && slices.ContainsFunc(resp.Message.Parts, isMalformed) {
		// A whole reply carries arguments as an object, so it has no place for broken ones.
		resp.Stop, resp.Message.Parts = llm.StopMalformedCall, slices.DeleteFunc(resp.Message.Parts, isMalformed)
	}
	blocks := make([]string, len(resp.Message.Parts))
	for i, part := range resp.Message.Parts {
		blocks[i] = modelBlock(part)
	}
	body := `{"output":{"message":{"role":"assistant","content":[` + strings.Join(blocks, ",") + `]}},` + stopMember(resp.Stop) + `,` + metadataMembers(resp.Usage) + `}`
	return amazon.NewReply(http.StatusOK, style, wire.Whole, wire.Frame{Data: body})
}

func isMalformed(part llm.Part) bool {
	call, ok := part.(llm.ToolCall)
	return ok && !jsonx.IsObject(string(wire.Arguments(string(call.Arguments))))
}

func stopMember(stop llm.StopReason) string {
	reason := claude.EncodeStop(stop)
	switch stop {
	case llm.StopPause: // Converse does not pause
		reason = "end_turn"
	case llm.StopContentFilter, llm.StopRefusal:
		reason = "content_filtered"
	case llm.StopMalformedCall:
		reason = "malformed_tool_use"
	}
	return `"stopReason":` + jsonx.Quote(reason)
}

func metadataMembers(usage llm.Usage) string {
	return fmt.Sprintf(`"usage":{"inputTokens":%d,"outputTokens":%d,"totalTokens":%d,"cacheReadInputTokens":%d,"cacheWriteInputTokens":%d,"serverToolUsage":{}},"metrics":{"latencyMs":1}`,
		wire.UncachedTokens(usage), usage.OutputTokens, usage.Total(), usage.CachedTokens, usage.CacheWriteTokens)
}

type streamEncoder struct {
	style  wire.Style
	frames []wire.Frame
	index  string // the member that names the current block
}

func streamEvents(resp llm.Response, style wire.Style) []wire.Frame {
	s := streamEncoder{style: style}
	s.event("messageStart", `"role":"assistant"`)
	for i, part := range resp.Message.Parts {
		s.index = `"contentBlockIndex":` + strconv.Itoa(i)
		s.fill(part)
		s.event("contentBlockStop", s.index)
	}
	s.event("messageStop", stopMember(resp.Stop))
	s.event("metadata", metadataMembers(resp.Usage))
	return s.frames
}

func (s *streamEncoder) fill(part llm.Part) {
	switch part := part.(type) {
	case llm.Text:
		s.pieces(`{"text":`, part.Text, `}`)
	case llm.Thinking:
		seal := "redactedContent"
		if !part.Redacted {
			seal = "signature"
			s.pieces(`{"reasoningContent":{"text":`, part.Text, `}}`)
		}
		s.delta(`{"reasoningContent":{"` + seal + `":` + jsonx.Quote(part.Signature) + `}}`)
	case llm.ToolCall:
		s.event("contentBlockStart", s.index+`,"start":{"toolUse":{`+callMembers(part)+`}}`)
		if wire.Arguments(string(part.Arguments)) == "{}" { // Claude sends no text for no arguments
			s.delta(`{"toolUse":{"input":""}}`)
			return
		}
		s.pieces(`{"toolUse":{"input":`, string(part.Arguments), `}}`)
	case llm.Opaque:
		s.event("contentBlockStart", s.index+`,"start":`+string(part.Native.Data))
		switch kind, value := variant(gjson.Parse(string(part.Native.Data))); kind {
		case "toolUse":
			s.pieces(`{"toolUse":{"input":`, value.Get("input").Raw, `}}`)
		case "toolResult":
			s.delta(`{"toolResult":` + cmp.Or(value.Get("content").Raw, "[]") + `}`)
		}
	}
}

func (s *streamEncoder) pieces(before, text, after string) {
	for piece := range s.style.Pieces(text) {
		s.delta(before + jsonx.Quote(piece) + after)
	}
}

func (s *streamEncoder) delta(delta string) { s.event("contentBlockDelta", s.index+`,"delta":`+delta) }

// event adds a frame, with the padding that Bedrock puts in each.
func (s *streamEncoder) event(name, members string) {
	s.frames = append(s.frames, wire.Frame{Name: name, Data: `{` + members + `,"p":"abcd"}`})
}
