package wire

import (
	"cmp"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/llm"
)

// SignedParts returns the parts of a reply in a dialect d that signs thinking
// and has no refusal part: non-empty text, thinking, calls and d's own opaque
// parts. A call without an id gets newID of its position.
func SignedParts(message llm.Message, d llm.Dialect, newID func(int) string) []llm.Part {
	parts := make([]llm.Part, 0, len(message.Parts))
	for i, part := range message.Parts {
		if refusal, ok := part.(llm.Refusal); ok {
			part = llm.Text{Text: refusal.Text}
		}
		switch part := part.(type) {
		case llm.Text:
			if part.Text != "" {
				parts = append(parts, part)
			}
		case llm.Thinking:
			if part.Redacted {
				part.Text = ""
			}
			// The signature covers the text as the client will read it, which is valid UTF-8.
			part.Signature = cmp.Or(part.Signature, Sign(string([]rune(part.Text))))
			parts = append(parts, part)
		case llm.ToolCall:
			part.ID = cmp.Or(part.ID, newID(i))
			parts = append(parts, part)
		case llm.Opaque:
			if jsonx.IsObject(string(part.Native.For(d))) {
				parts = append(parts, part)
			}
		}
	}
	return parts
}

// UncachedTokens returns the input tokens as providers count them that report
// the cache apart.
func UncachedTokens(usage llm.Usage) int {
	return max(usage.InputTokens-usage.CachedTokens-usage.CacheWriteTokens, 0)
}
