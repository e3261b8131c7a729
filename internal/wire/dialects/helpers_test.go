package dialects_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/corpus"
	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/pieces"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/dialects"
	"github.com/understudy/understudy/llm"
)

// models holds, per dialect, models for which its rules differ.
var models = map[llm.Dialect][]string{
	llm.Anthropic:       {"claude-sonnet-4-5", "claude-opus-4-6"},
	llm.BedrockConverse: {"us.anthropic.claude-sonnet-4-5-20250929-v1:0", "us.amazon.nova-pro-v1:0"},
	llm.Gemini:          {"gemini-2.5-flash", "gemini-3-flash-preview"},
	llm.Ollama:          {"qwen3:8b"},
	llm.OpenAIChat:      {"gpt-4o", "gpt-5"},
	llm.OpenAIResponses: {"gpt-4o", "gpt-5"},
}

func forEachDialect(t *testing.T, test func(t *testing.T, name llm.Dialect)) {
	set := dialects.New()
	require.Len(t, set, len(models))
	for _, d := range set {
		t.Run(string(d.Name()), func(t *testing.T) { test(t, d.Name()) })
	}
}

func fresh(name llm.Dialect) wire.Dialect { return dialects.New().Named(name) }

func newRequest(t require.TestingT, method, address string, header http.Header, body string) *wire.Request {
	parsed, err := url.Parse(address)
	require.NoError(t, err)
	doc, _ := jsondoc.Parse([]byte(body)) // nil for a body that is no JSON object
	return &wire.Request{Method: method, URL: parsed, Header: header, Body: doc}
}

func recordedRequest(t *testing.T, e corpus.Exchange) *wire.Request {
	return newRequest(t, e.Request.Method, e.Routable().Request.URL, e.Request.Headers.HTTP(), string(e.Request.Body()))
}

func recordedStep(t *testing.T, set dialects.Set, e corpus.Exchange) llm.Step {
	return set.Step(dialects.Exchange{
		Request: *recordedRequest(t, e),
		Status:  e.Response.Status, Header: e.Response.Headers.HTTP(), Body: pieces.Of(string(e.Response.Body())),
	})
}

// send returns req as the mock receives it on its own URL.
func send(t require.TestingT, d wire.Dialect, req llm.Request, stream bool) *wire.Request {
	owner := d.Vendors()[0]
	out, err := d.EncodeRequest(req, stream, owner, "made-up-key")
	require.NoError(t, err)
	r := newRequest(t, http.MethodPost, "http://127.0.0.1"+owner.BasePath+out.Path, out.Header, out.Body)
	r.Own = true
	require.NotNil(t, r.Body, "not a JSON object: %s", out.Body)
	require.Equal(t, out.Framing, d.Framing(r), "the two sides disagree on the framing")
	return r
}

func greeting(name llm.Dialect) llm.Request {
	return llm.Request{Model: models[name][0], Messages: []llm.Message{llm.UserMessage("Hello")}}
}

func bodyOf(reply wire.Reply) string {
	return reply.Body().String()
}

// receive reads body as a client reads the answer to r.
func receive(d wire.Dialect, r *wire.Request, reply wire.Reply, body string, emit func(llm.Event)) (llm.Response, *llm.Error) {
	return wire.ReadResponse(d, wire.Received{Status: reply.Status, Header: reply.Header, Body: strings.NewReader(body), Asked: d.Framing(r)}, emit)
}

func firstBreach(d wire.Dialect, r *wire.Request) (id string, breach *wire.Breach) {
	for _, rule := range d.Rules() {
		if breach := rule.Check(r); breach != nil {
			return rule.ID, breach
		}
	}
	return "", nil
}

func callLines(calls []llm.ToolCall) []string {
	var lines []string
	for _, call := range calls {
		lines = append(lines, call.Name+" "+string(call.Arguments.Canonical()))
	}
	return lines
}
