package ollama

import (
	"net/http"
	"time"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

// unparsedCall opens the error with which Ollama answers broken arguments.
const unparsedCall = "error parsing tool call: "

// Made-up durations, since clients divide by them to get a speed.
const (
	loadTime  = time.Millisecond
	tokenTime = time.Millisecond
)

var createdAt = wire.Created.Format(time.RFC3339)

type lastLine struct {
	Model      string     `json:"model"`
	CreatedAt  string     `json:"created_at"`
	Message    outMessage `json:"message"`
	Done       bool       `json:"done"`
	DoneReason string     `json:"done_reason"`

	TotalDuration  int64 `json:"total_duration"`
	LoadDuration   int64 `json:"load_duration"`
	PromptCount    int   `json:"prompt_eval_count"`
	CachedCount    int   `json:"prompt_eval_cached_count,omitzero"`
	PromptDuration int64 `json:"prompt_eval_duration"`
	EvalCount      int   `json:"eval_count"`
	EvalDuration   int64 `json:"eval_duration"`
}

func encodeLastLine(resp llm.Response, message outMessage) string {
	duration := func(tokens int) int64 { return int64(max(tokens, 1)) * tokenTime.Nanoseconds() }
	line := lastLine{
		Model: resp.Model, CreatedAt: createdAt, Message: message, Done: true, DoneReason: doneReason(resp.Stop),
		LoadDuration: loadTime.Nanoseconds(), CachedCount: resp.Usage.CachedTokens,
		PromptCount: resp.Usage.InputTokens, PromptDuration: duration(resp.Usage.InputTokens),
		EvalCount: resp.Usage.OutputTokens, EvalDuration: duration(resp.Usage.OutputTokens),
	}
	line.TotalDuration = line.LoadDuration + line.PromptDuration + line.EvalDuration
	return jsonx.MustMarshal(line)
}

func doneReason(stop llm.StopReason) string {
	switch stop {
	case llm.StopTokenLimit:
		return "length"
	case "", llm.StopEnd, llm.StopToolCalls, llm.StopRefusal, llm.StopContentFilter, llm.StopPause, llm.StopMalformedCall:
		return "stop" // Ollama has no word for the others
	}
	return string(stop)
}

func (d dialect) EncodeResponse(r *wire.Request, resp llm.Response, style wire.Style) wire.Reply {
	message, failure := replyMessage(resp, style)
	if d.Framing(r) == wire.Whole {
		if failure != "" {
			return whole(http.StatusInternalServerError, errorBody(failure))
		}
		return whole(http.StatusOK, encodeLastLine(resp, message))
	}
	reply := wire.NewReply(http.StatusOK, wire.NDJSON)
	reply.Stream = deltas(resp.Model, message, style)
	if failure != "" {
		reply.Add(wire.Frame{Data: errorBody(failure)})
	} else {
		reply.Add(wire.Frame{Data: encodeLastLine(resp, outMessage{Role: llm.RoleAssistant})})
	}
	return reply
}

// replyMessage returns the message, and Ollama's error if a call cannot be parsed.
func replyMessage(resp llm.Response, style wire.Style) (message outMessage, failure string) {
	const idAlphabet = "0123456789abcdefghijklmnopqrstuvwxyz"
	message.Role = llm.RoleAssistant
	for _, part := range resp.Message.Parts {
		switch part := part.(type) {
		case llm.Text:
			message.Content += part.Text
		case llm.Refusal:
			message.Content += part.Text
		case llm.Thinking:
			message.Thinking += part.Text
		case llm.ToolCall:
			if part.ID == "" {
				part.ID = style.ID("call_", len(message.ToolCalls), 8, idAlphabet)
			}
			if arguments := string(wire.Arguments(string(part.Arguments))); jsonx.IsObject(arguments) {
				message.addCall(part)
			} else if resp.Stop != llm.StopTokenLimit { // a call that was cut is left out
				return message, unparsedCall + "raw='" + arguments + "', err=not a JSON object"
			}
		}
	}
	return message, ""
}

func deltas(model string, message outMessage, style wire.Style) (s wire.Stream) {
	head := `{"model":` + jsonx.Quote(model) + `,"created_at":"` + createdAt + `","message":{"role":"assistant","content":`
	const tail = `},"done":false}`
	s.AddRun("", style.Deltas(head+`"","thinking":`, message.Thinking, tail))
	s.AddRun("", style.Deltas(head, message.Content, tail))
	for _, call := range message.ToolCalls {
		s.Add(wire.Frame{Data: head + `"","tool_calls":[` + jsonx.MustMarshal(call) + "]" + tail})
	}
	return s
}
