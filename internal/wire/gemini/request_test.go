package gemini_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

func TestRouting(t *testing.T) {
	for path, want := range map[string]wire.Framing{
		flash2: wire.Whole, vertex: wire.Whole, sse3: wire.SSECRLF,
		"/gateway/v1/models/m:streamGenerateContent?%24alt=json%3Benum-encoding%3Dint": wire.JSONArray,
		"/v1beta/tunedModels/mine:generateContent?alt=sse":                             wire.Whole,
	} {
		assert.True(t, dialect.Routes(post(t, path, "")), path)
		assert.Equal(t, want, dialect.Framing(post(t, path, "")), path)
	}
	for _, path := range []string{"/v1beta/cachedContents", "/v1/models/m:countTokens", "/v1/publishers/google/models/m:computeTokens"} {
		r := post(t, path, history(user(text)))
		assert.False(t, dialect.Routes(r) || dialect.Recognises(r), path)
	}
	assert.True(t, dialect.Recognises(post(t, "/proxy", history(user(text)))))
	assert.False(t, dialect.Recognises(post(t, "/orders", `{"contents":[{"parts":[{"sku":1}]}]}`)))
}

func TestSnakeCaseAndNumericEnums(t *testing.T) {
	got := dialect.DecodeRequest(post(t, vertex, `{
		"system_instruction":{"parts":[{"text":"Be brief."},{"text":"Be kind."}]},
		"contents":[{"parts":[{"inline_data":{"mime_type":"image/png","data":"AA=="}},{"file_data":{"file_uri":"gs://a"},"text":null}]}],
		"tools":[{"function_declarations":[{"name":"look","parameters":{"type":6}}],"google_search":{}}],
		"tool_config":{"function_calling_config":{"mode":2,"allowed_function_names":["look"]}},
		"generation_config":{"temperature":0,"max_output_tokens":"9","thinking_config":{"thinking_budget":-1},
			"response_mime_type":"application/json","response_schema":{"type":"STRING"}}}`))
	assert.Equal(t, llm.Request{
		Model: "gemini-2.5-flash", System: "Be brief.\n\nBe kind.",
		Messages:    []llm.Message{{Role: llm.RoleUser, Parts: []llm.Part{llm.Media{MIMEType: "image/png", Base64: "AA=="}, llm.Media{URL: "gs://a"}}}},
		Tools:       []llm.Tool{{Name: "look", Schema: `{"type":"object"}`}, {Name: "googleSearch", Server: true}},
		ToolChoice:  llm.ToolChoice{Mode: llm.ChoiceRequired, Names: []string{"look"}},
		Format:      &llm.Format{Schema: `{"type":"string"}`},
		Temperature: new(0.0), MaxTokens: 9,
	}, got)
}

func TestOwnSchemaBecomesJSONSchema(t *testing.T) {
	for own, want := range map[string]string{
		`{"type":"STRING","nullable":true,"enum":["a"]}`:                            `{"type":["string","null"],"enum":["a",null]}`,
		`{"type":"INTEGER","enum":["1","2"],"example":1}`:                           `{"type":"integer","enum":[1,2],"examples":[1]}`,
		`{"type":"ARRAY","items":{"type":2},"min_items":"1","maxItems":"0"}`:        `{"type":"array","items":{"type":"number"},"minItems":1}`,
		`{"any_of":[{"type":"BOOLEAN"}],"nullable":true,"enum":[],"type":0}`:        `{"anyOf":[{"type":"boolean"},{"type":"null"}]}`,
		`{"properties":{"a_b":{"ref":"#/defs/X"},"type":{}},"propertyOrdering":[]}`: `{"properties":{"a_b":{"$ref":"#/$defs/X"},"type":{}}}`,
		`{"defs":{"X":{"type":"NULL"}},"required":["a_b"],"description":"A"}`:       `{"$defs":{"X":{"type":"null"}},"required":["a_b"],"description":"A"}`,
	} {
		tools := dialect.DecodeRequest(post(t, vertex, declaring(`{"name":"a","parameters":`+own+`}`))).Tools
		assert.JSONEq(t, want, string(tools[0].Schema), own)
	}
}

func TestResultsAreUnwrapped(t *testing.T) {
	for response, want := range map[string]llm.ToolResult{
		`{"output":"4 C"}`:           {Content: "4 C"},
		`{"result":{"id":7}}`:        {Content: `{"id":7}`},
		`{"output":{"result":1}}`:    {Content: `{"result":1}`},
		`{"output":1,"unit":"C"}`:    {Content: `{"output":1,"unit":"C"}`},
		`{"error":"no city"}`:        {Content: `{"error":"no city"}`, IsError: true},
		`{"error":null,"degrees":4}`: {Content: `{"error":null,"degrees":4}`},
		`null`:                       {},
	} {
		got := dialect.DecodeRequest(post(t, flash2, history(user(`{"functionResponse":{"response":`+response+`}}`)))).Messages[0]
		assert.Equal(t, llm.Message{Role: llm.RoleTool, Parts: []llm.Part{want}}, got, response)
	}
}

func encode(t *testing.T, req llm.Request) (wire.Outgoing, gjson.Result) {
	out, err := dialect.EncodeRequest(req, false, dialect.Vendors()[0], "made-up")
	require.NoError(t, err)
	return out, gjson.Parse(out.Body).Get("contents")
}

func TestSettingsRoundTrip(t *testing.T) {
	for _, choice := range []llm.ToolChoice{{}, {Mode: llm.ChoiceNone}, {Mode: llm.ChoiceRequired}, {Names: []string{"look"}}} {
		req := llm.Request{
			Model: "gemini-3-pro-preview", Messages: []llm.Message{llm.UserMessage("Hi")}, ToolChoice: choice,
			Tools:  []llm.Tool{{Name: "look"}, {Name: "urlContext", Server: true}},
			Format: &llm.Format{Schema: `{"type":"object"}`}, Temperature: new(0.0), MaxTokens: 5, ThinkingBudget: 512,
		}
		out, _ := encode(t, req)
		assert.Equal(t, "made-up", out.Header.Get("X-Goog-Api-Key"))
		assert.Equal(t, req, dialect.DecodeRequest(post(t, out.Path, out.Body)))
	}
}

func TestAPIVersionIsAddedOnce(t *testing.T) {
	for base, want := range map[string]string{"http://127.0.0.1": "/v1beta/models/a%20b:generateContent", "http://127.0.0.1/v1/": "/models/a%20b:generateContent"} {
		out, err := dialect.EncodeRequest(llm.Request{Model: "models/a b"}, false, wire.Vendor{BaseURL: base}, "")
		require.NoError(t, err)
		assert.Equal(t, want, out.Path)
	}
}

func TestUnsendableRequests(t *testing.T) {
	for want, req := range map[string]llm.Request{
		"no model":        {},
		`tool "look"`:     {Model: "m", Tools: []llm.Tool{{Name: "look", Schema: "{"}}},
		"response schema": {Model: "m", Format: &llm.Format{Schema: "{"}},
		"temperature":     {Model: "m", Temperature: new(math.NaN())},
	} {
		_, err := dialect.EncodeRequest(req, false, wire.Vendor{}, "")
		assert.ErrorContains(t, err, want)
	}
}

func TestModelPartsGoBackUnchanged(t *testing.T) {
	turn := model(`{"text":"Hm","thought":true,"thoughtSignature":"YQ=="}`, `{"executableCode":{"code":"1"},"thoughtSignature":"Yg=="}`,
		`{"inlineData":{"data":"AA=="},"thoughtSignature":"Yw=="}`, `{"text":"So","thoughtSignature":"ZA=="}`,
		`{"functionCall":{"name":"look","args":{"n":9007199254740993},"id":"x1"},"thoughtSignature":"ZQ=="}`)
	resp, failure := read(200, wire.Whole, `{"candidates":[{"content":`+turn+`}]}`)
	require.Nil(t, failure)
	_, contents := encode(t, llm.Request{Model: "gemini-3-pro-preview", Messages: []llm.Message{llm.UserMessage("Hi"), resp.Message}})
	assert.Equal(t, turn, contents.Get("1").Raw)
}

func TestTrimmedForeignHistoryWithMedia(t *testing.T) {
	req := llm.Request{Model: "gemini-3-pro-preview", Messages: []llm.Message{
		{Role: llm.RoleAssistant, Parts: []llm.Part{llm.ToolCall{ID: "call_1", Name: "look", Arguments: `{"a":`}}},
		{Role: llm.RoleTool, Parts: []llm.Part{llm.ToolResult{CallID: "call_1", Content: `"quoted"`, Media: []llm.Media{{MIMEType: "image/png", Base64: "AA=="}}}}},
	}}
	out, contents := encode(t, req)
	r := post(t, out.Path, out.Body)
	for _, rule := range dialect.Rules() {
		assert.Nil(t, rule.Check(r), rule.ID)
	}
	assert.Equal(t, "{}", contents.Get("1.parts.0.functionCall.args").Raw)
	want := req.Messages[1].Parts[0].(llm.ToolResult)
	want.Name = "look"
	assert.Equal(t, []llm.Part{want}, dialect.DecodeRequest(r).Messages[2].Parts)

	req.Model = "gemini-2.5-flash"
	_, contents = encode(t, req)
	assert.Equal(t, "AA==", contents.Get("2.parts.1.inlineData.data").Str)
	assert.False(t, contents.Get("1.parts.0.thoughtSignature").Exists())
}
