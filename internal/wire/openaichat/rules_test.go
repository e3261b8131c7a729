package openaichat_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const user = `{"role":"user","content":"Go on."}`

func calls(ids ...string) string {
	items := make([]string, len(ids))
	for i, id := range ids {
		items[i] = `{"id":"` + id + `","type":"function","function":{"name":"look","arguments":"{"}}`
	}
	return calling(strings.Join(items, ","))
}

func calling(items string) string { return `{"role":"assistant","tool_calls":[` + items + `]}` }

func result(id string) string { return `{"role":"tool","tool_call_id":"` + id + `","content":""}` }

func history(messages ...string) string {
	return `{"model":"gpt-4o","messages":[` + strings.Join(messages, ",") + `]}`
}

func with(fields string) string { return `{"model":"gpt-4o","messages":[` + user + `],` + fields + `}` }

func withTool(function string) string {
	return with(`"tools":[{"type":"function","function":{"name":"first"}},{"type":"function","function":` + function + `}]`)
}

func TestEachMistakeBreaksOneRule(t *testing.T) {
	long := strings.Repeat("x", 65)
	for _, c := range []struct{ body, want string }{
		{`{"messages":[` + user + `]}`, "required-fields at model"},
		{`{"model":"gpt-4o"}`, "required-fields at messages"},
		{`{"model":"gpt-4o","messages":"hi"}`, "required-fields at messages"},
		{history(), "required-fields at messages"},
		{history(user, `{"role":"model","content":"x"}`), "required-fields at messages[1].role"},
		{history(user, `{"content":"x"}`), "required-fields at messages[1].role"},
		{with(`"tools":[{"type":"function","name":"flat"}]`), "required-fields at tools[0].function"},

		{history(user, calls("a"), result("a"), calls("b", "c"), result("b")), "tool-call-without-result at messages[3].tool_calls"},
		{history(user, calls("a"), user, calls("a"), result("a")), "tool-call-without-result at messages[1].tool_calls"},
		{history(user, calls("a"), result("z")), "tool-call-without-result at messages[2].tool_call_id"},
		{history(user, calls("a", "b"), result("a"), user, result("b")), "tool-result-not-adjacent at messages[3]"},
		{history(user, calls("a"), calls("b"), result("a"), result("b")), "tool-result-not-adjacent at messages[2]"},
		{history(result("a"), user), "tool-result-without-call at messages[0]"},
		{history(user, calls("a"), result("a"), user, result("a")), "tool-result-without-call at messages[4]"},
		{history(user, calls("a"), result("a"), result("z")), "tool-result-without-call at messages[3].tool_call_id"},

		{history(user, user, `{"role":"assistant"}`, user), "null-content at messages[2].content"},
		{history(`{"role":"system","content":null}`, user), "null-content at messages[0].content"},
		{history(user, calling(""), user), "empty-tool-calls at messages[1].tool_calls"},
		{history(user, calls("a", long), result("a"), result(long)), "tool-call-id-too-long at messages[1].tool_calls[1].id"},
		{history(user, calling(`{"id":"a","function":{"name":"f","arguments":null}}`), result("a")), "arguments-not-string at messages[1].tool_calls[0].function.arguments"},
		{history(user, calling(`{"id":"a","function":{"name":"f"}}`), result("a")), "arguments-not-string at messages[1].tool_calls[0].function.arguments"},
		{history(user, calling(`{"id":"a","function":{"name":"a b","arguments":""}}`), result("a")), "tool-name-pattern at messages[1].tool_calls[0].function.name"},

		{withTool(`{"name":"files.read"}`), "tool-name-pattern at tools[1].function.name"},
		{with(`"functions":[{"name":""}]`), "tool-name-pattern at functions[0].name"},
		{withTool(`{"name":"f","parameters":{"$defs":{"row":{"type":"array"}}}}`), "array-schema-without-items at tools[1].function.parameters.$defs.row"},
		{withTool(`{"name":"f","strict":true,"parameters":{"type":"object","additionalProperties":false,"required":["a"],"properties":{"a":{"type":"object"}}}}`),
			"strict-additional-properties at tools[1].function.parameters.properties.a"},
		{with(`"response_format":{"type":"json_schema","json_schema":{"name":"n","strict":true,"schema":{"type":"object"}}}`), "strict-additional-properties at response_format"},
		{withTool(`{"name":"f","strict":true,"parameters":{"type":"object","additionalProperties":false,"properties":{"a":{"type":"string"}}}}`),
			"strict-required-incomplete at tools[1].function.parameters"},

		{with(`"model":"o3-mini","max_tokens":5`), "max-tokens-on-reasoning-model at max_tokens"},
		{with(`"tool_choice":"none"`), "tool-choice-without-tools at tool_choice"},
		{with(`"parallel_tool_calls":true`), "parallel-tool-calls-without-tools at parallel_tool_calls"},
		{with(`"stream":false,"stream_options":{}`), "stream-options-without-stream at stream_options"},
	} {
		assert.Equal(t, []string{c.want}, broken(post(t, atOpenAI, c.body)), c.body)
	}
}

func TestNeighboursOfMistakesAreAccepted(t *testing.T) {
	longest := strings.Repeat("é", 64)
	for _, body := range []string{
		history(user, calls("a", "b"), result("b"), result("a")),
		history(user, calls("a", "a"), result("a")),
		history(user, calls("a"), result("a"), result("a")),
		history(user, calls("a"), result("a"), calls("a"), result("a")),
		history(user, calls(longest), result(longest)),
		history(user, `{"role":"assistant","content":"","tool_calls":null}`, `{"role":"developer","content":"Be brief."}`, user),
		history(user, `{"role":"assistant","refusal":"No."}`, `{"role":"assistant","audio":{"id":"a"}}`, user),
		history(user, `{"role":"assistant","function_call":{"name":"f","arguments":"{}"}}`, `{"role":"function","name":"f","content":null}`),
		history(user, calling(`{"id":"a","type":"custom","custom":{"name":"sql","input":"select 1"}}`), result("a")),
		withTool(`{"name":"` + strings.Repeat("n", 80) + `","parameters":{"type":"object","properties":{"type":{"type":"string"}}}}`),
		with(`"tools":[{"type":"custom","custom":{"name":"sql"}}],"tool_choice":{"type":"function","function":{"name":"undeclared"}}`),
		with(`"tool_choice":null,"parallel_tool_calls":null,"stream_options":null`),
		with(`"model":"gpt-5-chat-latest","max_tokens":5`),
		with(`"model":"gpt-5","max_tokens":null`),
	} {
		assert.Empty(t, broken(post(t, atOpenAI, body)), body)
	}
}

func TestRulesDependOnTheHost(t *testing.T) {
	unanswered := history(user, calls("a"))
	assert.NotEmpty(t, broken(post(t, atAzure, unanswered)))
	assert.Empty(t, broken(post(t, atOther, unanswered)))
	own := post(t, atOther, unanswered)
	own.Own = true
	assert.NotEmpty(t, broken(own))

	noModel := `{"messages":[` + user + `]}`
	assert.Empty(t, broken(post(t, atAzure, noModel)), "the deployment names the model")
	assert.Empty(t, broken(post(t, atOther, noModel)), "a local server has only one")
	assert.NotEmpty(t, broken(post(t, atOther, `{"model":"m"}`)), "nobody answers without messages")
	assert.Empty(t, broken(post(t, atAzure, withTool(`{"name":"files.read"}`))))
	assert.Empty(t, broken(post(t, atAzure, with(`"model":"gpt-5","max_tokens":5`))), "the deployment may be any model")
}

func TestUnansweredCallsAreNamed(t *testing.T) {
	for param, body := range map[string]string{
		"messages":          history(user, calls("a", "b", "c"), result("b")),
		"messages.[3].role": history(user, calls("a", "b", "c"), result("b"), user),
	} {
		var params []string
		for _, rule := range chat.Rules() {
			if breach := rule.Check(post(t, atOpenAI, body)); breach != nil {
				assert.True(t, strings.HasSuffix(breach.Error.Message, "response messages: a, c"), breach.Error.Message)
				params = append(params, breach.Error.Param)
			}
		}
		require.Equal(t, []string{param}, params)
	}
}
