package openaichat

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/openai"
	"github.com/understudy/understudy/llm"
)

// maxChoices is the largest n that OpenAI takes.
const maxChoices = 128

// A completion is a response in the shape of this dialect, which has one field
// for each kind of part and so cannot keep their order.
type completion struct {
	id, model               string
	thinking, text, refusal string
	calls                   []llm.ToolCall
	finish                  string
	usage                   llm.Usage

	choices        int
	reasoningField string
	legacy         bool // the request declared functions, so a call goes in function_call
	azure          bool
}

func (dialect) EncodeResponse(r *wire.Request, resp llm.Response, style wire.Style) wire.Reply {
	c := newCompletion(r, resp, style)
	var reply wire.Reply
	if streams(r) {
		reply = wire.NewReply(http.StatusOK, wire.SSE)
		reply.Stream = c.stream(style, r.Body.Get("stream_options").Get("include_usage").Bool())
	} else {
		reply = wire.NewReply(http.StatusOK, wire.Whole, wire.Frame{Data: c.body()})
	}
	reply.Header.Set("X-Request-Id", style.ID("req_", 0, 32, wire.Hex))
	return reply
}

func newCompletion(r *wire.Request, resp llm.Response, style wire.Style) *completion {
	c := &completion{
		id:             cmp.Or(resp.ID, style.ID("chatcmpl-", 0, 29, wire.Alphanumeric)),
		model:          resp.Model,
		usage:          resp.Usage,
		choices:        int(min(max(r.Body.Get("n").Int(), 1), maxChoices)),
		reasoningField: reasoningFieldAt(r.URL.Hostname()),
		legacy:         declaresFunctions(r.Body),
		azure:          openai.IsAzure(r),
	}
	for _, part := range resp.Message.Parts {
		switch part := part.(type) {
		case llm.Text:
			c.text += part.Text
		case llm.Thinking:
			c.thinking += part.Text
		case llm.Refusal:
			c.refusal += part.Text
		case llm.ToolCall:
			if part.ID == "" {
				part.ID = style.ID("call_", len(c.calls), 24, wire.Alphanumeric)
			}
			part.Arguments = wire.Arguments(string(part.Arguments))
			c.calls = append(c.calls, wire.Parsed(r, parse).asDeclared(part))
		}
	}
	c.legacy = c.legacy && len(c.calls) == 1
	c.finish = c.finishReason(cmp.Or(resp.Stop, wire.NaturalStop(resp.Message)))
	return c
}

// asDeclared turns a call to a custom tool into its free text.
func (r *request) asDeclared(call llm.ToolCall) llm.ToolCall {
	custom := slices.ContainsFunc(r.tools, func(t *tool) bool { return t.Name == call.Name && !t.isFunction })
	if custom && call.Native.For(llm.OpenAIChat) == "" {
		call.Arguments = llm.JSON(gjson.Get(string(call.Arguments), "input").String())
		call.Native = native(jsonx.MustMarshal(callExtra{Custom: true}))
	}
	return call
}

func reasoningFieldAt(host string) string {
	switch host {
	case "openrouter.ai", "api.groq.com", "api.together.xyz", "api.cerebras.ai", "ai-gateway.vercel.sh", "ollama.com":
		return fieldReasoning
	}
	return fieldReasoningContent
}

func (c *completion) finishReason(stop llm.StopReason) string {
	switch stop {
	case llm.StopEnd, llm.StopPause:
		return "stop"
	case llm.StopTokenLimit:
		return "length"
	case llm.StopRefusal:
		if c.refusal == "" {
			return "content_filter"
		}
		return "stop"
	case llm.StopToolCalls, llm.StopMalformedCall:
		if c.legacy {
			return "function_call"
		}
		return "tool_calls"
	}
	return string(stop)
}

// head opens a body or a chunk, up to the value of choices.
func (c *completion) head(object string) string {
	return `{"id":` + jsonx.Quote(c.id) + `,"object":"` + object + `","created":` + strconv.FormatInt(wire.Created.Unix(), 10) +
		`,"model":` + jsonx.Quote(c.model) + `,"service_tier":"default","system_fingerprint":"fp_0000000000","choices":`
}

const (
	safe          = `{"filtered":false,"severity":"safe"}`
	promptFilters = `"prompt_filter_results":[{"prompt_index":0,"content_filter_results":` +
		`{"hate":` + safe + `,"self_harm":` + safe + `,"sexual":` + safe + `,"violence":` + safe + `}}]`
)

// choiceEnd closes a choice; finish is JSON.
func (c *completion) choiceEnd(finish string) string {
	end := `,"logprobs":null,"finish_reason":` + finish
	if c.azure {
		end += `,"content_filter_results":{}`
	}
	return end + "}"
}

func (c *completion) body() string {
	rest := `,"message":` + c.message() + c.choiceEnd(jsonx.Quote(c.finish))
	choices := make([]string, c.choices)
	for i := range choices {
		choices[i] = `{"index":` + strconv.Itoa(i) + rest
	}
	end := "}"
	if c.azure {
		end = "," + promptFilters + end
	}
	return c.head("chat.completion") + "[" + strings.Join(choices, ",") + `],"usage":` + encodeUsage(c.usage) + end
}

// hasContent reports whether content is a string; beside a call or a refusal,
// no text is null.
func (c *completion) hasContent() bool { return c.text != "" || len(c.calls) == 0 && c.refusal == "" }

func (c *completion) message() string {
	content := "null"
	if c.hasContent() {
		content = jsonx.Quote(c.text)
	}
	message := `{"role":"assistant","content":` + content
	if c.thinking != "" {
		message += `,"` + c.reasoningField + `":` + jsonx.Quote(c.thinking)
	}
	if c.legacy {
		message += `,"function_call":` + jsonx.MustMarshal(encodeCall(c.calls[0]).Function)
	} else if len(c.calls) > 0 {
		calls := make([]outCall, len(c.calls))
		for i, call := range c.calls {
			calls[i] = encodeCall(call)
		}
		message += `,"tool_calls":` + jsonx.MustMarshal(calls)
	}
	return message + `,"refusal":` + openai.QuoteOrNull(c.refusal) + `,"annotations":[]}`
}

func (c *completion) stream(style wire.Style, withUsage bool) (s wire.Stream) {
	if c.azure {
		s.Add(wire.Frame{Data: `{"id":"","object":"","created":0,"model":"","choices":[],` + promptFilters + `}`})
	}
	head := c.head("chat.completion.chunk")
	padding := `,"obfuscation":"` + style.ID("", 0, 8, wire.Alphanumeric) + `"}`
	tail := "]" + padding
	if withUsage {
		tail = `],"usage":null` + padding
	}
	for i := range c.choices {
		before, after := head+`[{"index":`+strconv.Itoa(i)+`,"delta":`, c.choiceEnd("null")+tail
		c.deltas(
			func(delta string) { s.Add(wire.Frame{Data: before + delta + after}) },
			func(open, text, end string) {
				if text != "" {
					s.AddRun("", style.Deltas(before+open, text, end+after))
				}
			},
		)
		s.Add(wire.Frame{Data: before + "{}" + c.choiceEnd(jsonx.Quote(c.finish)) + tail})
	}
	if withUsage {
		s.Add(wire.Frame{Data: head + `[],"usage":` + encodeUsage(c.usage) + padding})
	}
	s.Add(wire.Frame{Data: done})
	return s
}

// deltas passes each whole delta to send, and each text that goes out bit by bit to pieces.
func (c *completion) deltas(send func(delta string), pieces func(open, text, end string)) {
	content := "null"
	if c.hasContent() {
		content = `""`
	}
	send(`{"role":"assistant","content":` + content + `,"refusal":null}`)
	pieces(`{"`+c.reasoningField+`":`, c.thinking, "}")
	pieces(`{"content":`, c.text, "}")
	pieces(`{"refusal":`, c.refusal, "}")
	for i, call := range c.calls {
		kind, field := encodeCall(call).Type, "arguments"
		if kind == "custom" {
			field = "input"
		}
		name := `{"name":` + jsonx.Quote(call.Name) + `,"` + field + `":""}`
		if c.legacy {
			send(`{"function_call":` + name + "}")
			pieces(`{"function_call":{"arguments":`, string(call.Arguments), "}}")
			continue
		}
		open := `{"tool_calls":[{"index":` + strconv.Itoa(i)
		send(open + `,"id":` + jsonx.Quote(call.ID) + `,"type":"` + kind + `","` + kind + `":` + name + "}]}")
		pieces(open+`,"`+kind+`":{"`+field+`":`, string(call.Arguments), "}}]}")
	}
}

func encodeUsage(usage llm.Usage) string {
	written := ""
	if usage.CacheWriteTokens != 0 {
		written = `,"cache_write_tokens":` + strconv.Itoa(usage.CacheWriteTokens)
	}
	return `{"prompt_tokens":` + strconv.Itoa(usage.InputTokens) + `,"completion_tokens":` + strconv.Itoa(usage.OutputTokens) + `,"total_tokens":` + strconv.Itoa(usage.Total()) +
		`,"prompt_tokens_details":{"cached_tokens":` + strconv.Itoa(usage.CachedTokens) + written + `,"audio_tokens":0}` +
		`,"completion_tokens_details":{"reasoning_tokens":` + strconv.Itoa(usage.ReasoningTokens) + `,"audio_tokens":0,"accepted_prediction_tokens":0,"rejected_prediction_tokens":0}}`
}
