package rewrite

import "github.com/understudy/understudy/internal/jsonx"

// A pattern is an event that needed no edits outside its deltas. A later event
// that differs only in its values has the same tokens, so it is not scanned.
type pattern struct {
	template jsonx.Template
	slots    []slot // one for each hole
	found    []jsonx.Span
}

// A slot is a token whose value may differ in the next event.
type slot struct {
	token
	channel *channel // nil unless it is a delta
	role    *Text    // of its fragments
}

// learn makes the pattern of an event with these values. One that the names of
// channels depend on must stay as it is.
func (p *pattern) learn(text string, values []slot) {
	p.template.Holes, p.slots = p.template.Holes[:0], p.slots[:0]
	for _, s := range values {
		hole := jsonx.Span{Start: s.start, End: s.end}
		if s.Kind == String {
			hole = jsonx.Span{Start: s.start - 1, End: s.end + 1}
		}
		switch {
		case !identifies(s.Key) && jsonx.ScalarLength(text[hole.Start:]) == hole.End-hole.Start:
			p.template.Holes, p.slots = append(p.template.Holes, hole), append(p.slots, s)
		case s.channel != nil:
			return
		}
	}
	p.template.Text = text
}

// repeat reads an event that fits the pattern, and reports whether it did.
func (s *stream) repeat(e *event) bool {
	p := &s.pattern
	if p.template.Text == "" {
		return false
	}
	var fits bool
	if p.found, fits = p.template.Fit(e.text, p.found[:0]); !fits {
		p.template.Text = ""
		return false
	}
	for i, at := range p.found {
		slot := &p.slots[i]
		if slot.Kind == String {
			at.Start, at.End = at.Start+1, at.End-1
		}
		raw := e.text[at.Start:at.End]
		switch {
		case slot.channel != nil:
			slot.channel.add(fragment{slot.role, unescape(raw), at.Start, at.End, e})
		case raw != p.template.Text[slot.start:slot.end]:
			tok := slot.token
			tok.Value, tok.start, tok.end, tok.Event = unescape(raw), at.Start, at.End, e.number
			e.add(tok, textEdits(tok.Text, s.find, 0))
		}
	}
	return true
}
