package dialects

import (
	"slices"

	"github.com/understudy/understudy/llm"
)

// histories lets the steps of a conversation share one array of messages, where
// each would otherwise keep its own. A conversation is known by its first message.
type histories map[*llm.Part][]llm.Message

func (h histories) share(messages []llm.Message) []llm.Message {
	if len(messages) == 0 || len(messages[0].Parts) == 0 {
		return messages
	}
	opening := &messages[0].Parts[0]
	if known := h[opening]; known != nil && len(known) <= len(messages) && slices.EqualFunc(known, messages[:len(known)], isSameMessage) {
		messages = append(known, messages[len(known):]...)
	} else {
		messages = slices.Clip(messages) // the decoder may own what lies beyond
	}
	h[opening] = messages
	return slices.Clip(messages)
}

// isSameMessage asks for the same memory, which a message that was decoded once has.
func isSameMessage(a, b llm.Message) bool {
	return a.Role == b.Role && len(a.Parts) == len(b.Parts) && (len(a.Parts) == 0 || &a.Parts[0] == &b.Parts[0])
}
