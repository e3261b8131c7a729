package openaichat

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/openai"
	"github.com/understudy/understudy/llm"
)

type replyReader struct {
	assembler
	sawChoice bool
	sawDelta  bool
}

func (dialect) DecodeResponse(body string, into *wire.Builder) *llm.Error {
	reader := replyReader{assembler: assembler{into: into}}
	if failure := reader.read(gjson.Parse(body)); failure != nil {
		return failure
	}
	return reader.end()
}

func (dialect) DecodeStream(into *wire.Builder) func(wire.Frame) *llm.Error {
	reader := replyReader{assembler: assembler{into: into, streamed: true}}
	return func(frame wire.Frame) *llm.Error {
		if strings.TrimSpace(frame.Data) == done {
			return reader.end()
		}
		chunk, failure := frame.JSON()
		if failure != nil {
			return failure
		}
		return reader.read(chunk)
	}
}

func (r *replyReader) end() *llm.Error {
	if !r.sawChoice {
		return wire.Malformed("the response has no choices")
	}
	r.into.End()
	return nil
}

// read takes a whole body or one chunk.
func (r *replyReader) read(root gjson.Result) *llm.Error {
	var choices gjson.Result
	mayFail := false
	for key, value := range root.ForEach {
		switch key.Str {
		case "id": // some vendors change it from chunk to chunk
			r.into.ID = cmp.Or(r.into.ID, value.Str)
		case "model":
			r.into.Model = cmp.Or(r.into.Model, value.Str)
		case "choices":
			choices = value
		case "usage":
			r.readUsage(value)
		case "x_groq":
			r.readUsage(value.Get("usage"))
		case "error":
			mayFail = true
		}
	}
	var failure *llm.Error
	for _, choice := range list(choices) {
		if choice.IsObject() && choice.Get("index").Int() == 0 {
			failure = r.readChoice(choice)
			break
		}
	}
	if mayFail || !choices.Exists() {
		return cmp.Or(openai.ErrorIn(root), failure)
	}
	return failure
}

func (r *replyReader) readChoice(choice gjson.Result) *llm.Error {
	r.sawChoice = true
	// Perplexity sends both, the message being all deltas so far.
	if delta := choice.Get("delta"); r.streamed && delta.IsObject() {
		r.sawDelta = true
		r.add(membersOf(delta))
	} else if !r.sawDelta {
		r.add(membersOf(choice.Get("message")))
	}
	switch reason := choice.Get("finish_reason").Str; reason {
	case "":
	case "error":
		return cmp.Or(openai.ErrorIn(choice), &llm.Error{Kind: llm.KindServer, Message: `the reply ended with finish_reason "error"`})
	case "insufficient_system_resource":
		return &llm.Error{Kind: llm.KindOverloaded, Code: reason, Message: "the provider ran out of resources during the reply"}
	default:
		r.into.Stop = cmp.Or(stopReasons[reason], llm.StopReason(reason))
	}
	return nil
}

var stopReasons = map[string]llm.StopReason{
	"stop":           llm.StopEnd,
	"eos":            llm.StopEnd,
	"eos_token":      llm.StopEnd,
	"end_turn":       llm.StopEnd,
	"stop_sequence":  llm.StopEnd,
	"tool_calls":     llm.StopToolCalls,
	"function_call":  llm.StopToolCalls,
	"length":         llm.StopTokenLimit,
	"model_length":   llm.StopTokenLimit,
	"max_tokens":     llm.StopTokenLimit,
	"content_filter": llm.StopContentFilter,
	"sensitive":      llm.StopContentFilter,
}

// readUsage replaces the counts: where several chunks have them, the last is the total.
func (r *replyReader) readUsage(value gjson.Result) {
	if !value.IsObject() {
		return
	}
	count := func(paths ...string) int {
		for _, path := range paths {
			if n := value.Get(path).Int(); n > 0 {
				return int(n)
			}
		}
		return 0
	}
	usage := llm.Usage{
		InputTokens:      count("prompt_tokens"),
		OutputTokens:     count("completion_tokens"),
		CachedTokens:     count("prompt_tokens_details.cached_tokens", "prompt_cache_hit_tokens", "num_cached_tokens", "cached_tokens"),
		CacheWriteTokens: count("prompt_tokens_details.cache_write_tokens", "cache_creation_input_tokens"),
		ReasoningTokens:  count("completion_tokens_details.reasoning_tokens", "reasoning_tokens"),
	}
	// xAI counts reasoning beside the completion, which only its total reveals.
	if count("total_tokens") == usage.Total()+usage.ReasoningTokens {
		usage.OutputTokens += usage.ReasoningTokens
	}
	if usage != (llm.Usage{}) {
		r.into.Usage = usage
	}
}
