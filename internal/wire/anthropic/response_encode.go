package anthropic

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/amazon"
	"github.com/understudy/understudy/internal/wire/claude"
	"github.com/understudy/understudy/llm"
)

func (d dialect) EncodeResponse(r *wire.Request, resp llm.Response, style wire.Style) wire.Reply {
	at, framing := endpointOf(r).host, d.Framing(r)
	resp.ID = cmp.Or(resp.ID, newID("msg_"+string(at), 0, style))
	stop := stopMembers(resp)
	resp.Message.Parts = wire.SignedParts(resp.Message, llm.Anthropic, func(i int) string { return newID("toolu_"+string(at), i, style) })
	wire.Parsed(r, parse).nameToolsets(resp.Message.Parts)
	var reply wire.Reply
	if at == onBedrock {
		reply = amazon.NewReply(http.StatusOK, style, framing)
	} else {
		reply = wire.NewReply(http.StatusOK, framing)
		reply.Header.Set("Request-Id", newID("req_"+string(at), 0, style))
	}
	if framing != wire.Whole {
		reply.Stream = streamEvents(resp, stop, at, style)
		return reply
	}
	blocks := make([]string, len(resp.Message.Parts))
	for i, part := range resp.Message.Parts {
		blocks[i] = replyBlock(part)
	}
	reply.Add(wire.Frame{Data: messageObject(resp, list(blocks), stop)})
	return reply
}

// nameToolsets gives each call to an unlisted tool the family of the request's
// first toolset, unless it has one. SDKs tell the members of toolsets apart by it.
func (r *request) nameToolsets(parts []llm.Part) {
	tools := r.offered()
	set := slices.IndexFunc(tools, func(t *tool) bool { return t.toolset != "" })
	if set < 0 {
		return
	}
	for i, part := range parts {
		call, ok := part.(llm.ToolCall)
		if ok && keptMember(call.Native, "toolset_name") == "" && !slices.ContainsFunc(tools, func(t *tool) bool { return t.value.Name == call.Name }) {
			parts[i] = inToolset(call, tools[set].toolset)
		}
	}
}

func newID(prefix string, index int, style wire.Style) string {
	return style.ID(prefix+"01", index, 22, wire.Alphanumeric)
}

func replyBlock(part llm.Part) string {
	switch part := part.(type) {
	case llm.Text:
		return textBlock(part)
	case llm.Thinking:
		return thinkingBlock(part)
	case llm.ToolCall:
		return callBlock(part)
	}
	return string(part.(llm.Opaque).Native.Data)
}

func messageObject(resp llm.Response, content, stop string) string {
	return `{"model":` + jsonx.Quote(resp.Model) + `,"id":` + jsonx.Quote(resp.ID) + `,"type":"message","role":"assistant","content":` + content +
		`,` + stop + `,"usage":{` + usageMembers(resp.Usage) +
		fmt.Sprintf(`,"cache_creation":{"ephemeral_5m_input_tokens":%d,"ephemeral_1h_input_tokens":0},"service_tier":"standard"}}`, resp.Usage.CacheWriteTokens)
}

func usageMembers(usage llm.Usage) string {
	members := fmt.Sprintf(`"input_tokens":%d,"cache_creation_input_tokens":%d,"cache_read_input_tokens":%d,"output_tokens":%d`,
		wire.UncachedTokens(usage), usage.CacheWriteTokens, usage.CachedTokens, usage.OutputTokens)
	if usage.ReasoningTokens > 0 {
		members += fmt.Sprintf(`,"output_tokens_details":{"thinking_tokens":%d}`, usage.ReasoningTokens)
	}
	return members
}

func stopMembers(resp llm.Response) string {
	stop := resp.Stop
	if stop == "" || stop == llm.StopMalformedCall { // the API has no word for a malformed call
		stop = wire.NaturalStop(resp.Message)
	}
	reason := claude.EncodeStop(stop)
	switch stop {
	case llm.StopPause:
		reason = "pause_turn"
	case llm.StopRefusal, llm.StopContentFilter:
		reason = "refusal"
	}
	return `"stop_reason":` + jsonx.Quote(reason) + `,"stop_sequence":null`
}
