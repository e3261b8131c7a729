// Package playback turns prepared bytes into an HTTP response that behaves as
// if it came over a network: piece by piece, on time, and able to break.
package playback

import (
	"context"
	"io"
	"net"
	"net/http"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// ErrReset is what a client sees when the peer resets the connection.
var ErrReset error = &net.OpError{Op: "read", Net: "tcp", Err: os.NewSyscallError("read", syscall.ECONNRESET)}

// A Body is a response body. One Read never crosses from a piece to the next.
type Body struct {
	Pieces []string
	Pace   time.Duration // the wait before each piece but the first
	Err    error         // returned after the last piece; nil for a clean end
	// Stall, if set, makes the body hang after the last piece until it is closed,
	// the request is cancelled, or the body is.
	Stall <-chan struct{}

	ctx       context.Context
	done      <-chan struct{} // of ctx
	closed    chan struct{}
	closeOnce sync.Once
	piece     int
	offset    int
	read      atomic.Int64
}

// Respond returns a response to req that plays body. Unless streamed, it
// announces its length.
func Respond(req *http.Request, status int, header http.Header, body *Body, streamed bool) *http.Response {
	body.ctx, body.done, body.closed = req.Context(), req.Context().Done(), make(chan struct{})
	resp := &http.Response{
		Status: strconv.Itoa(status) + " " + http.StatusText(status), StatusCode: status,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: header, Body: body, ContentLength: -1, Request: req,
	}
	if !streamed && body.Err == nil && body.Stall == nil {
		resp.ContentLength = 0
		for _, piece := range body.Pieces {
			resp.ContentLength += int64(len(piece))
		}
	}
	if length, err := strconv.ParseInt(header.Get("Content-Length"), 10, 64); req.Method == http.MethodHead && err == nil {
		resp.ContentLength = length
	}
	return resp
}

// Read returns what is left of the current piece.
func (b *Body) Read(p []byte) (int, error) {
	for b.piece < len(b.Pieces) && b.offset == len(b.Pieces[b.piece]) {
		b.piece, b.offset = b.piece+1, 0
		if b.piece < len(b.Pieces) && b.Pace > 0 {
			_ = Wait(b.ctx, b.Pace, b.closed) // interrupted reports why it ended early
		}
	}
	if b.piece == len(b.Pieces) && b.Stall != nil {
		select {
		case <-b.Stall:
		case <-b.closed:
		case <-b.done:
		}
	}
	if err := b.interrupted(); err != nil {
		return 0, err
	}
	if b.piece == len(b.Pieces) {
		if b.Err != nil {
			return 0, b.Err
		}
		return 0, io.EOF
	}
	n := copy(p, b.Pieces[b.piece][b.offset:])
	b.offset += n
	b.read.Add(int64(n))
	return n, nil
}

func (b *Body) interrupted() error {
	select {
	case <-b.closed:
		return http.ErrBodyReadAfterClose
	default:
	}
	select { // apart, since a select with one channel takes no lock
	case <-b.done:
		return context.Cause(b.ctx)
	default:
		return nil
	}
}

// Close ends the body, and wakes a Read that waits.
func (b *Body) Close() error {
	b.closeOnce.Do(func() { close(b.closed) })
	return nil
}

// Immediate reports whether the body is one piece that is ready now, so that a
// server can send it in one write. A nil body is not.
func (b *Body) Immediate() bool { return b != nil && len(b.Pieces) <= 1 && b.Stall == nil }

// Delivered returns how many bytes the client has read.
func (b *Body) Delivered() int { return int(b.read.Load()) }

// Wait sleeps for d. It returns ctx's error if ctx ends first, and [ErrReset]
// if stop is closed first.
func Wait(ctx context.Context, d time.Duration, stop <-chan struct{}) error {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-stop:
		return ErrReset
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Transport adapts a function to [http.RoundTripper].
type Transport func(*http.Request) (*http.Response, error)

// RoundTrip calls t.
func (t Transport) RoundTrip(req *http.Request) (*http.Response, error) { return t(req) }
