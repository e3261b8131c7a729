package anthropic_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/anthropic"
	"github.com/understudy/understudy/internal/wire/wiretest"
)

var messagesAPI = anthropic.New()

const (
	words  = `{"type":"text","text":"Go on."}`
	cached = `{"type":"text","text":"Go on.","cache_control":{"type":"ephemeral"}}`
	search = `{"type":"server_tool_use","id":"srvtoolu_1","name":"web_search","input":{}}`
	aside  = `{"role":"system","content":"Be kind."}`
)

func user(blocks ...string) string {
	return `{"role":"user","content":[` + strings.Join(blocks, ",") + `]}`
}

func model(blocks ...string) string {
	return `{"role":"assistant","content":[` + strings.Join(blocks, ",") + `]}`
}

func use(id string) string    { return `{"type":"tool_use","id":"` + id + `","name":"f","input":{}}` }
func result(id string) string { return `{"type":"tool_result","tool_use_id":"` + id + `"}` }
func tool(name string) string { return `{"name":"` + name + `","input_schema":{"type":"object"}}` }

func thought(text, signature string) string {
	return `{"type":"thinking","thinking":"` + text + `","signature":"` + signature + `"}`
}

// body returns an acceptable request, in which members replace those of their name.
func body(members string) string {
	return `{"model":"claude-sonnet-4-5","max_tokens":9,"messages":[` + user(words) + `],` + members + `}`
}

func TestRulesHoldLaterInAConversation(t *testing.T) {
	for name, c := range map[string]struct {
		messages []string
		want     string
	}{
		"one of two unanswered":     {[]string{model(use("a"), use("b")), user(result("a"))}, "tool-use-without-result at messages[3].content[1]"},
		"closing call":              {[]string{model(use("a"))}, "tool-use-without-result at messages[3].content[0]"},
		"answered a turn late":      {[]string{model(use("a")), user(words), model(words), user(result("a"))}, "tool-result-without-use at messages[6].content[0]"},
		"result of an earlier turn": {[]string{model(words), user(result("first"))}, "tool-result-without-use at messages[4].content[0]"},
		"result twice":              {[]string{model(use("a")), user(result("a")), user(result("a"))}, "duplicate-tool-result at messages[5].content[0]"},
		"text between results":      {[]string{model(use("a"), use("b")), user(result("a"), words), user(result("b"))}, "tool-result-not-first at messages[5].content[0]"},
		"id twice":                  {[]string{model(use("a"), use("a")), user(result("a"))}, "duplicate-tool-use-id at messages[3].content[1]"},
		"empty id":                  {[]string{model(use("")), user(result(""))}, "tool-use-id-pattern at messages[3].content[0]"},
		"no input":                  {[]string{model(`{"type":"tool_use","id":"a","name":"f"}`), user(result("a"))}, "tool-input-not-object at messages[3].content[0]"},
		"empty text":                {[]string{user(words, `{"type":"text","text":""}`)}, "empty-text-block at messages[3].content[1]"},
		"empty user message":        {[]string{`{"role":"user","content":""}`}, "empty-message-content at messages[3]"},
		"edited thinking":           {[]string{model(thought("b", wire.Sign("a")), words), user(words)}, "invalid-thinking-signature at messages[3].content[0]"},
		"tool role":                 {[]string{`{"role":"tool","content":"4"}`}, "required-fields at messages[3].role"},
		"null content":              {[]string{`{"role":"assistant","content":null}`}, "required-fields at messages[3].content"},
		"five marks":                {[]string{user(cached, cached, cached), user(cached, cached)}, "too-many-cache-breakpoints at messages[4]"},

		"split turns":         {messages: []string{model(use("a")), model(use("b")), user(result("b")), user(result("a"), words)}},
		"id used again":       {messages: []string{model(use("first")), user(result("first"))}},
		"later system":        {messages: []string{aside, model(use("a")), user(result("a")), `{"role":"system","content":[]}`}},
		"server tool":         {messages: []string{model(search), user(words)}},
		"closing empty":       {messages: []string{model()}},
		"blank beside text":   {messages: []string{user(words, `{"type":"text","text":" "}`)}},
		"signatures":          {messages: []string{model(thought("a", wire.Sign("a")), thought("", "real")), user(words)}},
		"four marks and null": {messages: []string{user(cached, cached, cached, cached, `{"type":"text","text":"a","cache_control":null}`)}},
	} {
		t.Run(name, func(t *testing.T) {
			history := append([]string{user(words), model(use("first")), user(result("first"))}, c.messages...)
			r := wiretest.Post(t, "/v1/messages", body(`"messages":[`+strings.Join(history, ",")+`]`))
			assert.Equal(t, c.want, wiretest.Verdict(messagesAPI, r))
		})
	}
}

func TestRulesOnSettings(t *testing.T) {
	const newVersion, forced = `"anthropic_version":"2026-10-21",`, `"tool_choice":{"type":"tool","name":"f"},`
	for members, want := range map[string]string{
		`"model":""`:                 "required-fields at model",
		`"messages":"Hi"`:            "required-fields at messages",
		`"messages":[]`:              "required-fields at messages",
		`"tools":[{"name":"f"}]`:     "required-fields at tools[0].input_schema",
		`"max_tokens":null`:          "max-tokens-missing at max_tokens",
		`"messages":[` + aside + `]`: "system-role-first at messages[0]",

		`"tools":[` + tool(strings.Repeat("n", 128)) + `]`:                                 "",
		`"tools":[` + tool("f") + `,` + tool(strings.Repeat("n", 129)) + `]`:               "tool-name-pattern at tools[1].name",
		`"tools":[{"type":"web_search_1","name":"web_search"},` + tool("web_search") + `]`: "duplicate-tool-names at tools[1].name",
		forced + `"tools":[{"type":"mcp_toolset"},{"type":"mcp_toolset"}]`:                 "",
		forced + `"tools":[]`: "tool-choice-undeclared at tool_choice.name",
		forced + `"tools":[` + tool("f") + `],"thinking":{"type":"enabled"}`:                                  "thinking-with-forced-tool at tool_choice",
		forced + `"tools":[` + tool("f") + `],"thinking":{"type":"adaptive"}`:                                 "",
		`"tools":[{"name":"f","input_schema":{"oneOf":[]}}]`:                                                  "schema-top-level-combinator at tools[0].input_schema",
		`"tools":[{"name":"f","input_schema":{"properties":{"oneOf":{"anyOf":[]}}}}]`:                         "",
		`"output_config":{"format":{"schema":{"type":"array","items":{"type":"object"}}}}`:                    "output-schema-open-object at output_config.format.schema",
		`"output_config":{"format":{"schema":{"type":"object","additionalProperties":false}},"effort":"low"}`: "",

		`"anthropic_version":"vertex-2023-10-16","temperature":0`:                               "",
		newVersion + `"temperature":null`:                                                       "",
		newVersion + `"top_k":5`:                                                                "removed-in-version at top_k",
		newVersion + `"messages":[` + model(`{"type":"document"}`) + `]`:                        "removed-in-version at messages[0].content[0]",
		newVersion + `"messages":[` + user(`{"type":"text","text":"a","citations":[{}]}`) + `]`: "removed-in-version at messages[0].content[0]",
	} {
		assert.Equal(t, want, wiretest.Verdict(messagesAPI, wiretest.Post(t, "/v1/messages", body(members))), members)
	}
}

func TestTheVersionHeaderDecidesOnTemperature(t *testing.T) {
	for version, want := range map[string]string{"": "", "2023-06-01": "", "2026-10-21": "removed-in-version at temperature"} {
		r := wiretest.Post(t, "/v1/messages", body(`"temperature":0`))
		r.Header.Set("Anthropic-Version", version)
		assert.Equal(t, want, wiretest.Verdict(messagesAPI, r), version)
	}
}

func TestPrefillIsRefusedOnlyByTheModelsKnownTo(t *testing.T) {
	for name, refused := range map[string]bool{
		"claude-sonnet-4-6": true, "claude-opus-4-8-20260528": true, "us.anthropic.claude-opus-4-6-v1": true, "claude-fable-5@default": true,
		"claude-sonnet-4-5": false, "claude-opus-4-20250514": false, "claude-opus-5": false, "claude-sonnet-5-5": false,
	} {
		verdict := func(closing string) string {
			return wiretest.Verdict(messagesAPI, wiretest.Post(t, "/v1/messages", body(`"model":"`+name+`","messages":[`+user(words)+`,`+closing+`]`)))
		}
		assert.Equal(t, refused, verdict(model(words)) == "prefill-unsupported at messages[1]", name)
		assert.Empty(t, verdict(model(words, search)), "a paused turn on %s", name)
	}
}
