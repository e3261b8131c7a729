package recorder

import (
	"bytes"
	"cmp"
	"errors"
	"net/http"

	"github.com/understudy/understudy/internal/limit"
	"github.com/understudy/understudy/recorder/cassette"
)

// capture reads a request. Unless replaying, it also returns the body as it
// came, to be sent on. What repeats expected is shared with it, not built again.
func (r *Recorder) capture(req *http.Request, expected cassette.Request) (sent cassette.Request, original []byte, err error) {
	sent = cassette.Request{Method: cmp.Or(req.Method, http.MethodGet), URL: expected.URL}
	if sent.URL == nil || *sent.URL != *req.URL {
		sent.URL = new(*req.URL)
	}
	if r.mode == Replay {
		sent.Header = r.redactor.HeaderLike(req.Header, expected.Header) // nothing is sent on, so the others are of no use
	} else {
		sent.Header = req.Header.Clone()
	}
	if req.Body != nil {
		defer func() { _ = req.Body.Close() }()
	}
	if err := req.Context().Err(); err != nil || req.Body == nil {
		return sent, nil, err
	}
	var unreadable error
	err = limit.View(req.Body, req.ContentLength, limit.Body, "its body", func(body []byte) {
		if r.mode != Replay {
			original = bytes.Clone(body)
		}
		if encoding := req.Header.Get("Content-Encoding"); isCompressed(encoding) {
			body, unreadable = limit.ReadAll(decompress(encoding, bytes.NewReader(body)), limit.Body, "its body")
			sent.Header = sent.Header.Clone() // it may be the cassette's
			sent.Header.Del("Content-Encoding")
		}
		if unreadable != nil {
			return
		}
		if bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
			sent.JSON, _ = r.pool.ParseLike(body, expected.JSON) // what is not JSON is kept raw
		}
		if sent.JSON == nil {
			sent.Raw = string(body)
		}
	})
	if _, tooLarge := errors.AsType[*limit.Error](err); tooLarge || unreadable != nil {
		err = unrecordable{cmp.Or(err, unreadable)}
	}
	return sent, original, err
}

// unrecordable marks a request that arrived but cannot be kept, unlike one that
// its client broke off.
type unrecordable struct{ error }
