package mockprovider

import (
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/llm"
)

// A latestMessage is what triggers look at.
type latestMessage struct {
	llm.Latest
	fromUser bool // it is the user's, with no tool result beside it
}

func latestOf(req llm.Request) latestMessage {
	latest := latestMessage{Latest: req.Latest()}
	for _, message := range slices.Backward(req.Messages) {
		if message.Role != llm.RoleSystem {
			latest.fromUser = message.Role == llm.RoleUser && len(latest.Results) == 0
			break
		}
	}
	return latest
}

func (l latestMessage) String() string {
	if l.fromUser {
		return "the user says " + display.Quote(l.Text)
	}
	if len(l.Results) == 0 {
		return "none, since nothing follows the last assistant message"
	}
	const shown = 5
	var results []string
	for _, answered := range l.Results[:min(len(l.Results), shown)] {
		what := "the result of "
		if answered.Result.IsError {
			what = "an error from "
		}
		results = append(results, what+display.Quote(answered.Call.Name)+": "+display.Line(answered.Result.Content, 200))
	}
	if more := len(l.Results) - shown; more > 0 {
		results = append(results, "and "+display.Count(more, "more result"))
	}
	return strings.Join(results, "; ")
}

// flagErrors settles, by the user's predicate, the results that the dialect left in doubt.
func (m *Mock) flagErrors(req llm.Request) llm.Request {
	if m.config.isError == nil {
		return req
	}
	req.Messages = slices.Clone(req.Messages)
	for i := range req.Messages {
		parts := slices.Clone(req.Messages[i].Parts) // other requests share the original
		for j, part := range parts {
			if result, ok := part.(llm.ToolResult); ok && result.Unflagged {
				result.IsError, result.Unflagged = m.config.isError(result), false
				parts[j] = result
			}
		}
		req.Messages[i].Parts = parts
	}
	return req
}
