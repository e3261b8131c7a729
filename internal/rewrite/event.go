package rewrite

import (
	"encoding/base64"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/wire"
)

// An event is the readable part of one stream event, with the edits to it.
type event struct {
	number     int
	start, end int // in the body
	text       string
	edits      []Edit
	wrap       func(text string) string // nil if text stands in the body as it is
}

func openEvents(raws []string, framing wire.Framing) []event {
	events := make([]event, len(raws))
	start := 0
	for i, raw := range raws {
		end := start + len(raw)
		events[i] = event{number: i, start: start, end: end, text: raw}
		if framing == wire.EventStream {
			events[i].unwrapFrame(raw)
		}
		start = end
	}
	return events
}

// unwrapFrame takes the payload out of an AWS frame.
func (e *event) unwrapFrame(raw string) {
	payload, frame, err := wire.OpenFrame(raw)
	if err != nil {
		return
	}
	e.text, e.wrap = payload, frame

	// InvokeModel sends the model's own events in base64.
	chunk := gjson.Get(payload, "bytes")
	if inner, err := base64.StdEncoding.DecodeString(chunk.Str); err == nil && opensJSON(string(inner)) {
		e.text, e.wrap = string(inner), func(text string) string {
			encoded := `"` + base64.StdEncoding.EncodeToString([]byte(text)) + `"`
			return frame(payload[:chunk.Index] + encoded + payload[chunk.Index+len(chunk.Raw):])
		}
	}
}

func (e *event) add(tok token, edits []Edit) {
	e.edits = append(e.edits, tok.encode(e.text, edits)...)
}

// bodyEdits returns the event's edits, sorted, with their places in the body.
func (e *event) bodyEdits() []Edit {
	if e.wrap != nil && len(e.edits) > 0 {
		return []Edit{{e.start, e.end, e.wrap(Apply(e.text, e.edits))}}
	}
	edits := merge(e.edits)
	for i := range edits {
		edits[i].Start += e.start
		edits[i].End += e.start
	}
	return edits
}
