package gemini_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/gemini"
	"github.com/understudy/understudy/llm"
)

const (
	flash2 = "/v1beta/models/gemini-2.5-flash:generateContent"
	flash3 = "/v1/models/gemini-3-flash-preview:generateContent"
	sse3   = "/v1/models/gemini-3-flash-preview:streamGenerateContent?alt=sse"
	vertex = "/v1/projects/p/locations/l/publishers/google/models/gemini-2.5-flash:generateContent"

	text       = `{"text":"Hi"}`
	call       = `{"functionCall":{"name":"look","args":{}}}`
	signedCall = `{"functionCall":{"name":"look"},"thoughtSignature":"c2ln"}`
	result     = `{"functionResponse":{"name":"look","response":{"output":1}}}`
)

var dialect = gemini.New()

func request(t *testing.T, method, address, body string) *wire.Request {
	parsed, err := url.Parse(address)
	require.NoError(t, err)
	r := &wire.Request{Method: method, URL: parsed}
	if body != "" {
		r.Body, err = jsondoc.Parse([]byte(body))
		require.NoError(t, err)
	}
	return r
}

func post(t *testing.T, address, body string) *wire.Request {
	return request(t, http.MethodPost, address, body)
}

func user(parts ...string) string {
	return `{"role":"user","parts":[` + strings.Join(parts, ",") + `]}`
}

func model(parts ...string) string {
	return `{"role":"model","parts":[` + strings.Join(parts, ",") + `]}`
}

func history(contents ...string) string { return `{"contents":[` + strings.Join(contents, ",") + `]}` }

// with returns a request that says hello and has these members too.
func with(members string) string { return `{"contents":[` + user(text) + `],` + members + `}` }

func declaring(declarations string) string {
	return with(`"tools":[{"functionDeclarations":[` + declarations + `]}]`)
}

func bodyOf(reply wire.Reply) string {
	return reply.Body().String()
}

func read(status int, asked wire.Framing, body string) (llm.Response, *llm.Error) {
	return wire.ReadResponse(dialect, wire.Received{Status: status, Body: strings.NewReader(body), Asked: asked}, nil)
}
