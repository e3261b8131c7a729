package rewrite

import (
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/traffic"
	"github.com/understudy/understudy/internal/wire"
)

// Response rewrites a response's body. It keeps the number of pieces, and
// returns r itself if there is nothing to change.
func Response(r traffic.Response, find Finder) traffic.Response {
	var edits []Edit
	if framing, events := eventsOf(r); framing == wire.Whole {
		edits = textEdits(Text{Value: strings.Join(r.Pieces, "")}, find, 0)
	} else {
		edits = streamEdits(events, framing, find)
	}
	if len(edits) > 0 {
		old := r.Pieces
		r.Pieces = slices.Clone(old)
		distribute(old, edits, func(i int, edits []Edit) { r.Pieces[i] = Apply(old[i], edits) })
	}
	return r
}

// eventsOf returns how a body is framed, and its events unless it is whole.
// They are mostly its pieces.
func eventsOf(r traffic.Response) (wire.Framing, []string) {
	start := ""
	if len(r.Pieces) > 0 {
		start = r.Pieces[0]
	}
	if len(strings.TrimSpace(start)) < len("event:") {
		start = strings.Join(r.Pieces, "")
	}
	switch framing := traffic.Framing(start, r.Header, likelyFraming(start, r.Streamed)); {
	case framing == wire.Whole:
		return framing, nil
	case framing.IsSplit(r.Pieces):
		return framing, r.Pieces
	default:
		return framing, framing.Split(strings.Join(r.Pieces, ""))
	}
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

// A stream gathers the text of events into channels.
type stream struct {
	find     Finder
	channels []*channel
	byName   map[string]*channel
	pattern  pattern
	values   []slot // of the event being read
}

func streamEdits(raws []string, framing wire.Framing, find Finder) []Edit {
	s := stream{find: find, byName: map[string]*channel{}}
	events := openEvents(raws, framing)
	for i := range events {
		if !s.repeat(&events[i]) {
			s.read(&events[i], framing)
		}
	}
	for _, c := range s.channels {
		c.rewrite(find)
	}
	var edits []Edit
	for i := range events {
		edits = append(edits, events[i].bodyEdits()...)
	}
	return edits
}

func (s *stream) read(e *event, framing wire.Framing) {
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
		tok := token{Text: Text{Value: strings.TrimRight(value, "\r\n")}, start: start + len(line) - len(value)}
		if isData {
			s.join("", fragmentOf(tok, e))
			onlyJSON = false
		} else {
			channel{fragmentOf(tok, e)}.rewrite(s.find)
		}
		start += len(line)
	}
	if rest := e.text[start:]; rest != "" && !jsonx.Valid(strings.Trim(strings.TrimPrefix(rest, "data:"), "[], \t\r\n")) {
		channel{fragmentOf(token{Text: Text{Value: rest}, start: start}, e)}.rewrite(s.find)
		onlyJSON = false
	}
	s.readJSON(e, start)
	if onlyJSON && len(e.edits) == 0 {
		s.pattern.learn(e.text, s.values)
	}
}

func (s *stream) readJSON(e *event, start int) {
	s.values = s.values[:0]
	scan(e.text[start:], "", nil, func(tok token) {
		tok.start, tok.end, tok.Event = tok.start+start, tok.end+start, e.number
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
			f := fragmentOf(value.token, e)
			s.values[i].channel, s.values[i].role = s.join(value.channelName(), f), f.role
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
	c.add(f)
	return c
}
