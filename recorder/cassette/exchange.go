package cassette

import (
	"errors"
	"net/http"
	"net/url"

	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/dialects"
	"github.com/understudy/understudy/llm"
)

// A Cassette is the recorded traffic of one test.
type Cassette struct {
	Source    string // what it was recorded against, such as a host name
	Exchanges []Exchange
}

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

// Transcript returns the conversation that the cassette holds.
func (c *Cassette) Transcript() llm.Transcript {
	exchanges := make([]dialects.Exchange, len(c.Exchanges))
	for i, e := range c.Exchanges {
		exchanges[i] = dialects.Exchange{
			Request: wire.Request{Method: e.Request.Method, URL: e.Request.URL, Header: e.Request.Header, Body: e.Request.JSON},
			Status:  e.Response.Status, Header: e.Response.Header, Body: e.Response.Pieces,
		}
		if e.Response.Broke != "" {
			exchanges[i].Broke = errors.New(e.Response.Broke)
		}
	}
	return dialects.Transcript(exchanges)
}
