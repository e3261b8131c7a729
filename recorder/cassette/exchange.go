package cassette

import (
	"errors"

	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/pieces"
	"github.com/understudy/understudy/internal/traffic"
	"github.com/understudy/understudy/internal/wire/dialects"
	"github.com/understudy/understudy/llm"
)

// A Cassette is the recorded traffic of one test.
type Cassette struct {
	Source    string // what it was recorded against, such as a host name
	Exchanges []Exchange
}

// An Exchange is one Request with its Response.
type Exchange = traffic.Exchange

// A Request is a recorded HTTP request. It has the fields Method, URL and
// Header of an [net/http.Request], and its Body method returns the body. To
// build one, put the body in the field Raw.
type Request = traffic.Request

// A Response is a recorded HTTP response, decompressed. Its fields are:
//
//	Status   int         // 0 if no response came
//	Header   http.Header
//	Pieces   []string    // the body: one piece per event of a stream, else a single piece
//	Streamed bool
//	Broke    string      // why no response came or the body ended early; empty for a clean end
type Response = traffic.Response

// Transcript returns the conversation that the cassette holds.
func (c *Cassette) Transcript() llm.Transcript {
	var pool jsondoc.Pool
	exchanges := make([]dialects.Exchange, len(c.Exchanges))
	for i, e := range c.Exchanges {
		exchanges[i] = dialects.Exchange{
			Request: *traffic.Wire(traffic.Split(e.Request, &pool)),
			Status:  e.Response.Status, Header: e.Response.Header, Body: pieces.Of(e.Response.Pieces...),
		}
		if e.Response.Broke != "" {
			exchanges[i].Broke = errors.New(e.Response.Broke)
		}
	}
	return dialects.Transcript(exchanges)
}
