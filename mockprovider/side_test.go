package mockprovider_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	. "github.com/understudy/understudy/mockprovider" //nolint:revive // scripts read as users write them
)

func TestASideCallThatTheProviderRefusesFailsTheTest(t *testing.T) {
	const (
		count  = anthropicURL + "/count_tokens"
		vertex = "https://aiplatform.googleapis.com/v1/projects/p/locations/l/publishers/anthropic/models/count-tokens:rawPredict"
		orphan = `{"model":"m","messages":[{"role":"user","content":[{"type":"tool_result","tool_use_id":"a"}]}]}`
	)
	for _, test := range []struct{ url, body, failure, shape string }{
		{count, orphan, "anthropic/tool-result-without-use", `"type":"error"`},
		{vertex, orphan, "anthropic/tool-result-without-use", `"type":"error"`},
		{count, `{"model":"m"}`, "anthropic/required-fields", `"type":"error"`},
		{strings.Replace(geminiURL, "generateContent", "countTokens", 1), `{"contents":`, "not a JSON object", "INVALID_ARGUMENT"},
		{"https://api.openai.com/v1/embeddings", `{"model":"e"}`, "/v1/embeddings, would be refused by the real provider: Missing required parameter: 'input'", `"param":"input"`},
		{"http://localhost:11434/api/embed", `{"input":"hi"}`, "model is required", `{"error":"model`},
	} {
		m := open(t, nil)
		resp, body := post(t, m.Client(), test.url, test.body)
		assert.Equal(t, http.StatusBadRequest, resp.StatusCode, test.url)
		assert.Equal(t, "contract", resp.Header.Get("X-Understudy-Error"), test.url)
		assert.Contains(t, body, test.shape)
		assert.ErrorContains(t, m.Close(), test.failure)
	}

	resp, _ := post(t, New(t, nil, WithoutRule("anthropic/tool-result-without-use")).Client(), count, orphan)
	assert.Equal(t, http.StatusOK, resp.StatusCode)
	resp, _ = post(t, New(t, nil).Client(), count, `{"model":"claude-opus-4-8","messages":[{"role":"user","content":"hi"},{"role":"assistant","content":"ho"}]}`)
	assert.Equal(t, http.StatusOK, resp.StatusCode, "a finished conversation can be counted")
}
