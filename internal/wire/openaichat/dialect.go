// Package openaichat is OpenAI's Chat Completions dialect, as OpenAI, Azure
// and the many compatible vendors speak it.
package openaichat

import (
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/openai"
	"github.com/understudy/understudy/llm"
)

const (
	path = "/chat/completions"
	done = "[DONE]"
)

// The vendors whose requests differ from the compatible norm.
const (
	vendorOpenAI     = "openai"
	vendorAzure      = "azure"
	vendorMistral    = "mistral"
	vendorOpenRouter = "openrouter"
)

type dialect struct{}

// New returns the dialect.
func New() wire.Dialect { return dialect{} }

func (dialect) Name() llm.Dialect { return llm.OpenAIChat }

func (dialect) Routes(r *wire.Request) bool {
	return r.Method == http.MethodPost && strings.HasSuffix(strings.TrimSuffix(r.URL.Path, "/"), path)
}

// Recognises asks for a model as well as messages with roles, since a tool's
// own API may take messages too.
func (dialect) Recognises(r *wire.Request) bool {
	messages := r.Body.Items("messages")
	return r.Method == http.MethodPost && r.Body.Get("model").Str != "" &&
		len(messages) > 0 && roles[gjson.Get(messages[0].Raw, "role").Str] != ""
}

func (dialect) Side(r *wire.Request) (wire.Reply, bool) { return openai.Side(r) }

func (dialect) Framing(r *wire.Request) wire.Framing {
	if streams(r) {
		return wire.SSE
	}
	return wire.Whole
}

func streams(r *wire.Request) bool { return r.Body.Get("stream").Type == gjson.True }

func (dialect) EncodeError(_ *wire.Request, e llm.Error) wire.Reply { return openai.EncodeError(e) }

func (dialect) EncodeStreamError(_ *wire.Request, e llm.Error, _ []wire.Frame) []wire.Frame {
	return []wire.Frame{{Data: openai.ErrorBody(e)}}
}

func (dialect) DecodeError(status int, header http.Header, body string) *llm.Error {
	return openai.DecodeError(status, header, body)
}

func (dialect) Vendors() []wire.Vendor {
	return []wire.Vendor{
		openai.Vendor(vendorOpenAI),
		{Name: vendorAzure, BaseURLVars: []string{"AZURE_OPENAI_ENDPOINT"}, KeyVars: []string{"AZURE_OPENAI_API_KEY"}},
		compatible(vendorOpenRouter, "https://openrouter.ai/api/v1", "/v1"),
		compatible("groq", "https://api.groq.com", ""),
		compatible("deepseek", "https://api.deepseek.com", ""),
		compatible(vendorMistral, "https://api.mistral.ai/v1", "/v1"),
		compatible("together", "https://api.together.xyz/v1", "/v1"),
		compatible("xai", "https://api.x.ai/v1", "/v1"),
		compatible("cerebras", "https://api.cerebras.ai", ""),
	}
}

func compatible(name, baseURL, basePath string) wire.Vendor {
	prefix := strings.ToUpper(name)
	return wire.Vendor{
		Name: name, BaseURL: baseURL, BasePath: basePath,
		BaseURLVars: []string{prefix + "_BASE_URL"}, KeyVars: []string{prefix + "_API_KEY"},
	}
}

// sdkPrefixes is what some vendors' SDKs put between the base URL and the path.
var sdkPrefixes = map[string]string{vendorAzure: "/openai/v1", "groq": "/openai/v1", "cerebras": "/v1"}

// pathAt returns the path to append to the vendor's base URL, which users
// write with or without the prefix.
func pathAt(vendor wire.Vendor) string {
	if strings.HasSuffix(strings.TrimSuffix(vendor.BaseURL, "/"), "/v1") {
		return path
	}
	return sdkPrefixes[vendor.Name] + path
}
