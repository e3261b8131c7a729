package mockprovider_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/llm"
	. "github.com/understudy/understudy/mockprovider" //nolint:revive // scripts read as users write them
)

const (
	responsesURL = "https://api.openai.com/v1/responses"
	geminiURL    = "https://generativelanguage.googleapis.com/v1beta/models/gemini-2.5-flash:generateContent"
)

func computing(stop llm.StopReason, parts ...llm.Part) Rule {
	return OnAny().Compute(func(llm.Request) (llm.Response, error) {
		return llm.Response{Message: llm.Message{Parts: parts}, Stop: stop}, nil
	})
}

func failing(err *llm.Error) Rule {
	return OnAny().Compute(func(llm.Request) (llm.Response, error) { return llm.Response{}, err })
}

func TestWhichRepliesArePossible(t *testing.T) {
	const (
		claude = `{"model":"m","max_tokens":9,"messages":[{"role":"user","content":"hi"}],`
		gemini = `{"contents":[{"parts":[{"text":"hi"}]}],`
		plain  = `{"model":"m","messages":[{"role":"user","content":"hi"}],"tools":[{"type":"function","function":{"name":"f"}}]}`
		search = claude + `"tools":[{"name":"f","input_schema":{}},{"type":"web_search_20250305","name":"web_search"}],`
		added  = `{"model":"m","max_tokens":9,"tool_choice":{"type":"tool","name":"f"},"messages":[{"role":"user","content":"hi"},{"role":"system","content":[` +
			`{"type":"tool_addition","tool":{"type":"tool_definition","definition":{"name":"f","input_schema":{"required":["n"]}}}}]}]}`
		upper  = gemini + `"tools":{"function_declarations":[{"name":"f","parameters_json_schema":{"type":"OBJECT","properties":{"n":{"anyOf":[{"type":["INTEGER","NULL"]}]},"type":{"type":"STRING","enum":["A"]}}}}]}}`
		prompt = "https://bedrock-runtime.us-east-1.amazonaws.com/model/arn:aws:bedrock:us-east-1:1:prompt%2FP/converse"
	)
	say, call := OnAny().Say("hi"), OnAny().Call("f", llm.Args{"n": 1, "type": "A"})
	twin := llm.ToolCall{ID: "a", Name: "f", Arguments: "{}"}
	for name, test := range map[string]struct {
		url, body string
		rule      Rule
		failure   string
	}{
		"tools in a cache":            {geminiURL, gemini + `"cachedContent":"cachedContents/a"}`, call, ""},
		"tools in a prompt template":  {responsesURL, `{"prompt":{"id":"pmpt_a"},"input":"hi"}`, call, ""},
		"tools in a Bedrock prompt":   {prompt, `{}`, call, ""},
		"tools in a toolset":          {anthropicURL, claude + `"tools":[{"type":"browser_toolset_20260801"}]}`, call, ""},
		"tools of an MCP server":      {anthropicURL, claude + `"tools":[{"type":"mcp_toolset"}]}`, call, "does not offer"},
		"a tool that a message adds":  {anthropicURL, added, call, ""},
		"its schema":                  {anthropicURL, added, OnAny().Call("f", nil), "missing properties"},
		"types in upper case":         {geminiURL, upper, call, ""},
		"are still enforced":          {geminiURL, upper, OnAny().Call("f", llm.Args{"n": "x"}), "break the schema"},
		"a forced call with no tools": {geminiURL, gemini + `"toolConfig":{"functionCallingConfig":{"mode":"ANY"}}}`, say, ""},
		"any tool, one the server's":  {anthropicURL, search + `"tool_choice":{"type":"any"}}`, say, ""},
		"a forced server tool":        {anthropicURL, search + `"tool_choice":{"type":"tool","name":"web_search"}}`, say, ""},
		"a forced tool beside it":     {anthropicURL, search + `"tool_choice":{"type":"tool","name":"f"}}`, say, "requires a call"},
		"the provider's word to end":  {anthropicURL, search + `"tool_choice":{"type":"tool","name":"f"}}`, say.Stop("end_turn"), "requires a call"},
		"a stop sequence":             {anthropicURL, claude + `"stream":true}`, say.Stop("stop_sequence"), ""},
		"a stop for no calls":         {chatURL, plain, say.Stop(llm.StopToolCalls), "makes none"},
		"a pause in Chat":             {chatURL, plain, say.Stop(llm.StopPause), `openai-chat dialect has no way to show the stop reason "pause"`},
		"a word that Responses drops": {responsesURL, `{"model":"m","input":"hi"}`, say.Stop("tired"), "no way to show"},
		"arguments cut at the limit":  {chatURL, plain, computing(llm.StopTokenLimit, llm.ToolCall{Name: "f", Arguments: `{"a":`}), ""},
		"arguments cut for no reason": {chatURL, plain, computing("", llm.ToolCall{Name: "f", Arguments: `{"a":`}), "not valid JSON"},
		"arguments left out":          {chatURL, plain, computing("", llm.ToolCall{Name: "f"}), ""},
		"arguments in a list":         {chatURL, plain, computing("", llm.ToolCall{Name: "f", Arguments: "[1]"}), `want "object"`},
		"two calls to functions":      {chatURL, `{"model":"m","messages":[{"role":"user","content":"hi"}],"functions":[{"name":"f"}]}`, call.Call("f", nil), "parallel calls off"},
		"one id twice":                {chatURL, plain, computing("", twin, twin), `two calls the id "a"`},
		"a pointer as a part":         {chatURL, plain, computing("", &llm.Text{Text: "x"}).WrongOnPurpose(), "part 1 of its computed reply is a *llm.Text"},
		"media":                       {chatURL, plain, computing("", llm.Text{}, llm.Media{}), "part 2 of its computed reply is a llm.Media"},
		"a nil *llm.Error":            {chatURL, plain, failing(nil), "not a nil error"},
		"an empty error":              {chatURL, plain, failing(&llm.Error{}), "no kind and no status"},
		"no HTTP status":              {chatURL, plain, failing(&llm.Error{Status: 7}), "status 7"},
		"a client's error":            {chatURL, plain, failing(&llm.Error{Kind: llm.KindTransport}), "use the fault Reset"},
	} {
		t.Run(name, func(t *testing.T) {
			m := open(t, Script{test.rule})
			resp, _ := post(t, m.Client(), test.url, test.body)
			if test.failure == "" {
				assert.NoError(t, m.Close())
				return
			}
			assert.ErrorContains(t, m.Close(), test.failure)
			assert.Equal(t, "script", resp.Header.Get("X-Understudy-Error"))
		})
	}
}

func TestACallToAToolsetNamesItsFamily(t *testing.T) {
	for _, stream := range []string{"false", "true"} {
		m := New(t, Script{OnAny().Call("f", nil).Call("navigate", nil)})
		post(t, m.Client(), anthropicURL, `{"model":"m","max_tokens":9,"stream":`+stream+`,"messages":[{"role":"user","content":"hi"}],`+
			`"tools":[{"name":"f","input_schema":{}},{"type":"browser_toolset_20260801"}]}`)
		calls := m.Transcript().Steps[0].Response.Message.ToolCalls()
		require.Len(t, calls, 2)
		assert.Empty(t, calls[0].Native.Data)
		assert.JSONEq(t, `{"toolset_name":"browser"}`, string(calls[1].Native.Data))
	}
}

func TestACallToACustomToolIsFreeText(t *testing.T) {
	for stream, want := range map[string]string{"false": `"custom":{"name":"sql","input":"select 1"}`, "true": `"custom":{"input":"select 1"}`} {
		m := New(t, Script{OnAny().Call("sql", llm.Args{"input": "select 1"})})
		_, body := post(t, m.Client(), chatURL, `{"model":"m","stream":`+stream+`,"messages":[{"role":"user","content":"hi"}],"tools":[{"type":"custom","custom":{"name":"sql"}}]}`)
		assert.Contains(t, body, want)
		assert.NotContains(t, body, "function")
	}
}

func TestEveryDialectCarriesARefusalsText(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect llm.Dialect) {
		resp, err := newChat(New(t, Script{OnAny().Refuse("No.")}, WithDialect(dialect))).say("go")
		require.NoError(t, err)
		require.Len(t, resp.Message.Parts, 1)
		assert.Contains(t, fmt.Sprint(resp.Message.Parts[0]), "No.")
	})
}

func TestImpossibleUsageIsRefusedOnLoad(t *testing.T) {
	for usage, want := range map[llm.Usage]string{
		{OutputTokens: -1}:                "negative",
		{InputTokens: 1, CachedTokens: 5}: "include the cached tokens",
		{ReasoningTokens: 5}:              "reasoning tokens in OutputTokens",
	} {
		assert.ErrorContains(t, Script{OnAny().Say("hi").Usage(usage)}.Validate(), want)
	}
}
