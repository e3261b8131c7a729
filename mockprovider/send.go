package mockprovider

import (
	"errors"
	"io"
	"math"
	"net/http"
	"sync"

	"github.com/understudy/understudy/internal/pieces"
	"github.com/understudy/understudy/internal/playback"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/dialects"
)

var errStalled = errors.New("the provider stalled")

// An outcome is what goes back to the client.
type outcome struct {
	status    int // 0 if no response starts
	header    http.Header
	body      pieces.List
	streamed  bool
	err       error // ends the body, or comes in place of a response
	stalls    bool  // before err
	pacing    Pacing
	abandoned func() // called if the client leaves a paced reply early; may be nil
}

func whole(reply wire.Reply) outcome { return sending(reply, reply.Body()) }

// sending returns the outcome that has reply's head and this body.
func sending(reply wire.Reply, body pieces.List) outcome {
	return outcome{status: reply.Status, header: reply.Header, body: body, streamed: reply.Framing != wire.Whole}
}

func (m *Mock) send(req *http.Request, c *call, out outcome) (*http.Response, error) {
	record := entry{Exchange: dialects.Exchange{
		Request: wire.Request{Method: c.wire.Method, URL: c.wire.URL, Header: c.wire.Header, Body: c.wire.Body, Own: c.wire.Own},
		Broke:   out.err,
	}}
	if out.stalls {
		record.Broke = errStalled
	}
	if out.status == 0 {
		m.journal.add(record)
		if out.stalls {
			return nil, playback.Wait(req.Context(), math.MaxInt64/2, m.closed)
		}
		return nil, out.err
	}
	if out.pacing.FirstToken > 0 {
		if record.Broke = playback.Wait(req.Context(), out.pacing.FirstToken, m.closed); record.Broke != nil {
			m.journal.add(record)
			out.abandon()
			return nil, record.Broke
		}
		record.Broke = out.err
	}
	body := &playback.Body{Pieces: out.body, Joined: out.pacing.PerEvent == 0, Pace: out.pacing.PerEvent, Err: out.err}
	if out.stalls {
		body.Stall = m.closed
	}
	resp := playback.Respond(req, out.status, out.header.Clone(), body, out.streamed)
	resp.Header.Set("Server", wire.MockServer)
	if !body.Joined && out.body.Count() > 1 {
		record.paced, resp.Body = body, watch(body, out)
	}
	record.Status, record.Header, record.Body = out.status, out.header, body.Pieces
	m.journal.add(record)
	return resp, nil
}

func (o outcome) abandon() {
	if o.abandoned != nil {
		o.abandoned()
	}
}

// A watchedBody notices a client that leaves before the last event.
type watchedBody struct {
	*playback.Body
	closed func()
}

func watch(body *playback.Body, out outcome) io.ReadCloser {
	return watchedBody{body, sync.OnceFunc(func() {
		if body.Delivered() < out.body.Size() {
			out.abandon()
		}
	})}
}

func (b watchedBody) Close() error {
	b.closed()
	return b.Body.Close()
}
