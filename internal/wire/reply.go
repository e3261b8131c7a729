package wire

import (
	"net/http"
	"slices"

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
func (r Reply) Body() pieces.List { return r.Framing.frame(r.Stream, true) }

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
	s := Stream{runs: slices.Grow([]frameRun(nil), len(frames))}
	for _, frame := range frames {
		s.Add(frame)
	}
	return s
}

// Add appends a frame.
func (s *Stream) Add(frame Frame) {
	s.add(frameRun{frame.Name, frame.Exception, pieces.Run{Middles: []string{frame.Data}}})
}

// AddRun appends a frame of that name for each piece of data.
func (s *Stream) AddRun(name string, data pieces.Run) { s.add(frameRun{name: name, data: data}) }

func (s *Stream) add(run frameRun) {
	if s.runs == nil {
		s.runs = make([]frameRun, 0, 8)
	}
	if len(run.data.Middles) > 0 {
		s.runs, s.count = append(s.runs, run), s.count+len(run.data.Middles)
	}
}

// Len returns the number of frames.
func (s Stream) Len() int { return s.count }

// Frames returns each frame.
func (s Stream) Frames() []Frame {
	frames := make([]Frame, 0, s.count)
	for _, run := range s.runs {
		for _, data := range (pieces.List{run.data}).Texts() {
			frames = append(frames, Frame{run.name, data, run.exception})
		}
	}
	return frames
}
