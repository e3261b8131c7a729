package loopback

import (
	"errors"
	"io"
	"maps"
	"net/http"
	"strconv"
	"sync"

	"github.com/understudy/understudy/internal/playback"
)

var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// Handler answers each request with transport's response. A body of unknown
// length gets a chunk for each read unless its pieces are joined, and an error drops
// the connection. transport gets the server's own request, whose URL has no host.
func Handler(transport http.RoundTripper) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		resp, err := transport.RoundTrip(req)
		if err != nil {
			panic(http.ErrAbortHandler)
		}
		defer func() { _ = resp.Body.Close() }()
		w.Header()["Content-Type"], w.Header()["Date"] = nil, nil // add nothing that the transport did not send
		maps.Copy(w.Header(), resp.Header)
		streamed := resp.ContentLength < 0
		if !streamed {
			w.Header().Set("Content-Length", strconv.FormatInt(resp.ContentLength, 10))
		}
		w.WriteHeader(resp.StatusCode)
		prepared, _ := resp.Body.(*playback.Body)
		if prepared != nil && prepared.Pace == 0 && prepared.Err == nil && prepared.Stall == nil && isChunked(req, resp.StatusCode, w.Header()) {
			defer gather(req)() // one write costs far less than one per event
		}
		endsChunk := func() bool { return streamed && (prepared == nil || !prepared.Joined || !prepared.Ready()) }
		if relay(w, resp.Body, endsChunk) != nil {
			panic(http.ErrAbortHandler)
		}
	})
}

func relay(w http.ResponseWriter, body io.Reader, endsChunk func() bool) error {
	control := http.NewResponseController(w)
	buffer := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	for {
		if endsChunk() {
			if err := control.Flush(); err != nil {
				return err
			}
		}
		n, readErr := body.Read(buffer[:])
		if _, err := w.Write(buffer[:n]); err != nil && n > 0 {
			return err
		}
		if errors.Is(readErr, io.EOF) {
			return nil
		}
		if readErr != nil {
			return errors.Join(readErr, control.Flush())
		}
	}
}

// isChunked reports whether net/http ends this response with a write of its own.
func isChunked(req *http.Request, status int, response http.Header) bool {
	hasBody := req.Method != http.MethodHead && status >= http.StatusOK && status != http.StatusNoContent && status != http.StatusNotModified
	return hasBody && req.ProtoAtLeast(1, 1) && response["Content-Length"] == nil && response["Transfer-Encoding"] == nil
}
