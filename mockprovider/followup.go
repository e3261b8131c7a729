package mockprovider

import (
	"regexp"
	"slices"
	"strings"

	"github.com/understudy/understudy/llm"
)

// followUp reports whether req follows up on the interrupted reply, and returns
// what it adds to the request that was interrupted.
func (d *debt) followUp(req llm.Request) (added []llm.Message, ok bool) {
	if d.followedBy(req) {
		return req.Messages[len(d.request.Messages):], true
	}
	if !d.abandoned() {
		return nil, false
	}
	// Agents also change their system prompt, slide a window or shorten results.
	if added = fromLastReply(req); len(added) > 0 && d.wasSent(added[0]) {
		return added, true
	}
	if nudge, ok := d.nudgeInLastMessage(req); ok {
		return []llm.Message{nudge}, true
	}
	results := req.Latest().Results
	return nil, d.overflowed && len(results) > 0 && slices.EqualFunc(results, d.request.Latest().Results, func(a, b llm.Answered) bool {
		return a.Call.ID == b.Call.ID && cameBackAs(b.Call, a.Call)
	})
}

// fromLastReply returns the last assistant message and all after it, or nil.
func fromLastReply(req llm.Request) []llm.Message {
	for i, message := range slices.Backward(req.Messages) {
		if message.Role == llm.RoleAssistant {
			return req.Messages[i:]
		}
	}
	return nil
}

// wasSent reports whether turn can only be what the fault let through.
func (d *debt) wasSent(turn llm.Message) bool {
	if before := fromLastReply(d.request); len(before) > 0 && sameMessage(before[0], turn) {
		return false
	}
	if calls := turn.ToolCalls(); len(calls) > 0 {
		return d.spoiled && d.sentAny(calls, sameID)
	}
	text := strings.TrimSpace(turn.Text())
	return text != "" && text == strings.TrimSpace(d.sent.Message.Text())
}

func (d *debt) sentAny(calls []llm.ToolCall, same func(a, b llm.ToolCall) bool) bool {
	return slices.ContainsFunc(calls, func(call llm.ToolCall) bool {
		return slices.ContainsFunc(d.sent.Message.ToolCalls(), func(sent llm.ToolCall) bool { return same(call, sent) })
	})
}

// nudgeInLastMessage returns the parts that req adds to the last message of the
// interrupted request, as it must where roles have to alternate.
func (d *debt) nudgeInLastMessage(req llm.Request) (llm.Message, bool) {
	last := len(d.request.Messages) - 1
	if last < 0 || len(req.Messages) != last+1 {
		return llm.Message{}, false
	}
	grown, had := req.Messages[last], len(d.request.Messages[last].Parts)
	if len(grown.Parts) <= had {
		return llm.Message{}, false
	}
	nudge := llm.Message{Role: llm.RoleUser, Parts: grown.Parts[had:]}
	req.Messages = append(req.Messages[:last:last], llm.Message{Role: d.request.Messages[last].Role, Parts: grown.Parts[:had]})
	return nudge, grown.Role != llm.RoleAssistant && extends(req, d.request)
}

// quotedIn reports whether the user's messages quote the end of the text that
// was sent, as in "Your reply ended with [...]. Go on from there."
func (d *debt) quotedIn(added []llm.Message) bool {
	const enough = 16 // characters that no nudge holds by chance
	sent := []rune(strings.TrimSpace(d.sent.Message.Text()))
	if len(sent) == 0 || len(added) == 0 {
		return false
	}
	pattern := regexp.QuoteMeta(string(sent[max(0, len(sent)-enough):]))
	if len(sent) < enough {
		pattern = `(^|\PL)` + pattern + `($|\PL)`
	}
	quote := regexp.MustCompile(pattern)
	return quote.MatchString(llm.Request{Messages: added}.Latest().Text) && !quote.MatchString(d.request.Latest().Text)
}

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
	switch calls := turn.ToolCalls(); {
	case d.spoiled && d.sentAny(calls, sameID):
	case d.isWhole(turn):
		if d.repeated || !d.isWhole(d.sent.Message) {
			return false
		}
	case d.repeated:
		sameName := func(a, b llm.ToolCall) bool { return a.Name == b.Name }
		if !strings.HasPrefix(d.reply.Message.Text(), turn.Text()) || len(calls) > 0 && !d.sentAny(calls[len(calls)-1:], sameName) {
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
	return slices.EqualFunc(calls, turn.ToolCalls(), cameBackAs)
}

func sameID(a, b llm.ToolCall) bool { return a.ID != "" && a.ID == b.ID }

// cameBackAs reports whether returned is the whole of call, as an agent keeps it
// in its history. Some fill in defaults, and LangChain unwraps a lone string.
func cameBackAs(call, returned llm.ToolCall) bool {
	if call.Name != returned.Name {
		return false
	}
	var arguments, kept map[string]llm.JSON
	if call.Arguments.Decode(&arguments) != nil || len(arguments) == 0 {
		return call.Arguments.Canonical() == returned.Arguments.Canonical()
	}
	unwrapped := returned.Arguments.Decode(&kept) != nil && len(arguments) == 1
	for name, value := range arguments {
		if unwrapped {
			var text string
			return value.Decode(&text) == nil && text == string(returned.Arguments)
		}
		if kept[name].Canonical() != value.Canonical() {
			return false
		}
	}
	return true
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
