package recorder

import (
	"sync"

	"github.com/understudy/understudy/internal/pieces"
	"github.com/understudy/understudy/recorder/cassette"
)

// An exchange is one request of this run, with as much of its response as has come.
type exchange struct {
	number  int              // counted from 1, in order of arrival
	request cassette.Request // with the secrets that it was sent with
	// arrivedByAnswer is how many requests had come when the provider began to
	// answer this one. The recorder's mutex guards it.
	arrivedByAnswer int

	mu       sync.Mutex
	response cassette.Response
	body     pieces.List // the response's pieces, which stay folded until someone looks
	isSaved  bool        // body is as it stands in the cassette
	flight   *flight     // nil unless the provider is still answering
}

func (e *exchange) answer(resp cassette.Response) {
	e.answerFolded(resp, pieces.Of(resp.Pieces...), false)
}

func (e *exchange) answerFolded(resp cassette.Response, body pieces.List, isSaved bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.response, e.body, e.isSaved, e.flight = resp, body, isSaved, nil
}

func (e *exchange) inFlight() *flight {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.flight
}

// soFar returns the response as it stands. A body from a trusted cassette comes apart.
func (e *exchange) soFar(trusted bool) (resp cassette.Response, clean pieces.List) {
	if f := e.inFlight(); f != nil {
		if resp, flying := f.soFar(); flying {
			return resp, nil
		}
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if resp = e.response; trusted && e.isSaved {
		return resp, e.body
	}
	resp.Pieces = e.body.Texts()
	return resp, nil
}
