package recorder

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/pieces"
	"github.com/understudy/understudy/internal/playback"
	"github.com/understudy/understudy/internal/traffic"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/dialects"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/recorder/cassette"
)

var errClosed = errors.New("understudy: the recorder is closed")

// roundTrip serves a request from Client.
func (r *Recorder) roundTrip(req *http.Request) (*http.Response, error) {
	r.mu.Lock()
	own := r.ownURL != "" && r.ownURL == "http://"+req.URL.Host
	r.mu.Unlock()
	if own { // an SDK was given both Client and URL
		return r.proxy(req)
	}
	return r.serve(req, true)
}

// serve answers a request. Unless routed, it came to a URL with no upstream, so
// its destination is unknown.
func (r *Recorder) serve(req *http.Request, routed bool) (*http.Response, error) {
	picks := func(rule func(*http.Request) bool) bool { return rule(req) }
	excluded := slices.ContainsFunc(r.excluded, picks)
	if routed && (excluded && r.mode != Replay || slices.ContainsFunc(r.passThrough, picks)) {
		r.redactor.Learn(req.Header, req.URL)
		return r.transport.RoundTrip(req)
	}
	var expected cassette.Request
	if r.player != nil {
		expected = r.player.matcher.Expected()
	}
	sent, body, err := r.capture(req, expected)
	if _, arrived := errors.AsType[unrecordable](err); err != nil && !arrived {
		return nil, err
	}
	if excluded && r.mode == Replay {
		return respond(req, standInToken()), nil
	}
	e := &exchange{request: sent}
	if err == nil && r.mode != Replay && routed {
		e.flight = newFlight(req.Context(), e, r.dialects)
	}
	r.mu.Lock()
	closed, unusable := r.closed, r.unusable
	if !closed {
		if r.mode == Replay && r.kept > 0 && len(r.exchanges) == r.kept {
			r.exchanges[0] = nil
			r.exchanges = r.exchanges[1:]
		}
		r.requests++
		r.exchanges, e.number = append(r.exchanges, e), r.requests
	}
	f := e.flight
	r.mu.Unlock()
	if f != nil && (closed || unusable != nil) {
		f.cancel()
	}
	switch {
	case closed:
		return nil, errClosed
	case unusable != nil:
		return r.refuse(req, e, unusable), nil
	case err != nil:
		return r.reject(req, e, err), nil
	case r.mode == Replay:
		return r.replay(req, e, r.redacted(sent, expected.JSON), routed)
	case f == nil:
		return r.reject(req, e, errors.New("it came to the recorder's URL, which has no upstream; set one with recorder.WithUpstream")), nil
	}
	return r.forward(req, f, body)
}

func standInToken() cassette.Response {
	return jsonResponse(http.StatusOK, `{"access_token":"`+dialects.PlaceholderKey+`","token_type":"Bearer","expires_in":3600}`)
}

func jsonResponse(status int, body string) cassette.Response {
	return cassette.Response{Status: status, Header: http.Header{"Content-Type": {"application/json"}}, Pieces: []string{body}}
}

// reject fails the run because of one request, and refuses that request.
func (r *Recorder) reject(req *http.Request, e *exchange, cause error) *http.Response {
	err := fmt.Errorf("%s: request %d (%s): %w", r.verb(), e.number, route(r.redactor.Request(e.request)), cause)
	r.fail(err)
	return r.refuse(req, e, err)
}

// refuse answers in the provider's own error format, with a status that no SDK retries.
func (r *Recorder) refuse(req *http.Request, e *exchange, cause error) *http.Response {
	message := "understudy: " + cause.Error()
	resp := jsonResponse(http.StatusBadRequest, `{"error":{"message":`+jsonx.Quote(message)+`}}`)
	call := traffic.Wire(e.request)
	if d := r.dialects.Detect(call); d != nil {
		reply := d.EncodeError(call, llm.Error{Kind: llm.KindInvalidRequest, Status: http.StatusBadRequest, Message: message})
		resp = cassette.Response{Status: reply.Status, Header: reply.Header, Pieces: reply.Body().Texts()}
	}
	wire.Disown(resp.Header, wire.ErrorUnmatched)
	e.answer(resp)
	return respond(req, resp)
}

func respond(req *http.Request, resp cassette.Response) *http.Response {
	return respondWith(req, resp, &playback.Body{Pieces: pieces.Of(resp.Pieces...)})
}

func respondWith(req *http.Request, resp cassette.Response, body *playback.Body) *http.Response {
	header := resp.Header.Clone()
	if header == nil {
		header = http.Header{}
	}
	return playback.Respond(req, resp.Status, header, body, resp.Streamed)
}
