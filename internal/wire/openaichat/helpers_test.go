package openaichat_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/openaichat"
	"github.com/understudy/understudy/llm"
)

// These addresses are only parsed; nothing is sent.
const (
	atOpenAI = "https://api.openai.com/v1/chat/completions"
	atAzure  = "https://acme.openai.azure.com/openai/deployments/prod/chat/completions?api-version=2024-10-21"
	atOther  = "http://localhost:8000/v1/chat/completions"
)

var chat = openaichat.New()

func post(t *testing.T, address, body string) *wire.Request {
	t.Helper()
	parsed, err := url.Parse(address)
	require.NoError(t, err)
	doc, err := jsondoc.Parse([]byte(body))
	require.NoError(t, err, body)
	return &wire.Request{Method: http.MethodPost, URL: parsed, Body: doc}
}

func read(body string) (llm.Response, *llm.Error) {
	return wire.ReadResponse(chat, wire.Received{Status: http.StatusOK, Body: strings.NewReader(body), Asked: wire.SSE}, nil)
}

func mustRead(t *testing.T, body string) llm.Response {
	t.Helper()
	resp, failure := read(body)
	require.Nil(t, failure)
	return resp
}

func events(data ...string) string { return "data: " + strings.Join(data, "\n\ndata: ") + "\n\n" }

func deltas(all ...string) string {
	var body string
	for _, delta := range all {
		body += events(`{"choices":[{"index":0,"delta":` + delta + `}]}`)
	}
	return body + events("[DONE]")
}

func completion(message string) string { return `{"choices":[{"message":` + message + `}]}` }

func encode(t *testing.T, vendorName string, req llm.Request, stream bool) wire.Outgoing {
	t.Helper()
	out, err := chat.EncodeRequest(req, stream, vendor(t, vendorName), "made-up")
	require.NoError(t, err)
	return out
}

func vendor(t *testing.T, name string) wire.Vendor {
	t.Helper()
	for _, v := range chat.Vendors() {
		if v.Name == name {
			return v
		}
	}
	require.FailNow(t, "no such vendor", name)
	return wire.Vendor{}
}

func broken(r *wire.Request) []string {
	var found []string
	for _, rule := range chat.Rules() {
		if breach := rule.Check(r); breach != nil {
			found = append(found, strings.TrimPrefix(rule.ID, "openai-chat/")+" at "+breach.Place)
		}
	}
	return found
}
