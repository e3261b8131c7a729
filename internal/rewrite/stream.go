package rewrite

import (
	"slices"
	"strconv"
	"strings"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/traffic"
	"github.com/understudy/understudy/internal/wire"
)

// Response rewrites a response's body. It keeps the number of pieces, and
// returns r itself if there is nothing to change.
func Response(r traffic.Response, find Finder) traffic.Response {
	body := strings.Join(r.Pieces, "")
	var edits []Edit
	if framing := traffic.Framing(body, r.Header, likelyFraming(body, r.Streamed)); framing == wire.Whole {
		edits = textEdits(Text{Value: body}, find, 0)
	} else {
		edits = streamEdits(body, framing, find)
	}
	if len(edits) > 0 {
		old := r.Pieces
		r.Pieces = slices.Clone(old)
		distribute(old, edits, func(i int, edits []Edit) { r.Pieces[i] = Apply(old[i], edits) })
	}
	return r
}

// likelyFraming stands in for what the request asked for. NDJSON gives way to
// whatever else the body's first byte shows.
func likelyFraming(body string, streamed bool) wire.Framing {
	switch {
	case !streamed:
		return wire.Whole
	case strings.HasPrefix(body, "\x00"): // the top byte of a frame's length
		return wire.EventStream
	}
	return wire.NDJSON
}

// A stream gathers the text of events. Strings at the same place in successive
// events form a channel, which is how every dialect sends deltas.
type stream struct {
	find     Finder
	channels []*channel
	byName   map[string]*channel
	pattern  pattern
	values   []slot // of the event being read
}

type channel []fragment

type fragment struct {
	token
	in *event
}

func streamEdits(body string, framing wire.Framing, find Finder) []Edit {
	s := stream{find: find, byName: map[string]*channel{}}
	events := splitEvents(body, framing)
	for i := range events {
		if !s.repeat(&events[i], i) {
			s.read(&events[i], i, framing)
		}
	}
	for _, c := range s.channels {
		c.rewrite(find)
	}
	var edits []Edit
	for _, e := range events {
		edits = append(edits, e.bodyEdits()...)
	}
	return edits
}

func (s *stream) read(e *event, number int, framing wire.Framing) {
	start, onlyJSON := 0, true
	if framing == wire.JSONArray { // the first item must not look deeper than the others
		start = len(e.text) - len(strings.TrimLeft(e.text, "[, \t\r\n"))
	}
	for line := range strings.Lines(e.text[start:]) {
		value, isData := strings.CutPrefix(line, "data:")
		if opensJSON(value) {
			break
		}
		value = strings.TrimPrefix(value, " ")
		tok := token{Text: Text{Value: strings.TrimRight(value, "\r\n"), Event: number}, start: start + len(line) - len(value)}
		if isData {
			s.join("", fragment{tok, e})
			onlyJSON = false
		} else {
			channel{{tok, e}}.rewrite(s.find)
		}
		start += len(line)
	}
	if rest := e.text[start:]; rest != "" && !jsonx.Valid(strings.Trim(strings.TrimPrefix(rest, "data:"), "[], \t\r\n")) {
		channel{{token{Text: Text{Value: rest, Event: number}, start: start}, e}}.rewrite(s.find)
		onlyJSON = false
	}
	s.readJSON(e, number, start)
	if onlyJSON && len(e.edits) == 0 {
		s.pattern.learn(e.text, s.values)
	}
}

func (s *stream) readJSON(e *event, number, start int) {
	s.values = s.values[:0]
	scan(e.text[start:], "", nil, func(tok token) {
		tok.start, tok.end, tok.Event = tok.start+start, tok.end+start, number
		if tok.scope != nil && identifies(tok.Key) {
			tok.scope.identify(tok)
		}
		if tok.Kind != Key {
			s.values = append(s.values, slot{token: tok})
		}
		if !tok.isDelta() {
			e.add(tok, textEdits(tok.Text, s.find, 0))
		}
	})
	for i, value := range s.values { // only now, since an index may follow the text that it places
		if value.isDelta() {
			s.values[i].channel = s.join(value.channelName(), fragment{value.token, e})
		}
	}
}

func (t token) isDelta() bool { return t.Kind == String && !repeats(t.Key) }

func (s *stream) join(name string, f fragment) *channel {
	c := s.byName[name]
	if c == nil {
		c = new(channel)
		s.byName[name], s.channels = c, append(s.channels, c)
	}
	*c = append(*c, f)
	return c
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
		parts[i] = f.Value
	}
	text := c[0].Text
	text.Value = strings.Join(parts, "")
	distribute(parts, textEdits(text, find, 0), func(i int, edits []Edit) { c[i].in.add(c[i].token, edits) })
}

// isLabel reports whether the events repeat a whole value, which joining would
// turn into one that nobody sent.
func (c channel) isLabel() bool {
	switch c[0].Key {
	case "", "text", "content", "delta", "arguments", "partial_json", "input", "thinking", "reasoning", "reasoning_content":
		return false
	}
	const longerThanADelta = 8
	for i := 1; i < len(c); i++ {
		if len(c[i].Value) > longerThanADelta && c[i].Value == c[i-1].Value {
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
