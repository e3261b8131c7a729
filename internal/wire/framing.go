package wire

import (
	"bufio"
	"strings"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/pieces"
)

// A Frame is one event of a stream, or a whole body.
type Frame struct {
	Name      string // the SSE event name or the AWS event type
	Data      string
	Exception bool // an AWS exception frame, whose Name is the exception type
}

// A Framing is a way to put frames into a body.
type Framing uint8

// The framings.
const (
	Whole       Framing = iota // one JSON value
	SSE                        // server-sent events
	SSECRLF                    // server-sent events whose lines end in CRLF
	NDJSON                     // one JSON value per line
	JSONArray                  // one JSON array, item by item
	EventStream                // AWS binary frames
)

// ContentType returns the media type that providers send with f.
func (f Framing) ContentType() string {
	switch f {
	case SSE:
		return "text/event-stream; charset=utf-8"
	case SSECRLF:
		return "text/event-stream"
	case NDJSON:
		return "application/x-ndjson"
	case EventStream:
		return "application/vnd.amazon.eventstream"
	default:
		return "application/json"
	}
}

// DetectFraming returns how a body is framed, from its first byte that is not
// white space. Vendors mislabel bodies and answer streaming requests in one
// piece, so the label and the framing that was asked for only settle doubts.
func DetectFraming(first byte, contentType string, asked Framing) Framing {
	labelled := func(word string) bool { return strings.Contains(contentType, word) }
	switch {
	case first == '{' && (asked == NDJSON || labelled("ndjson")):
		return NDJSON
	case first == '[' && asked != Whole:
		return JSONArray
	case first == '{' || first == '[':
		return Whole
	case first < 5 && (asked == EventStream || labelled("amazon.eventstream")): // the top byte of a length
		return EventStream
	case asked != Whole || labelled("event-stream"):
		return SSE
	}
	return Whole
}

// Encode returns the bytes of each frame. Joined, they are the body. Unless
// finished, the body lacks whatever closes it.
func (f Framing) Encode(frames []Frame, finished bool) []string {
	return f.frame(StreamOf(frames...), finished).Texts()
}

func (f Framing) frame(s Stream, finished bool) pieces.List {
	switch f {
	case EventStream:
		return eventStreamBody(s.Frames())
	case JSONArray:
		return arrayBody(s.Frames(), finished)
	}
	body := make(pieces.List, len(s.runs))
	for i, run := range s.runs {
		switch body[i] = run.data; f {
		case SSE:
			body[i] = sseRun(run, "\n")
		case SSECRLF:
			body[i] = sseRun(run, "\r\n")
		case NDJSON:
			body[i].Suffix += "\n"
		}
	}
	return body
}

// Splitter returns a function that cuts one body into raw events. Joined, the
// events are the body, so the last may be unfinished.
func (f Framing) Splitter() bufio.SplitFunc {
	var end func([]byte) int // the length of the first event, or 0 while it is unfinished
	switch f {
	case SSE, SSECRLF:
		end = new(sseScanner).end
	case NDJSON:
		end = new(lineScanner).end
	case JSONArray:
		end = new(arrayScanner).end
	case EventStream:
		end = eventStreamEnd
	default:
		end = func([]byte) int { return 0 }
	}
	return func(data []byte, atEOF bool) (int, []byte, error) {
		if len(data) == 0 {
			return 0, nil, nil // a Scanner asks again after an unfinished last event
		}
		n := end(data)
		if n == 0 && atEOF {
			n = len(data)
		}
		if n == 0 {
			return 0, nil, nil
		}
		return n, data[:n], nil
	}
}

// Split cuts a whole body into raw events, which share its memory.
func (f Framing) Split(body string) []string {
	var events []string
	for split := f.Splitter(); body != ""; {
		n, _, _ := split(jsonx.ReadOnly(body), true)
		events, body = append(events, body[:n]), body[n:]
	}
	return events
}

// IsSplit reports whether texts are what [Framing.Split] makes of them when joined.
func (f Framing) IsSplit(texts []string) bool {
	split := f.Splitter()
	for i, text := range texts {
		if n, _, _ := split(jsonx.ReadOnly(text), i == len(texts)-1); n == 0 || n != len(text) {
			return false
		}
	}
	return true
}

// Decode reads one raw event, whose memory the frame may share. ok is false for
// one that carries nothing, such as a comment.
func (f Framing) Decode(raw string) (frame Frame, ok bool, err error) {
	switch f {
	case SSE, SSECRLF:
		frame = readSSE(raw)
	case EventStream:
		frame, err = readEventStream(raw)
		return frame, err == nil, err
	case JSONArray:
		frame.Data = strings.TrimLeft(raw, "[], \t\r\n")
	default:
		frame.Data = strings.TrimSpace(raw)
	}
	return frame, frame.Data != "", nil
}
