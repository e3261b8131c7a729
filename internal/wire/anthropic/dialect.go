// Package anthropic is the Messages API, at Anthropic and as Vertex AI and
// Bedrock host it.
package anthropic

import (
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/amazon"
	"github.com/understudy/understudy/llm"
)

const versionHeader = "Anthropic-Version"

type dialect struct{}

// New returns the dialect.
func New() wire.Dialect { return dialect{} }

func (dialect) Name() llm.Dialect { return llm.Anthropic }

func (dialect) Vendors() []wire.Vendor {
	return []wire.Vendor{{
		Name:        "anthropic",
		BaseURL:     "https://api.anthropic.com",
		BaseURLVars: []string{"ANTHROPIC_BASE_URL"},
		KeyVars:     []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"},
	}}
}

// A host is who serves the API. Its value is the mark that the host puts in ids.
type host string

const (
	direct    host = ""
	onVertex  host = "vrtx_"
	onBedrock host = "bdrk_"
)

// An endpoint is what a request's path says. Hosted calls name the model and
// ask for a stream there, not in the body.
type endpoint struct {
	host   host
	model  string
	stream bool
}

// vertexCounter stands in the model's place in the path of a token count.
const vertexCounter = "count-tokens"

func endpointOf(r *wire.Request) endpoint {
	if _, rest, ok := strings.Cut(r.URL.Path, "/publishers/anthropic/models/"); ok {
		if model, method, _ := strings.Cut(rest, ":"); method == "rawPredict" || method == "streamRawPredict" {
			return endpoint{onVertex, model, method == "streamRawPredict"}
		}
	}
	if model, operation := amazon.Operation(r); operation == "invoke" || operation == "invoke-with-response-stream" {
		return endpoint{onBedrock, model, operation != "invoke"}
	}
	return endpoint{}
}

func (dialect) Routes(r *wire.Request) bool {
	if r.Method != http.MethodPost {
		return false
	}
	switch at := endpointOf(r); at.host {
	case onVertex:
		return at.model != vertexCounter
	case onBedrock:
		// Every maker's models share this path, and so does Claude's old text completion.
		return r.Body.Has("anthropic_version", "messages") && !r.Body.Has("prompt") && strings.Contains(at.model, "anthropic.") ||
			r.Body.Has("anthropic_version") && r.Body.Has("messages")
	default:
		return hasPath(r, "/messages")
	}
}

// hasPath reports whether the path ends in /v1 and then suffix. Many other APIs
// have a /messages, so without the /v1 the request must be marked as Anthropic's.
func hasPath(r *wire.Request, suffix string) bool {
	base, ok := strings.CutSuffix(r.URL.Path, suffix)
	return ok && (strings.HasSuffix(base, "/v1") || r.Own && base == "" || r.Header.Get(versionHeader) != "")
}

func (dialect) Recognises(r *wire.Request) bool {
	if r.Method != http.MethodPost || len(r.Body.Items("messages")) == 0 {
		return false
	}
	if r.Body.Has("anthropic_version") {
		return true
	}
	if !r.Body.Has("model") || !r.Body.Has("max_tokens") {
		return false
	}
	tools := r.Body.Items("tools")
	return r.Header.Get(versionHeader) != "" || r.Body.Has("system") ||
		len(tools) > 0 && gjson.Get(tools[0].Raw, "input_schema").Exists() ||
		strings.HasPrefix(r.Body.Get("model").Str, "claude-") && !hasChatShape(r)
}

// hasChatShape reports whether a request for Claude is in OpenAI's form, which
// gateways also take.
func hasChatShape(r *wire.Request) bool {
	for _, m := range wire.Parsed(r, parse).messages {
		if m.role != roleUser && m.role != roleAssistant {
			return true
		}
	}
	return r.Body.Has("tools", "response_format", "stream_options")
}

func (dialect) Framing(r *wire.Request) wire.Framing {
	switch at := endpointOf(r); {
	case at.host == onBedrock && at.stream:
		return wire.EventStream
	case at.stream, at.host != onBedrock && r.Body.Get("stream").Type == gjson.True:
		return wire.SSE
	}
	return wire.Whole
}
