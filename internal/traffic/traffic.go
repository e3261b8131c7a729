// Package traffic holds recorded HTTP exchanges. Package cassette publishes
// these types; they live here so that what it builds on can use them too.
package traffic

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/wire"
)

// An Exchange is one request with its response.
type Exchange struct {
	Request  Request
	Response Response
}

// A Request is a recorded HTTP request.
type Request struct {
	Method string
	URL    *url.URL
	Header http.Header
	// JSON is the body if that is a JSON object. Requests share the messages they
	// have in common, so a long conversation takes little memory.
	JSON *jsondoc.Doc
	Raw  string // any other body
}

// Body returns the request's body.
func (r Request) Body() string { return r.JSON.String() + r.Raw }

// A Response is a recorded HTTP response, decompressed.
type Response struct {
	Status   int // 0 if no response came
	Header   http.Header
	Pieces   []string // the body: one piece per event of a stream, else a single piece
	Streamed bool
	Broke    string // why no response came or the body ended early; empty for a clean end
}

// IsMethod reports whether s is spelt like an HTTP method.
func IsMethod(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return (r < 'A' || r > 'Z') && (r < 'a' || r > 'z') && r != '-' && r != '_' })
}

// Wire returns r as the dialects read it.
func Wire(r Request) *wire.Request {
	return &wire.Request{Method: r.Method, URL: r.URL, Header: r.Header, Body: r.JSON}
}

// Split returns r with its body moved from Raw to JSON, if it is a JSON object.
func Split(r Request, pool *jsondoc.Pool) Request {
	if strings.HasPrefix(strings.TrimSpace(r.Raw), "{") {
		if doc, err := pool.Parse([]byte(r.Raw)); err == nil {
			r.JSON, r.Raw = doc, ""
		}
	}
	return r
}
