package recorder

import (
	"context"
	"errors"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/understudy/understudy/internal/traffic"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/dialects"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/recorder/cassette"
)

// grace is how long the rest of a body that the client left unread may take to arrive.
const grace = time.Second

var errHungUp = errors.New(hungUp)

// A flight is an exchange that the provider is still answering. It is the body
// that the client reads, and keeps what passes through.
type flight struct {
	exchange *exchange
	ctx      context.Context // of the request to the provider
	cancel   context.CancelFunc
	isModel  bool
	asked    wire.Framing
	turn     chan struct{} // held while source is read; under synctest a mutex would stop the clock
	landed   chan struct{}

	mu       sync.Mutex
	head     cassette.Response
	source   io.Reader // nil until the response begins
	upstream io.Closer
	received *intake // nil once it has landed
	end      error   // what reads return from now on
}

func newFlight(ctx context.Context, e *exchange, set dialects.Set) *flight {
	f := &flight{exchange: e, turn: make(chan struct{}, 1), landed: make(chan struct{})}
	f.received = &intake{framingAfter: f.framing}
	f.ctx, f.cancel = context.WithCancel(ctx)
	call := traffic.Wire(e.request)
	if d := set.Detect(call); d != nil {
		f.isModel, f.asked = true, d.Framing(call)
	}
	return f
}

func (f *flight) begin(head cassette.Response, source io.Reader, upstream io.Closer) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.head, f.source, f.upstream = head, source, upstream
	if f.end != nil {
		_ = upstream.Close()
	}
}

// framing returns how a body that starts with first is cut into events.
func (f *flight) framing(first byte) wire.Framing {
	if f.head.Status/100 != 2 {
		return wire.Whole
	}
	return wire.DetectFraming(first, f.head.Header.Get("Content-Type"), f.asked)
}

// carriesEvents reports whether the response may be a stream, going by its head.
func (f *flight) carriesEvents() bool {
	return f.framing('d') != wire.Whole || f.framing('{') != wire.Whole || f.framing(0) != wire.Whole
}

func (f *flight) Read(p []byte) (int, error) {
	select {
	case f.turn <- struct{}{}:
		defer func() { <-f.turn }()
	case <-f.landed:
	}
	f.mu.Lock()
	source, end := f.source, f.end
	f.mu.Unlock()
	if end != nil {
		return 0, end
	}
	n, err := source.Read(p)
	f.mu.Lock()
	if f.received != nil && n > 0 {
		f.received.write(p[:n])
	}
	f.mu.Unlock()
	if err != nil {
		f.land(err)
	}
	return n, err
}

// Close hangs up. A stream stops there, so that the model stops too; the rest
// of any other body is fetched, since the client may want it on another run.
func (f *flight) Close() error {
	if !f.carriesEvents() {
		f.finish(time.Now().Add(grace))
	}
	f.land(errHungUp)
	return nil
}

// finish reads what the client has not, until the deadline.
func (f *flight) finish(deadline time.Time) {
	f.mu.Lock()
	begun, over := f.source != nil, f.end != nil
	f.mu.Unlock()
	if begun && !over {
		go func() { _, _ = io.Copy(io.Discard, f) }()
	}
	timer := time.NewTimer(time.Until(deadline))
	defer timer.Stop()
	select {
	case <-f.landed:
	case <-timer.C:
		f.land(errHungUp)
	}
}

// land ends the flight, the first time it is called, and stores the response.
func (f *flight) land(cause error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.end != nil {
		return
	}
	f.end = cause
	if _, tooLarge := errors.AsType[*http.MaxBytesError](cause); tooLarge {
		f.received = &intake{framingAfter: f.framing} // its start is of no use, and costly to redact and keep
	}
	resp := f.assemble()
	f.received = nil
	switch {
	case errors.Is(cause, io.EOF) && f.source != nil:
	case errors.Is(cause, errHungUp) || f.ctx.Err() != nil:
		f.end = http.ErrBodyReadAfterClose
		if resp.Broke = hungUp; f.isWhole(resp) {
			resp.Broke = ""
		}
	default:
		resp.Broke = brokeBy(wire.Broken(cause).Cause)
	}
	f.exchange.answer(resp)
	f.cancel()
	if f.upstream != nil {
		_ = f.upstream.Close()
	}
	close(f.landed)
}

// isWhole reports whether a reply had reached its end marker when the client hung up.
func (f *flight) isWhole(resp cassette.Response) bool {
	if !f.isModel || resp.Status/100 != 2 {
		return false
	}
	failure := stepOf(cassette.Exchange{Request: f.exchange.request, Response: resp}).Error
	return failure == nil || failure.Kind != llm.KindTransport
}

// soFar returns the response as it stands, unless the flight has landed.
func (f *flight) soFar() (resp cassette.Response, flying bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.received == nil {
		return resp, false
	}
	return f.assemble(), true
}

func (f *flight) assemble() cassette.Response {
	resp := f.head
	resp.Pieces, resp.Streamed = f.received.pieces()
	return resp
}

func stepOf(e cassette.Exchange) llm.Step {
	return (&cassette.Cassette{Exchanges: []cassette.Exchange{e}}).Transcript().Steps[0]
}
