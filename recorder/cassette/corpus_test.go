package cassette_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/corpus"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/recorder/cassette"
)

func fromCorpus(t *testing.T, conversation corpus.Conversation) *cassette.Cassette {
	c := &cassette.Cassette{Source: conversation.Name}
	for _, e := range conversation.Exchanges {
		req, err := e.Routable().HTTPRequest()
		require.NoError(t, err)
		response := cassette.Response{Status: e.Response.Status, Header: e.Response.Headers.HTTP()}
		if body := e.Response.Body(); len(body) > 0 {
			framing := wire.DetectFraming(body[0], response.Header.Get("Content-Type"), wire.Whole)
			response.Streamed = framing != wire.Whole
			for _, event := range framing.Split(body) {
				response.Pieces = append(response.Pieces, string(event))
			}
		}
		c.Exchanges = append(c.Exchanges, cassette.Exchange{
			Request:  cassette.Request{Method: req.Method, URL: req.URL, Header: req.Header, Raw: string(e.Request.Body())},
			Response: response,
		})
	}
	return c
}

func TestRealTrafficRoundTrips(t *testing.T) {
	for _, conversation := range corpus.Conversations(t) {
		t.Run(conversation.Name, func(t *testing.T) {
			c := fromCorpus(t, conversation)
			data := c.Marshal()
			for _, file := range [][]byte{data, append([]byte("\uFEFF"), bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))...)} {
				got, err := cassette.Parse("c", file)
				require.NoError(t, err)
				require.Len(t, got.Exchanges, len(c.Exchanges))
				for i, want := range c.Exchanges {
					e := got.Exchanges[i]
					require.Equal(t, want.Response, e.Response)
					require.Equal(t, want.Request.URL, e.Request.URL)
					require.Equal(t, want.Request.Header, e.Request.Header)
					if e.Request.JSON != nil {
						require.JSONEq(t, want.Request.Raw, e.Request.Body())
					} else {
						require.Equal(t, want.Request.Raw, e.Request.Body())
					}
				}
			}
		})
	}
}
