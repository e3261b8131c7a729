package openairesponses

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRules(t *testing.T) {
	withID := func(id string) string { return strings.Replace(callA, "{", `{"id":"`+id+`",`, 1) }
	renamed := func(item, id string) string { return strings.Replace(item, `"a"`, `"`+id+`"`, 1) }
	tools := func(fields string) string {
		return `"tools":[{"type":"web_search"},{"type":"function",` + fields + `}],`
	}
	const open = `"name":"f","parameters":{"type":"object","properties":{"a":{"type":"string"}}}`
	long := strings.Repeat("é", 64)

	for name, c := range map[string]struct {
		settings string
		input    []string
		want     string
	}{
		"a second call is open":           {"", []string{user, callA, outputA, renamed(callA, "b")}, "call-without-output at input[3]"},
		"the output comes first":          {"", []string{outputA, callA}, "call-without-output at input[1]"},
		"a message before the output":     {"", []string{callA, user, outputA}, ""},
		"a late stray output":             {"", []string{callA, outputA, renamed(outputA, "b")}, "output-without-call at input[2]"},
		"an output for a tool search":     {"", []string{`{"type":"tool_search_call","call_id":"a"}`, outputA}, ""},
		"an output in a conversation":     {`"conversation":{"id":"conv_1"},`, []string{outputA}, ""},
		"reasoning comes last":            {"", []string{user, reasoning}, "reasoning-without-following-item at input[1]"},
		"reasoning before a bare message": {"", []string{reasoning, `{"role":"assistant","content":"Hello"}`}, "reasoning-without-following-item at input[0]"},
		"reasoning twice, then its item":  {"", []string{reasoning, reasoning, saidWithID}, ""},
		"reasoning without an id":         {"", []string{`{"type":"reasoning","summary":[]}`, user}, ""},
		"reasoning for an older model":    {`"model":"gpt-4o",`, []string{reasoning, user}, ""},
		"unstored reasoning":              {`"store":false,`, []string{user, reasoning, saidWithID}, "unstored-item-reference at input[1]"},
		"sealed reasoning":                {`"store":false,`, []string{`{"type":"reasoning","id":"rs_1","encrypted_content":"x"}`, user}, ""},
		"an unknown reference":            {"", []string{`{"type":"item_reference","id":"fc_9"}`, outputA}, "unstored-item-reference at input[0]"},
		"a call with an item id":          {"", []string{withID("fc_1"), outputA}, ""},
		"a call with another id":          {"", []string{user, user, withID("a"), outputA}, "item-id-prefix at input[2].id"},
		"a call id of 64 characters":      {"", []string{renamed(callA, long), renamed(outputA, long)}, ""},
		"a longer one in an output":       {"", []string{user, renamed(outputA, long+"x")}, "call-id-too-long at input[1].call_id"},
		"input_text from the assistant":   {"", []string{`{"role":"assistant","content":[{"type":"refusal"},{"type":"input_text"}]}`}, "assistant-input-text at input[0].content[1]"},
		"a chat tool":                     {tools(`"function":{"name":"f"}`), []string{user}, "chat-style-tool at tools[1].name"},
		"a dotted tool":                   {tools(`"name":"a.b"`), []string{user}, "tool-name-pattern at tools[1].name"},
		"a dotted call":                   {"", []string{strings.Replace(callA, "look", "a.b", 1), outputA}, "tool-name-pattern at input[0].name"},
		"an open object":                  {tools(open), []string{user}, ""},
		"a strict open object":            {tools(open + `,"strict":true`), []string{user}, "strict-additional-properties at tools[1].parameters"},
		"an array without items":          {tools(`"name":"f","parameters":{"properties":{"a":{"type":"array"}}}`), []string{user}, "array-schema-without-items at tools[1].parameters.properties.a"},
		"a strict format": {`"text":{"format":{"type":"json_schema","strict":true,"schema":{"type":"object","additionalProperties":false,"properties":{"a":{}}}}},`,
			[]string{user}, "strict-required-incomplete at text.format.schema"},
		"a choice without tools": {`"tool_choice":"auto",`, []string{user}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, c.want, refusal(New(), ask(t, c.settings, c.input...)))

			elsewhere := ask(t, c.settings, c.input...)
			elsewhere.URL.Host = "localhost:11434"
			assert.Empty(t, refusal(New(), elsewhere))
		})
	}
}

func TestRequiredFields(t *testing.T) {
	for body, want := range map[string]string{
		`{"input":"Hi"}`:                        "required-fields at model",
		`{"model":"m"}`:                         "required-fields at input",
		`{"model":"m","input":{"role":"user"}}`: "required-fields at input",
		`{"model":"m","input":"Hi"}`:            "",
		`{"prompt":{"id":"pmpt_1"}}`:            "",
	} {
		assert.Equal(t, want, refusal(New(), requestTo(t, http.MethodPost, "https://acme.openai.azure.com/openai/v1/responses", body)), body)
	}
}
