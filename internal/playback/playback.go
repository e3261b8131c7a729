// Package playback turns prepared bytes into an HTTP response that behaves as
// if it came over a network: piece by piece, on time, and able to break.
package playback

import (
	"cmp"
	"context"
	"io"
	"net"
	"net/http"
	"os"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/understudy/understudy/internal/pieces"
)

// ErrReset is what a client sees when the peer resets the connection.
var ErrReset error = &net.OpError{Op: "read", Net: "tcp", Err: os.NewSyscallError("read", syscall.ECONNRESET)}

// A Body is a response body.
type Body struct {
	Pieces pieces.List
	Joined bool          // one Read may cross from a piece to the next; not with a Pace
	Pace   time.Duration // the wait before each piece but the first
	Err    error         // returned after the last piece; nil for a clean end
	// Stall, if set, makes the body hang after the last piece until it is closed,
	// the request is cancelled, or the body is.
	Stall <-chan struct{}

	ctx      context.Context
	closed   chan struct{} // nil if no Read waits
	isClosed atomic.Bool
	reader   pieces.Reader
	between  bool // the last Read finished a piece
	read     atomic.Int64
}

// Respond returns a response to req that plays body. Unless streamed, it
// announces its length.
func Respond(req *http.Request, status int, header http.Header, body *Body, streamed bool) *http.Response {
	body.ctx, body.reader = req.Context(), body.Pieces.Reader()
	if body.Pace > 0 || body.Stall != nil {
		body.closed = make(chan struct{})
	}
	resp := &http.Response{
		Status: strconv.Itoa(status) + " " + http.StatusText(status), StatusCode: status,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: header, Body: body, ContentLength: -1, Request: req,
	}
	if !streamed && body.Err == nil && body.Stall == nil {
		resp.ContentLength = int64(body.Pieces.Size())
	}
	if req.Method == http.MethodHead {
		if length, err := strconv.ParseInt(header.Get("Content-Length"), 10, 64); err == nil {
			resp.ContentLength = length
		}
	}
	return resp
}

// Read returns what is left of the current piece, or of all if they are joined.
func (b *Body) Read(p []byte) (n int, err error) {
	for n == 0 && len(p) > 0 { // a piece may be empty
		if !b.Ready() {
			b.wait()
		}
		switch err := b.interrupted(); {
		case err != nil:
			return 0, err
		case b.reader.Done():
			return 0, cmp.Or(b.Err, io.EOF)
		case b.Joined:
			n, _ = b.reader.Read(p)
		default:
			n, b.between = b.reader.ReadPiece(p)
		}
	}
	if b.Pace > 0 {
		b.read.Add(int64(n))
	}
	return n, nil
}

// Ready reports whether the next Read returns without waiting.
func (b *Body) Ready() bool {
	if b.reader.Done() {
		return b.Stall == nil
	}
	return b.Pace == 0 || !b.between
}

// wait ends early if the body is interrupted.
func (b *Body) wait() {
	if !b.reader.Done() {
		_ = Wait(b.ctx, b.Pace, b.closed)
		return
	}
	select {
	case <-b.Stall:
	case <-b.closed:
	case <-b.ctx.Done():
	}
}

func (b *Body) interrupted() error {
	if b.isClosed.Load() {
		return http.ErrBodyReadAfterClose
	}
	if b.ctx.Err() != nil {
		return context.Cause(b.ctx)
	}
	return nil
}

// Close ends the body, and wakes a Read that waits.
func (b *Body) Close() error {
	if !b.isClosed.Swap(true) && b.closed != nil {
		close(b.closed)
	}
	return nil
}

// Delivered returns how many bytes of a paced body the client has read.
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
