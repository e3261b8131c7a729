package ollama

import (
	"cmp"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

func (dialect) DecodeResponse(body string, into *wire.Builder) *llm.Error {
	root := gjson.Parse(body)
	switch failure := readLine(root, into); {
	case failure != nil:
		return failure
	case !root.Get("message").IsObject():
		return wire.Malformed("the response has no message")
	case root.Get("done").Type == gjson.False: // what Ollama sends when its runner stops early
		return &llm.Error{Kind: llm.KindIncomplete, Message: "the response is not marked as done"}
	}
	return nil
}

func (dialect) DecodeStream(into *wire.Builder) func(wire.Frame) *llm.Error {
	return func(frame wire.Frame) *llm.Error {
		line, failure := frame.JSON()
		if failure != nil {
			return failure
		}
		return readLine(line, into)
	}
}

// readLine takes one line of a stream. A whole reply is a last line.
func readLine(line gjson.Result, into *wire.Builder) *llm.Error {
	if message := errorText(line); message != "" {
		return &llm.Error{Kind: kindOf(message), Message: message}
	}
	into.Model = cmp.Or(into.Model, line.Get("model").Str)
	addAssistant(into, line.Get("message"))
	if !line.Get("done").Bool() {
		return nil
	}
	switch reason := line.Get("done_reason").Str; reason {
	case "", "stop":
		into.Stop = llm.StopEnd
	case "length":
		into.Stop = llm.StopTokenLimit
	default:
		into.Stop = llm.StopReason(reason)
	}
	into.Usage = llm.Usage{
		InputTokens:  int(line.Get("prompt_eval_count").Int()),
		OutputTokens: int(line.Get("eval_count").Int()),
		CachedTokens: int(line.Get("prompt_eval_cached_count").Int()),
	}
	into.End()
	return nil
}
