package mockprovider_test

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/llm"
	. "github.com/understudy/understudy/mockprovider" //nolint:revive // scripts read as users write them
)

func TestOddRequestsThatProvidersAccept(t *testing.T) {
	const (
		user, said = `{"role":"user","content":"a"}`, `{"role":"assistant","content":"b"}`
		use        = `{"role":"assistant","content":[{"type":"tool_use","id":"x","name":"f","input":{}}]},{"role":"user","content":[{"type":"tool_result","tool_use_id":"x"}]}`
		long       = "a_name_that_goes_on_and_on_until_it_is_longer_than_sixty_four_characters"
		chatCall   = `{"id":"x","type":"function","function":{"name":"f","arguments":"{oops"}}`
		chatResult = `{"role":"tool","tool_call_id":"x","content":""}`
		chatTool   = `{"type":"function","function":{"name":"` + long + `"}}`
		output     = `{"type":"function_call_output","call_id":"x","output":""}`
		ask        = `{"role":"user","parts":[{"text":"a"}]}`
		call       = `{"role":"model","parts":[{"functionCall":{"name":"f"}}]}`
		response   = `{"functionResponse":{"name":"g"}}`
		functions  = `"functionDeclarations":[{"name":"f","parameters":{"type":"OBJECT"}},{"name":"g","parametersJsonSchema":` +
			`{"type":"object","additionalProperties":false,"properties":{"a":{"$ref":"#"},"b":{"type":["array","null"]}}}}]`
		text       = `{"role":"user","content":[{"text":"a"}]}`
		toolUse    = `{"toolUse":{"toolUseId":"functions.f:0","name":"f","input":{}}}`
		toolResult = `{"toolResult":{"toolUseId":"functions.f:0","content":[{"text":"r"}]}}`
		toolConfig = `"toolConfig":{"tools":[{"toolSpec":{"name":"f","inputSchema":{"json":{}}}}]}`
		bedrock    = "https://bedrock-runtime.us-east-1.amazonaws.com/model/"
	)
	claude := func(model, settings string, messages ...string) string {
		return `{"model":"claude-` + model + `","max_tokens":2000,` + settings + `"messages":[` + strings.Join(messages, ",") + `]}`
	}
	for address, bodies := range map[string][]string{
		anthropicURL: {
			claude("sonnet-4-5", "", said, said, user, user, said),
			claude("opus-4-8", "", user, `{"role":"system","content":"c"}`),
			claude("opus-4-6", `"thinking":{"type":"enabled","budget_tokens":1024},`, user, use, use),
			claude("opus-4-8", `"thinking":{"type":"adaptive"},"tool_choice":{"type":"any"},"tools":[{"name":"g","input_schema":{"type":"object"}}],`, user, use),
			claude("opus-4-8", "", user, `{"role":"assistant","content":[{"type":"thinking","thinking":"","signature":"c2ln"},{"type":"text","text":" "},{"type":"text","text":"b"}]}`, user),
		},
		chatURL: {
			`{"model":"gpt-5","messages":[` + user + `,{"role":"assistant","content":"","tool_calls":[` + chatCall + `,` + chatCall + `]},` + chatResult + `,` + chatResult + `,{"role":"system","content":"c"}]}`,
			`{"model":"gpt-5","messages":[` + user + `],"tools":[` + chatTool + `,` + chatTool + `],"tool_choice":{"type":"function","function":{"name":"other"}}}`,
		},
		responsesURL: {
			`{"model":"gpt-5","tool_choice":"auto","input":[{"type":"tool_search_call","call_id":"x"},` + output + `]}`,
			`{"model":"gpt-5","input":[` + user + `,{"type":"function_call","id":"fc_1","call_id":"x","name":"f","arguments":"{}"},` + output + `,{"type":"reasoning","summary":[]},` + said + `,` + user + `]}`,
		},
		geminiURL: {
			`{"contents":[` + ask + `,` + ask + `,` + call + `,` + call + `,{"role":"user","parts":[` + response + `,` + response + `,{"text":""}]}]}`,
			`{"contents":[` + ask + `,` + call + `,` + ask + `,{"role":"model","parts":[{"thoughtSignature":"c2ln"}]},` + ask + `],"tools":{` + functions + `}}`,
			`{"contents":[` + ask + `],"toolConfig":{"functionCallingConfig":{"mode":"ANY"}}}`,
		},
		strings.Replace(geminiURL, "2.5", "3", 1): {
			`{"contents":[` + ask + `,{"role":"model","parts":[{"functionCall":{"name":"f"},"thoughtSignature":"c2tpcF90aG91Z2h0X3NpZ25hdHVyZV92YWxpZGF0b3I="},{"functionCall":{"name":"f"}}]},` +
				`{"role":"user","parts":[` + response + `,` + response + `]}],"tools":[{` + functions + `},{"googleSearch":{}}],"generationConfig":{"responseMimeType":"application/json"}}`,
		},
		bedrock + "anthropic.claude-sonnet-4-5/converse": {
			`{"messages":[{"role":"assistant","content":[{"text":"\n"},{"text":"b"},` + toolUse + `]},{"role":"user","content":[` + toolResult + `,{"text":"a"}]},` + text + `],` + toolConfig + `}`,
		},
		bedrock + "amazon.nova-pro/converse": {
			`{"messages":[` + text + `,{"role":"assistant","content":[` + toolUse + `,` + toolResult + `]}],` + toolConfig + `}`,
		},
	} {
		m := New(t, anything)
		parsed, err := url.Parse(address)
		require.NoError(t, err)
		for _, body := range bodies {
			resp, _ := post(t, m.Client(), address, body)
			assert.Equal(t, http.StatusOK, resp.StatusCode, body)
			resp, _ = post(t, http.DefaultClient, m.URL()+parsed.Path, body)
			assert.Equal(t, http.StatusOK, resp.StatusCode, body)
		}
	}
}

func TestAScriptFollowsAChainOfStoredResponses(t *testing.T) {
	script := slices.Clone(ordersScript)
	script[1] = script[1].FailOnce(Overload())
	m := open(t, script)
	send := func(previous gjson.Result, input string) gjson.Result {
		_, body := post(t, m.Client(), responsesURL, `{"model":"gpt-5","previous_response_id":`+cmp.Or(previous.Get("id").Raw, "null")+`,"input":`+input+
			`,"tools":[{"type":"function","name":"resolve_customer"},{"type":"function","name":"fetch_orders"}]}`)
		return gjson.Parse(body)
	}
	answer := func(previous gjson.Result, output string) gjson.Result {
		return send(previous, `[{"type":"function_call_output","call_id":`+previous.Get("output.0.call_id").Raw+`,"output":`+strconv.Quote(output)+`}]`)
	}
	first := send(gjson.Result{}, `"Ada Lovelace"`)
	require.True(t, answer(first, `{"customer_id":"C-1"}`).Get("error").IsObject())
	second, branch := answer(first, `{"customer_id":"C-1"}`), answer(first, `{"customer_id":"C-2"}`)
	assert.Equal(t, "Customer C-1 has 3 recent orders.", answer(second, `{"order_count":3}`).Get("output.0.content.0.text").Str)
	assert.Equal(t, "Customer C-2 has 4 recent orders.", answer(branch, `{"order_count":4}`).Get("output.0.content.0.text").Str)
	assert.Len(t, llm.PartsOf[llm.ToolResult](m.Transcript().Steps[5].Request.Messages...), 2)

	assert.Contains(t, send(second, `"never mind"`).Raw, "No tool output found")
	assert.ErrorContains(t, m.Close(), "request 7 would be refused")
}
