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
// length is flushed whenever more may be a while, and an error drops the connection.
// transport gets the server's own request, whose URL has no host.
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
		if prepared != nil && prepared.Pace == 0 {
			prepared.Joined = true // one write costs far less than one per event
			if prepared.Err == nil && prepared.Stall == nil && isChunked(req, w.Header()) {
				defer gather(req)()
			}
		}
		if relay(w, resp.Body, func() bool { return streamed && (prepared == nil || !prepared.Ready()) }) != nil {
			panic(http.ErrAbortHandler)
		}
	})
}

func relay(w http.ResponseWriter, body io.Reader, mayWait func() bool) error {
	control := http.NewResponseController(w)
	buffer := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	for {
		if mayWait() {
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
func isChunked(req *http.Request, response http.Header) bool {
	return req.ProtoAtLeast(1, 1) && req.Method != http.MethodHead && response["Content-Length"] == nil && response["Transfer-Encoding"] == nil
}
