package loop

import (
	"regexp"
	"slices"
	"strings"

	"github.com/understudy/understudy/llm"
)

// salvage returns what can be sent back of a reply that broke off: its text,
// and the sealed parts before the last text, which must have been whole.
func salvage(reply llm.Message) llm.Message {
	kept := llm.Message{Role: llm.RoleAssistant}
	end := 0
	for _, part := range reply.Parts {
		switch part := part.(type) {
		case llm.ToolCall, llm.Refusal:
			continue
		case llm.Thinking:
			if part.Signature == "" && part.Native.Data == "" {
				continue
			}
		case llm.Text:
			if part.Text != "" {
				end = len(kept.Parts) + 1
			}
		}
		kept.Parts = append(kept.Parts, part)
	}
	kept.Parts = kept.Parts[:end]
	return kept
}

// withoutText returns the reply less the first n bytes of its text.
func withoutText(reply llm.Message, n int) llm.Message {
	parts := make([]llm.Part, 0, len(reply.Parts))
	for _, part := range reply.Parts {
		if text, ok := part.(llm.Text); ok {
			cut := min(n, len(text.Text))
			text.Text, n = text.Text[cut:], n-cut
			if text.Text == "" && text.Native.Data == "" {
				continue
			}
			part = text
		}
		parts = append(parts, part)
	}
	return llm.Message{Role: reply.Role, Parts: parts}
}

// join returns one reply made of a broken one and its continuation.
func join(first, second llm.Message) llm.Message {
	parts := slices.Concat(first.Parts, second.Parts)
	if at := len(first.Parts); at > 0 && at < len(parts) {
		left, leftIsText := parts[at-1].(llm.Text)
		right, rightIsText := parts[at].(llm.Text)
		if leftIsText && rightIsText {
			left.Text += right.Text
			if left.Native.Data == "" {
				left.Native = right.Native
			}
			parts = slices.Replace(parts, at-1, at+1, llm.Part(left))
		}
	}
	return llm.Message{Role: llm.RoleAssistant, Parts: parts}
}

// exchange returns the messages that a step adds to the history. A call that
// providers would refuse to take back is mended; its result says what was wrong.
func exchange(reply llm.Message, calls []Call) []llm.Message {
	reply.Parts = slices.Clone(reply.Parts)
	results := llm.Message{Role: llm.RoleTool}
	for i, part := range reply.Parts {
		if _, ok := part.(llm.ToolCall); !ok {
			continue
		}
		call := calls[len(results.Parts)]
		if !isObject(call.Arguments) {
			call.Arguments = "{}"
		}
		if call.Name = unsafeInName.ReplaceAllString(call.Name, "_"); len(call.Name) > longestName {
			call.Name = call.Name[:longestName]
		}
		call.Result.Name = call.Name
		reply.Parts[i], results.Parts = call.ToolCall, append(results.Parts, call.Result)
	}
	if len(calls) == 0 {
		return []llm.Message{reply}
	}
	return []llm.Message{reply, results}
}

// What every provider takes as a tool's name.
const longestName = 64

var unsafeInName = regexp.MustCompile(`[^a-zA-Z0-9_-]`)

func isObject(arguments llm.JSON) bool {
	return strings.HasPrefix(strings.TrimSpace(string(arguments)), "{") && arguments.Valid()
}

func cloneMessages(messages []llm.Message) []llm.Message {
	messages = slices.Clone(messages)
	for i := range messages {
		messages[i].Parts = slices.Clone(messages[i].Parts)
	}
	return messages
}
