package openaichat_test

import (
	"math"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/llm"
)

var hello = []llm.Message{llm.UserMessage("Hello, in JSON")}

func TestRouting(t *testing.T) {
	for _, address := range []string{atOpenAI, atAzure, "http://localhost/chat/completions/", "http://localhost/gateway/openai/v1/chat/completions"} {
		assert.True(t, chat.Routes(post(t, address, `{}`)), address)
	}
	assert.False(t, chat.Routes(post(t, atOpenAI+"/chatcmpl-1", `{}`)))
	list := post(t, atOpenAI, `{}`)
	list.Method = http.MethodGet
	assert.False(t, chat.Routes(list))

	const elsewhere = "http://localhost/generate"
	assert.True(t, chat.Recognises(post(t, elsewhere, history(user))))
	assert.False(t, chat.Recognises(post(t, elsewhere, `{"messages":[`+user+`]}`)))
	assert.False(t, chat.Recognises(post(t, elsewhere, history(`{"to":"+4712345678","text":"Hi"}`))))
}

func TestVendorsGetTheirOwnRequests(t *testing.T) {
	req := llm.Request{Model: "m", Messages: hello, MaxTokens: 9, ThinkingBudget: 1000}
	const usage = `"stream_options":{"include_usage":true}`
	for name, want := range map[string]struct{ address, fields string }{
		"openai":     {atOpenAI, `{"max_completion_tokens":9,"reasoning_effort":"low",` + usage + `}`},
		"azure":      {"/openai/v1/chat/completions", `{"max_completion_tokens":9,"reasoning_effort":"low",` + usage + `}`},
		"groq":       {"https://api.groq.com/openai/v1/chat/completions", `{"max_tokens":9,"reasoning_effort":"low",` + usage + `}`},
		"openrouter": {"https://openrouter.ai/api/v1/chat/completions", `{"max_tokens":9,"reasoning":{"max_tokens":1000},` + usage + `}`},
		"mistral":    {"https://api.mistral.ai/v1/chat/completions", `{"max_tokens":9,"reasoning_effort":"low"}`},
	} {
		out := encode(t, name, req, true)
		assert.Equal(t, want.address, vendor(t, name).BaseURL+out.Path)
		assert.JSONEq(t, want.fields, gjson.Get(out.Body, "{max_tokens,max_completion_tokens,reasoning_effort,reasoning,stream_options}").Raw, name)
	}
	assert.Equal(t, http.Header{"Api-Key": {"made-up"}}, encode(t, "azure", req, false).Header)
	assert.Equal(t, http.Header{"Authorization": {"Bearer made-up"}}, encode(t, "xai", req, false).Header)

	azure := vendor(t, "azure")
	azure.BaseURL = "https://acme.openai.azure.com/openai/v1/"
	out, err := chat.EncodeRequest(req, false, azure, "")
	require.NoError(t, err)
	assert.Equal(t, "/chat/completions", out.Path)
}

func TestSettingsRoundTrip(t *testing.T) {
	tools := []llm.Tool{{Name: "a", Description: "First", Schema: `{"type":"object"}`}, {Name: "b"}}
	media := []llm.Part{
		llm.Text{Text: "Look"}, llm.Media{URL: "https://example.com/a.png"}, llm.Media{MIMEType: "image/png", Base64: "AA=="},
		llm.Media{MIMEType: "audio/mpeg", Base64: "AA=="}, llm.Media{MIMEType: "application/pdf", Base64: "AA=="},
		llm.Opaque{Kind: "file", Native: llm.Native{Dialect: llm.OpenAIChat, Data: `{"type":"file","file":{"file_id":"file-1"}}`}},
	}
	for _, req := range []llm.Request{
		{System: "Be brief.", Temperature: new(0.0), MaxTokens: 7, ThinkingBudget: 2048},
		{Tools: tools, ToolChoice: llm.ToolChoice{Mode: llm.ChoiceNone}},
		{Tools: tools, ToolChoice: llm.ToolChoice{Mode: llm.ChoiceRequired, OneCall: true}},
		{Tools: tools, ToolChoice: llm.ToolChoice{Mode: llm.ChoiceRequired, Names: []string{"b"}}},
		{Tools: tools, ToolChoice: llm.ToolChoice{Mode: llm.ChoiceRequired, Names: []string{"a", "b"}}},
		{Tools: tools, ToolChoice: llm.ToolChoice{Names: []string{"a"}}},
		{Format: &llm.Format{}},
		{Format: &llm.Format{Name: "open", Schema: `{"type":"object"}`}},
		{Format: &llm.Format{Name: "closed", Schema: `{"type":"object","additionalProperties":false}`}},
		{Messages: []llm.Message{{Role: llm.RoleUser, Parts: media}, {Role: llm.RoleSystem, Parts: media[:1]}}},
	} {
		req.Model, req.Messages = "gpt-4o", append(req.Messages, hello...)
		r := post(t, atOpenAI, encode(t, "openai", req, false).Body)
		assert.Empty(t, broken(r))
		assert.Equal(t, req, chat.DecodeRequest(r))
	}
}

func TestRequestsAreMadeAcceptable(t *testing.T) {
	req := llm.Request{Model: "gpt-4o", Format: &llm.Format{}, ToolChoice: llm.ToolChoice{Mode: llm.ChoiceNone, OneCall: true}, Messages: []llm.Message{
		{Role: llm.RoleAssistant, Parts: []llm.Part{llm.ToolCall{ID: "toolu_1", Name: "f"}}},
		{Role: llm.RoleAssistant, Parts: []llm.Part{llm.ToolCall{ID: "toolu_2", Name: "f"}}},
		{Role: llm.RoleUser, Parts: []llm.Part{llm.Text{Text: "Hurry"}, llm.ToolResult{CallID: "toolu_1", Media: []llm.Media{{URL: "https://example.com/a.png"}}}}},
		{Role: llm.RoleTool, Parts: []llm.Part{llm.ToolResult{CallID: "toolu_2", Content: "down", IsError: true}}},
	}}
	body := encode(t, "openai", req, false).Body
	assert.Empty(t, broken(post(t, atOpenAI, body)))
	assert.JSONEq(t, `["system","assistant","tool","tool","user"]`, gjson.Get(body, "messages.#.role").Raw)
	assert.Contains(t, gjson.Get(body, "messages.0.content").Str, "JSON")
	assert.JSONEq(t, `{"error":"down"}`, gjson.Get(body, "messages.3.content").Str)
	assert.JSONEq(t, `["text","image_url"]`, gjson.Get(body, "messages.4.content.#.type").Raw)

	body = encode(t, "mistral", req, false).Body
	assert.Empty(t, broken(post(t, atOpenAI, body)), "the new ids still pair")
	assert.Regexp(t, `^[0-9a-zA-Z]{9}$`, gjson.Get(body, "messages.2.tool_call_id").Str)
}

func TestBadRequestsAreErrors(t *testing.T) {
	for want, req := range map[string]llm.Request{
		"no model":        {},
		`tool "f"`:        {Model: "m", Tools: []llm.Tool{{Name: "f", Schema: "{"}}},
		"response format": {Model: "m", Format: &llm.Format{Schema: "[]"}},
		"temperature":     {Model: "m", Temperature: new(math.NaN())},
	} {
		_, err := chat.EncodeRequest(req, false, vendor(t, "openai"), "")
		assert.ErrorContains(t, err, want)
	}
}

func TestRepliesGoBackAsTheyCame(t *testing.T) {
	for _, c := range []struct{ vendor, fields string }{
		{"deepseek", `"content":"Hi","reasoning_content":"Hm"`},
		{"groq", `"content":"Hi","reasoning":"Hm"`},
		{"mistral", `"content":[{"type":"thinking","thinking":[{"type":"text","text":"Hm"}]},{"type":"text","text":"Hi"}]`},
		{"openrouter", `"content":"Hi","reasoning_details":[{"type":"reasoning.summary","summary":"Hm","index":0},{"type":"reasoning.encrypted","id":"r","format":"f","data":"sealed","index":1}]`},
		{"openai", `"content":"","refusal":"No."`},
		{"openai", `"content":"Hi","audio":{"id":"a"},"extra_content":{"google":{"thought_signature":"s"}}`},
		{"openai", `"tool_calls":[{"id":"a","type":"function","function":{"name":"f","arguments":"{"},"extra_content":{"google":{"thought_signature":"s"}}}]`},
		{"openai", `"tool_calls":[{"id":"a","type":"custom","custom":{"name":"sql","input":"select 1"}}]`},
	} {
		message := `{"role":"assistant",` + c.fields + `}`
		for _, body := range []string{completion(message), deltas(message)} {
			out := encode(t, c.vendor, llm.Request{Model: "m", Messages: []llm.Message{mustRead(t, body).Message}}, false)
			assert.JSONEq(t, message, gjson.Get(out.Body, "messages.0").Raw)
		}
	}
}

func TestReasoningSentTwiceIsReadOnce(t *testing.T) {
	resp := mustRead(t, deltas(
		`{"reasoning":"Let me ","reasoning_details":[{"type":"reasoning.text","text":"Let me ","index":0}]}`,
		`{"reasoning":"see.","reasoning_details":[{"type":"reasoning.text","text":"see.","index":0}]}`,
		`{"reasoning_details":[{"type":"reasoning.text","signature":"seal","index":0}]}`,
	))
	out := encode(t, "openrouter", llm.Request{Model: "m", Messages: []llm.Message{resp.Message}}, false)
	assert.JSONEq(t, `{"role":"assistant","content":"","reasoning_details":[{"type":"reasoning.text","text":"Let me see.","signature":"seal","index":0}]}`,
		gjson.Get(out.Body, "messages.0").Raw)
}

func TestOlderAndForeignFieldsDecode(t *testing.T) {
	req := chat.DecodeRequest(post(t, atAzure, `{"messages":[
		{"role":"developer","content":[{"type":"text","text":"Be brief."}]},
		{"role":"function","name":"f","content":"{\"error\":\"down\"}"}],
		"tools":[{"type":"web_search"}],"functions":[{"name":"f"}],"function_call":{"name":"f"}}`))
	assert.Equal(t, llm.Request{
		Model: "prod", System: "Be brief.",
		Messages:   []llm.Message{{Role: llm.RoleTool, Parts: []llm.Part{llm.ToolResult{Name: "f", Content: `{"error":"down"}`, IsError: true}}}},
		Tools:      []llm.Tool{{Name: "web_search", Server: true}, {Name: "f"}},
		ToolChoice: llm.ToolChoice{Mode: llm.ChoiceRequired, Names: []string{"f"}},
	}, req)
}
