package dialects

import (
	"net/http"

	"github.com/understudy/understudy/internal/pieces"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

// An Exchange is one HTTP request with what came back.
type Exchange struct {
	Request wire.Request
	Status  int // 0 if no response came
	Header  http.Header
	Body    pieces.List
	Broke   error // why no response came or its body ended early; nil for a clean end
}

// Transcript decodes exchanges, in order.
func Transcript(exchanges []Exchange) llm.Transcript {
	set, histories := New(), histories{}
	steps := make([]llm.Step, len(exchanges))
	for i, exchange := range exchanges {
		steps[i] = set.Step(exchange)
		steps[i].Request.Messages = histories.share(steps[i].Request.Messages)
	}
	return llm.Transcript{Steps: steps}
}

// Step decodes one exchange, and remembers it if the provider would have.
func (s Set) Step(e Exchange) llm.Step {
	r := &wire.Request{Method: e.Request.Method, URL: e.Request.URL, Header: e.Request.Header, Body: e.Request.Body, Own: e.Request.Own}
	step := llm.Step{Dialect: llm.Other, Method: r.Method, Path: r.URL.Path, Status: e.Status}
	d := s.Detect(r)
	if d != nil {
		step.Dialect, step.Request, step.Streamed = d.Name(), d.DecodeRequest(r), d.Framing(r) != wire.Whole
	}
	switch {
	case e.Broke != nil && (e.Status == 0 || d == nil):
		step.Error = wire.Broken(e.Broke)
	case d != nil:
		body := &endingReader{e.Body.Reader(), e.Broke}
		step.Response, step.Error = wire.ReadResponse(d, wire.Received{Status: e.Status, Header: e.Header, Body: body, Asked: d.Framing(r)}, nil)
		if stateful, ok := d.(wire.Stateful); ok && step.Response.ID != "" {
			stateful.Remember(r, step.Response)
		}
	case e.Status >= http.StatusBadRequest:
		step.Error = wire.StatusError(e.Status, e.Header, e.Body.String())
	}
	if step.Error != nil {
		step.Error.Cause = nil // a transcript holds plain values, which cmp.Diff can compare
	}
	return step
}

// An endingReader ends in an error, unless that is nil.
type endingReader struct {
	pieces.Reader
	end error
}

func (r *endingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && r.end != nil {
		err = r.end
	}
	return n, err
}
