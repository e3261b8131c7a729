package recorder

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/understudy/understudy/internal/advice"
	"github.com/understudy/understudy/internal/limit"
	"github.com/understudy/understudy/internal/pieces"
	"github.com/understudy/understudy/internal/playback"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/recorder/cassette"
)

// forward sends a request to the provider, and records the response on its way
// to the client.
func (r *Recorder) forward(req *http.Request, f *flight, body []byte) (*http.Response, error) {
	out := req.Clone(f.ctx)
	out.ContentLength, out.TransferEncoding = int64(len(body)), nil
	out.GetBody = func() (io.ReadCloser, error) {
		if len(body) == 0 {
			return http.NoBody, nil
		}
		return io.NopCloser(bytes.NewReader(body)), nil
	}
	out.Body, _ = out.GetBody()
	if isCompressed(out.Header.Get("Accept-Encoding")) {
		out.Header.Set("Accept-Encoding", "gzip") // of what clients ask for, the one that we can read
	}
	resp, err := r.transport.RoundTrip(out)
	r.mu.Lock()
	if !r.closed && err == nil { // a subscription may wait for the whole run
		f.exchange.arrivedByAnswer = len(r.exchanges)
	}
	r.mu.Unlock()
	if err != nil {
		f.land(err)
		return nil, err
	}
	if resp.Header.Get("Server") == wire.MockServer {
		r.heardMock.Store(true)
	}
	if resp.Body == nil {
		resp.Body = http.NoBody
	}
	if resp.StatusCode == http.StatusSwitchingProtocols {
		_ = resp.Body.Close()
		f.cancel()
		return r.reject(req, f.exchange, errors.New("a connection that switches protocols cannot be recorded"+advice.PassThrough)), nil
	}
	plain := *resp
	plain.Request, plain.Header = req, resp.Header.Clone()
	if plain.Header == nil {
		plain.Header = http.Header{}
	}
	source := io.Reader(resp.Body)
	if encoding := resp.Header.Get("Content-Encoding"); isCompressed(encoding) {
		source, plain.Uncompressed = decompress(encoding, source), true
		plain.Header.Del("Content-Encoding")
		plain.Header.Del("Content-Length")
	}
	source = http.MaxBytesReader(nil, io.NopCloser(source), limit.Body)
	f.begin(cassette.Response{Status: resp.StatusCode, Header: plain.Header.Clone()}, source, resp.Body)
	if comesWhole(resp, f.carriesEvents()) {
		// Clients often stop at the end of a JSON value, or never read at all.
		_, err := io.Copy(io.Discard, f)
		whole, _ := f.exchange.soFar(false)
		return playback.Respond(req, resp.StatusCode, plain.Header, &playback.Body{Pieces: pieces.Of(whole.Pieces...), Joined: true, Err: err}, false), nil
	}
	plain.Body, plain.ContentLength = f, -1
	plain.Header.Del("Content-Length")
	return &plain, nil
}

// comesWhole reports whether a client gains nothing from getting the body bit by bit.
func comesWhole(resp *http.Response, mayBeEvents bool) bool {
	sized, isJSON := resp.ContentLength > 0, strings.Contains(resp.Header.Get("Content-Type"), "json")
	if mayBeEvents {
		return sized && isJSON
	}
	return sized || isJSON
}
