package behaviour

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/loopback"
	"github.com/understudy/understudy/internal/match"
	"github.com/understudy/understudy/internal/redact"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/recorder/cassette"
)

const beforeStatus = " -> "

// otherCall returns the facts of an exchange that is not a model call.
func otherCall(e cassette.Exchange) []Fact {
	facts := []Fact{newFact(llm.EntryHTTP, "", fmt.Sprintf("%s %s%s%d", e.Request.Method, address(e.Request), beforeStatus, e.Response.Status))}
	if body := e.Request.Body(); body != "" {
		facts = append(facts, newFact(KindSent, "", match.SpellBody(e.Request.Header.Get("Content-Type"), body)))
	}
	if body := strings.Join(e.Response.Pieces, ""); body != "" {
		received := newFact(KindReceived, "", match.SpellBody(e.Response.Header.Get("Content-Type"), body))
		if fields, ok := decode(received.Text).(map[string]any); ok {
			maps.DeleteFunc(fields, func(key string, _ any) bool { return slices.Contains(incidentalInResponse, key) })
			received = received.meaning(encode(fields))
		}
		facts = append(facts, received)
	}
	if e.Response.Broke != "" {
		facts = append(facts, failure(&llm.Error{Kind: llm.KindTransport, Message: e.Response.Broke}))
	}
	return facts
}

// address returns the URL without credentials or a test server's host, and
// with its query in order.
func address(r cassette.Request) string {
	text := r.URL.EscapedPath()
	if !loopback.IsHost(r.URL.Hostname()) {
		text = r.URL.Host + text
	}
	query := slices.DeleteFunc(strings.Split(r.URL.RawQuery, "&"), func(pair string) bool {
		return pair == "" || strings.HasSuffix(pair, "="+redact.Placeholder)
	})
	slices.SortStableFunc(query, func(a, b string) int {
		a, _, _ = strings.Cut(a, "=")
		b, _, _ = strings.Cut(b, "=")
		return strings.Compare(a, b)
	})
	if len(query) > 0 {
		text += "?" + strings.Join(query, "&")
	}
	return text
}
