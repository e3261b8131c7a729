// Package wiretest helps to test one dialect on its own.
package wiretest

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

// Post returns a POST request. Its body must be a JSON object.
func Post(t testing.TB, address, body string) *wire.Request {
	t.Helper()
	r := Get(t, address)
	doc, err := jsondoc.Parse([]byte(body))
	require.NoError(t, err, body)
	r.Method, r.Body = http.MethodPost, doc
	return r
}

// Get returns a GET request.
func Get(t testing.TB, address string) *wire.Request {
	t.Helper()
	parsed, err := url.Parse(address)
	require.NoError(t, err)
	return &wire.Request{Method: http.MethodGet, URL: parsed, Header: http.Header{}}
}

// Send returns req as the provider receives it, and requires that it is accepted.
func Send(t testing.TB, d wire.Dialect, req llm.Request, stream bool) *wire.Request {
	t.Helper()
	out, err := d.EncodeRequest(req, stream, d.Vendors()[0], "made-up-key")
	require.NoError(t, err)
	r := Post(t, out.Path, out.Body)
	r.Header = out.Header
	require.Empty(t, Verdict(d, r), out.Body)
	return r
}

// Verdict returns "rule at place" for the first rule that r breaks, without the
// dialect's name, and "" if it breaks none.
func Verdict(d wire.Dialect, r *wire.Request) string {
	for _, rule := range d.Rules() {
		if breach := rule.Check(r); breach != nil {
			return strings.TrimPrefix(rule.ID, string(d.Name())+"/") + " at " + breach.Place
		}
	}
	return ""
}

// Read reads a reply as a client does.
func Read(d wire.Dialect, reply wire.Reply) (llm.Response, *llm.Error) {
	body := reply.Body().String()
	return wire.ReadResponse(d, wire.Received{Status: reply.Status, Header: reply.Header, Body: strings.NewReader(body), Asked: reply.Framing}, nil)
}
