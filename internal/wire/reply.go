package wire

import (
	"net/http"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/pieces"
)

// A Reply is an HTTP response before framing.
type Reply struct {
	Status  int
	Header  http.Header
	Framing Framing
	Stream  // exactly one frame when Framing is Whole
}

// NewReply returns a reply with the framing's content type.
func NewReply(status int, framing Framing, frames ...Frame) Reply {
	return Reply{status, http.Header{"Content-Type": {framing.ContentType()}}, framing, StreamOf(frames...)}
}

// Body returns the bytes of each frame.
func (r Reply) Body() pieces.List {
	if r.Framing != SSE && r.Framing != SSECRLF && r.Framing != NDJSON { // their bytes depend on a frame's length or place
		return pieces.Of(r.Framing.Encode(r.Frames(), true)...)
	}
	body := make(pieces.List, len(r.runs))
	for i, run := range r.runs {
		body[i] = run.framed(r.Framing)
	}
	return body
}

// A Stream is the frames of a reply. It keeps what its deltas share only once.
type Stream struct {
	runs  []frameRun
	count int
}

// A frameRun is one frame for each piece of its data.
type frameRun struct {
	name      string
	exception bool
	data      pieces.Run
}

// StreamOf returns a stream of these frames.
func StreamOf(frames ...Frame) Stream {
	s := Stream{runs: make([]frameRun, 0, len(frames))}
	for _, frame := range frames {
		s.Add(frame)
	}
	return s
}

// Add appends a frame.
func (s *Stream) Add(frame Frame) {
	s.runs = append(s.runs, frameRun{frame.Name, frame.Exception, pieces.Run{Middles: []string{frame.Data}}})
	s.count++
}

// AddRun appends a frame of that name for each piece of data.
func (s *Stream) AddRun(name string, data pieces.Run) {
	s.runs = append(s.runs, frameRun{name: name, data: data})
	s.count += len(data.Middles)
}

// Len returns the number of frames.
func (s Stream) Len() int { return s.count }

// Frames returns each frame.
func (s Stream) Frames() []Frame {
	frames := make([]Frame, 0, s.count)
	for _, run := range s.runs {
		frames = run.appendFrames(frames)
	}
	return frames
}

func (r frameRun) appendFrames(frames []Frame) []Frame {
	for _, data := range (pieces.List{r.data}).Texts() {
		frames = append(frames, Frame{r.name, data, r.exception})
	}
	return frames
}

// framed frames what the run's frames share once, with a hole for their middles.
// A middle with a line break needs framing of its own.
func (r frameRun) framed(f Framing) pieces.Run {
	const hole = "\x00" // which no JSON holds
	if len(r.data.Middles) < 2 || slices.ContainsFunc(r.data.Middles, func(middle string) bool { return strings.Contains(middle, "\n") }) {
		return pieces.Run{Middles: f.Encode(r.appendFrames(nil), true)}
	}
	prefix, suffix, _ := strings.Cut(f.Encode([]Frame{{Name: r.name, Data: r.data.Prefix + hole + r.data.Suffix}}, true)[0], hole)
	return pieces.Run{Prefix: prefix, Suffix: suffix, Middles: r.data.Middles}
}
