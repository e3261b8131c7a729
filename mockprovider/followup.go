package mockprovider

import (
	"slices"
	"strings"

	"github.com/understudy/understudy/llm"
)

// followedBy reports whether req goes on from the interrupted reply, rather than
// from a whole one that a retry or a twin conversation got.
func (d *debt) followedBy(req llm.Request) bool {
	if len(req.Messages) <= len(d.request.Messages) {
		return false
	}
	var turn llm.Message
	for _, message := range req.Messages[len(d.request.Messages):] {
		if message.Role != llm.RoleAssistant {
			break
		}
		turn.Parts = append(turn.Parts, message.Parts...)
	}
	sentCall := func(same func(a, b llm.ToolCall) bool) func(llm.ToolCall) bool {
		return func(call llm.ToolCall) bool {
			return slices.ContainsFunc(d.sent.Message.ToolCalls(), func(sent llm.ToolCall) bool { return same(call, sent) })
		}
	}
	switch calls := turn.ToolCalls(); {
	case d.spoiled && slices.ContainsFunc(calls, sentCall(func(a, b llm.ToolCall) bool { return a.ID != "" && a.ID == b.ID })):
	case d.isWhole(turn):
		if d.repeated || !d.isWhole(d.sent.Message) {
			return false
		}
	case d.repeated:
		wasSent := sentCall(func(a, b llm.ToolCall) bool { return a.Name == b.Name })
		if !strings.HasPrefix(d.reply.Message.Text(), turn.Text()) || len(calls) > 0 && !wasSent(calls[len(calls)-1]) {
			return false
		}
	}
	return extends(req, d.request)
}

// isWhole reports whether turn holds all that matters of the owed reply: its
// calls if it has any, since agents often drop the text beside them.
func (d *debt) isWhole(turn llm.Message) bool {
	calls := d.reply.Message.ToolCalls()
	if len(calls) == 0 {
		return strings.TrimSpace(turn.Text()) == strings.TrimSpace(d.reply.Message.Text())
	}
	return slices.EqualFunc(calls, turn.ToolCalls(), sameCall)
}

func sameCall(a, b llm.ToolCall) bool {
	return a.Name == b.Name && a.Arguments.Canonical() == b.Arguments.Canonical()
}

func repeats(req, earlier llm.Request) bool {
	return len(req.Messages) == len(earlier.Messages) && extends(req, earlier)
}

// extends reports whether req is the conversation of earlier, with or without
// more messages.
func extends(req, earlier llm.Request) bool {
	return req.System == earlier.System && len(req.Messages) >= len(earlier.Messages) &&
		slices.EqualFunc(req.Messages[:len(earlier.Messages)], earlier.Messages, sameMessage)
}

// sameMessage ignores what agents move between requests, such as cache markers.
func sameMessage(a, b llm.Message) bool {
	return a.Role == b.Role && a.Text() == b.Text() &&
		slices.EqualFunc(a.ToolCalls(), b.ToolCalls(), func(x, y llm.ToolCall) bool { return x.ID == y.ID && x.Name == y.Name }) &&
		slices.EqualFunc(llm.PartsOf[llm.ToolResult](a), llm.PartsOf[llm.ToolResult](b), func(x, y llm.ToolResult) bool { return x.Content == y.Content })
}
