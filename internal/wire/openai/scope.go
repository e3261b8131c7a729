// Package openai holds what the Chat Completions and Responses dialects share:
// errors, side calls, and the checks that OpenAI makes in both.
package openai

import (
	"net/http"
	"regexp"
	"strings"

	"github.com/understudy/understudy/internal/wire"
)

// Vendor returns OpenAI itself, under the name that selects one of its dialects.
func Vendor(name string) wire.Vendor {
	return wire.Vendor{
		Name:        name,
		BaseURL:     "https://api.openai.com/v1",
		BasePath:    "/v1",
		BaseURLVars: []string{"OPENAI_BASE_URL"},
		KeyVars:     []string{"OPENAI_API_KEY"},
	}
}

// Bearer returns the headers that carry key, which may be empty.
func Bearer(key string) http.Header {
	header := http.Header{}
	if key != "" {
		header.Set("Authorization", "Bearer "+key)
	}
	return header
}

// InScope reports whether OpenAI's rules hold for the request. Compatible
// vendors are laxer, so they hold for no host but OpenAI's, Azure's and the mock's.
func InScope(r *wire.Request) bool {
	return r.Own || within(r, "api.openai.com") || azureHost(r)
}

// Scoped returns the rules, changed to accept every request that is not [InScope].
func Scoped(rules ...wire.Rule) []wire.Rule {
	scoped := make([]wire.Rule, len(rules))
	for i, rule := range rules {
		scoped[i] = rule
		scoped[i].Check = func(r *wire.Request) *wire.Breach {
			if !InScope(r) {
				return nil
			}
			return rule.Check(r)
		}
	}
	return scoped
}

// IsAzure reports whether the request is meant for Azure, by its host or its path.
func IsAzure(r *wire.Request) bool {
	path := r.URL.Path
	return azureHost(r) || strings.Contains(path, "/openai/deployments/") ||
		strings.Contains(r.URL.RawQuery, "api-version=") || r.Own && strings.HasPrefix(path, "/openai/")
}

// Deployment returns the Azure deployment in the path, which stands in for the
// model, or "" if there is none.
func Deployment(r *wire.Request) string {
	_, rest, _ := strings.Cut(r.URL.Path, "/deployments/")
	name, _, _ := strings.Cut(rest, "/")
	return name
}

// Model returns the model in the body, or else the deployment.
func Model(r *wire.Request) string {
	if model := r.Body.Get("model").Str; model != "" {
		return model
	}
	return Deployment(r)
}

func azureHost(r *wire.Request) bool {
	return within(r, "openai.azure.com", "cognitiveservices.azure.com", "services.ai.azure.com",
		"api.cognitive.microsoft.com", "openai.azure.us", "openai.azure.cn")
}

func within(r *wire.Request, domains ...string) bool {
	host := strings.ToLower(r.URL.Hostname())
	for _, domain := range domains {
		if prefix, ok := strings.CutSuffix(host, domain); ok && (prefix == "" || strings.HasSuffix(prefix, ".")) {
			return true
		}
	}
	return false
}

var reasoningModel = regexp.MustCompile(`^(ft:)?(o[1-9]|gpt-5)($|[-.:])`)

// IsReasoningModel reports whether model is of the o-series or the gpt-5
// family, apart from that family's chat models.
func IsReasoningModel(model string) bool {
	return reasoningModel.MatchString(model) && !strings.Contains(model, "-chat")
}
