package rewrite

import (
	"slices"
	"strconv"
	"strings"
)

// A channel is the strings at the same place in successive events, which is how
// every dialect sends deltas.
type channel []fragment

// A fragment is a token that stands in an event. The tokens of a channel have
// one role, so the fragments of repeated events share the description of it.
type fragment struct {
	role       *Text // whose Value and Event are another fragment's
	value      string
	start, end int
	in         *event
}

func fragmentOf(tok token, in *event) fragment {
	return fragment{&tok.Text, tok.Value, tok.start, tok.end, in}
}

func (f fragment) token() token {
	tok := token{Text: *f.role, start: f.start, end: f.end}
	tok.Value, tok.Event = f.value, f.in.number
	return tok
}

func (c *channel) add(f fragment) {
	if len(*c) == cap(*c) {
		*c = slices.Grow(*c, len(*c)) // append would grow a long one by only a quarter
	}
	*c = append(*c, f)
}

func (c channel) rewrite(find Finder) {
	if c.isLabel() {
		for i := range c {
			c[i : i+1].rewrite(find)
		}
		return
	}
	parts := make([]string, len(c))
	for i, f := range c {
		parts[i] = f.value
	}
	text := c[0].token().Text
	text.Value = strings.Join(parts, "")
	distribute(parts, textEdits(text, find, 0), func(i int, edits []Edit) { c[i].in.add(c[i].token(), edits) })
}

// isLabel reports whether the events repeat a whole value, which joining would
// turn into one that nobody sent.
func (c channel) isLabel() bool {
	switch c[0].role.Key {
	case "", "text", "content", "delta", "arguments", "partial_json", "input", "thinking", "reasoning", "reasoning_content":
		return false
	}
	const longerThanADelta = 8
	for i := 1; i < len(c); i++ {
		if len(c[i].value) > longerThanADelta && c[i].value == c[i-1].value {
			return true
		}
	}
	return false
}

// identifies reports whether the key tells apart the texts that a stream interleaves.
func identifies(key string) bool {
	return key == "type" || key == "index" || strings.HasSuffix(key, "_index") || strings.HasSuffix(key, "Index")
}

// repeats reports whether events carry the key's value whole.
func repeats(key string) bool {
	switch key {
	case "id", "type", "object", "role", "name", "model", "modelVersion", "provider", "created_at",
		"service_tier", "system_fingerprint", "obfuscation", "p", "jsonPath", "format":
		return true
	}
	return strings.HasSuffix(key, "_id") || strings.HasSuffix(key, "Id")
}

func (s *scope) identify(tok token) {
	// Of a tool call's events only the first has a type, so a type counts only for a whole event.
	if (tok.Key != "type" || s.parent == nil) && len(s.identity) < maxName {
		s.identity += tok.Key + "=" + clip(tok.Value)
	}
}

// maxName keeps a channel's name short however long the keys around it are.
const maxName = 64

func clip(s string) string { return s[:min(len(s), maxName)] }

func (t token) channelName() string {
	name := make([]byte, 0, 128)
	name = strconv.AppendInt(append(name, clip(t.Key)...), int64(t.position), 10)
	for s := t.scope; s != nil; s = s.parent {
		name = append(append(name, '/'), clip(s.key)...)
		switch {
		case s.identity != "" && s.identity != "index=0": // Gemini leaves out a zero index at times
			name = append(name, s.identity...)
		case s.identity == "" && s.position > 0 && s.holder != "parts": // Gemini's text runs on from part to part
			name = strconv.AppendInt(name, int64(s.position), 10)
		}
	}
	return string(name)
}
