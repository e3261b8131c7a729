package match_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/match"
)

// twoCalls is a turn of two calls and their results, in each dialect. Its four
// verbs are the ids of the calls and those of the results.
var twoCalls = map[string]string{
	chat: `{"messages":[{"role":"assistant","tool_calls":[{"id":%q,"function":{"name":"a"}},{"id":%q,"function":{"name":"b"}}]},` +
		`{"role":"tool","tool_call_id":%q,"content":"1"},{"role":"tool","tool_call_id":%q,"content":"2"}]}`,
	ollama: `{"model":"m","messages":[{"role":"assistant","tool_calls":[{"id":%q,"function":{"name":"a"}},{"id":%q,"function":{"name":"b"}}]},` +
		`{"role":"tool","tool_call_id":%q,"content":"1"},{"role":"tool","tool_call_id":%q,"content":"2"}]}`,
	responses: `{"input":[{"type":"function_call","call_id":%q,"name":"a"},{"type":"function_call","call_id":%q,"name":"b"},` +
		`{"type":"function_call_output","call_id":%q,"output":"1"},{"type":"function_call_output","call_id":%q,"output":"2"}]}`,
	anthropic: `{"messages":[{"role":"assistant","content":[{"type":"tool_use","id":%q,"name":"a"},{"type":"tool_use","id":%q,"name":"b"}]},` +
		`{"role":"user","content":[{"type":"tool_result","tool_use_id":%q,"content":"1"},{"type":"tool_result","tool_use_id":%q,"content":"2"}]}]}`,
	gemini: `{"contents":[{"role":"model","parts":[{"functionCall":{"id":%q,"name":"a"}},{"functionCall":{"id":%q,"name":"a"}}]},` +
		`{"parts":[{"functionResponse":{"id":%q,"name":"a","response":{"n":1}}},{"functionResponse":{"id":%q,"name":"a","response":{"n":2}}}]}]}`,
	bedrock: `{"messages":[{"role":"assistant","content":[{"toolUse":{"toolUseId":%q,"name":"a"}},{"toolUse":{"toolUseId":%q,"name":"b"}}]},` +
		`{"role":"user","content":[{"toolResult":{"toolUseId":%q,"content":[{"text":"1"}]}},{"toolResult":{"toolUseId":%q,"content":[{"text":"2"}]}}]}]}`,
}

func TestCallIDsMayChangeButNotTheirPairing(t *testing.T) {
	for address, format := range twoCalls {
		try := func(ids ...any) string {
			m := matcher(match.Volatile{}, request(address, fmt.Sprintf(format, "x", "y", "x", "y")))
			return verdict(m, request(address, fmt.Sprintf(format, ids...)))
		}
		assert.Empty(t, try("p", "q", "p", "q"), address)
		assert.Empty(t, try("y", "x", "y", "x"), address)
		assert.Contains(t, try("x", "y", "y", "x"), "must pair up", address)
		assert.Contains(t, try("p", "p", "p", "p"), "must pair up", address)
		assert.Contains(t, try("p", "q", "x", "y"), "must pair up", address)
		assert.NotEmpty(t, try("", "q", "", "q"), address)
	}
}

func TestAProviderMayUseOneCallIDInEveryTurn(t *testing.T) {
	const turn = `{"role":"assistant","tool_calls":[{"id":%[1]q}]},{"role":"tool","tool_call_id":%[1]q}`
	turns := func(first, second string) string {
		return `{"messages":[` + fmt.Sprintf(turn, first) + "," + fmt.Sprintf(turn, second) + `]}`
	}
	assert.Empty(t, verdict(matcher(match.Volatile{}, request(chat, turns("0", "0"))), request(chat, turns("a", "a"))))
}

func TestMeaning(t *testing.T) {
	for _, c := range []struct{ address, recorded, sent, want string }{
		{other, `{"a":1,"b":{"c":"é","d":[1,2]}}`, ` { "b" : {"d":[1, 2],"c":"\u00e9"}, "a":1 }`, ``},
		{other, `{"a":[1,0.5,1200,0,0.0012]}`, `{"a":[1.0,5e-1,1.2E+3,-0.0,12e-4]}`, ``},
		{other, `{"a":9007199254740992}`, `{"a":9007199254740993}`, `a: 9007199254740992 → 9007199254740993`},
		{other, `{"a":1}`, `{"a":"1"}`, `a: 1 → "1"`},
		{other, `{"a":1,"a":2}`, `{"a":2,"a":1}`, "a: 1 → 2\na: 2 → 1"},
		{other, "{\"a\":\"\xff\"}", "{\"a\":\"\xfe\"}", `a: "\xff" → "\xfe"`},
		{other, `{"a":null}`, `{}`, `a: null → (absent)`},
		{other, `{"a":[]}`, `{"a":{}}`, `a: [] → {}`},
		{other, `{"tools":[1,2]}`, `{"tools":[2,1]}`, "tools[0]: 1 → 2\ntools[1]: 2 → 1"},
		{other, `[{"a":1,"b":2}]`, `[{"b":2,"a":1}]`, ``},
		{other, `plain`, "plain\x1b", `body: "plain" → "plain\x1b"`},

		{chat, `{"tools":[{"function":{"name":"a"}},{"function":{"name":"b"}}]}`, `{"tools":[{"function":{"name":"b"}},{"function":{"name":"a"}}]}`, ``},
		{chat, `{"tools":[{"function":{"name":"a","description":"x"}},{"function":{"name":"b"}}]}`, `{"tools":[{"function":{"name":"b"}},{"function":{"name":"a","description":"y"}}]}`,
			`tools[1] (a) .function.description: "x" → "y"`},
		{chat, `{"tools":[{"name":"a"},{"name":"a"}]}`, `{"tools":[{"name":"a"}]}`, `tools[1] (a): {"name":"a"} → (absent)`},
		{chat, `{"model":"m"}`, `{"model":"m","tool_choice":"auto","stream":false,"stop":null}`, ``},
		{chat, `{"model":"m"}`, `{"model":"m","tool_choice":"none"}`, `tool_choice: (absent) → "none"`},
		{chat, `{"messages":[{"role":"user","content":"a"}]}`, `{"messages":[{"role":"user","content":[{"type":"text","text":"a","new":1}]}]}`,
			`messages[0] (user) .content: "a" → [{"new":1,"text":"a","type":"text"}]`},
		{chat, `{"messages":[{"role":"user","content":"{\"a\":1}"}]}`, `{"messages":[{"role":"user","content":"{\"a\": 1}"}]}`,
			`messages[0] (user) .content: "{\"a\":1}" → "{\"a\": 1}"`},
		{chat, `{"messages":[{"role":"assistant","tool_calls":[{"function":{"arguments":"{\"a\":1,\"b\":2}"}}]}]}`,
			`{"messages":[{"role":"assistant","content":null,"tool_calls":[{"function":{"arguments":"{\"b\": 2, \"a\": 1}"}}]}]}`, ``},
		{chat, `{"messages":[{"role":"assistant","tool_calls":[{"function":{"arguments":"{}"}}]}]}`, `{"messages":[{"role":"assistant","tool_calls":[{"function":{"arguments":{}}}]}]}`,
			`messages[0] (assistant) .tool_calls[0].function.arguments: {} (in a string) → {}`},
		{chat, `{"messages":[{"role":"user","content":"a"},{"role":"user","content":"c"}]}`,
			`{"messages":[{"role":"user","content":"a"},{"role":"user","content":"b"},{"role":"user","content":"c"}]}`, `messages[1] (user): (absent) → {"content":"b","role":"user"}`},

		{anthropic, `{"system":"s","messages":[{"role":"user","content":"a"}]}`,
			`{"system":[{"type":"text","text":"s"}],"tool_choice":{"type":"auto"},"messages":[{"role":"user","content":[{"type":"text","text":"a"}]}]}`, ``},
		{anthropic, `{"messages":[{"role":"user","content":[{"type":"tool_result","content":"{\"a\":1}"}]}]}`,
			`{"messages":[{"role":"user","content":[{"type":"tool_result","is_error":false,"content":[{"type":"text","text":"{\"a\":1}"}]}]}]}`, ``},
		{anthropic, `{"messages":[{"role":"assistant","content":[{"type":"tool_use","input":{"id":"1"}}]}]}`, `{"messages":[{"role":"assistant","content":[{"type":"tool_use","input":{"id":"2"}}]}]}`,
			`messages[0] (assistant) .content[0].input.id: "1" → "2"`},
		{anthropic + "/count_tokens", `{"model":"m","messages":[{"role":"user","content":"a"}],"tools":[{"name":"a","input_schema":{}},{"name":"b","input_schema":{}}]}`,
			`{"model":"m","messages":[{"role":"user","content":"a"}],"tools":[{"name":"b","input_schema":{}},{"name":"a","input_schema":{}}]}`, ``},

		{responses, `{"input":"a"}`, `{"input":[{"type":"message","role":"user","content":[{"type":"input_text","text":"a"}]}]}`, ``},
		{responses, `{"previous_response_id":"r","input":[{"type":"function_call_output","call_id":"x"}]}`, `{"previous_response_id":"r","input":[{"type":"function_call_output","call_id":"y"}]}`,
			`input[0] (result of a tool) .call_id: "x" → "y" The call is not in this request, so its id must be the provider's.`},

		{gemini, `{"tools":[{"functionDeclarations":[{"name":"a"},{"name":"b"}]}]}`,
			`{"generationConfig":{},"toolConfig":{"functionCallingConfig":{"mode":"AUTO"}},"tools":[{"functionDeclarations":[{"name":"b"},{"name":"a"}]}]}`, ``},
		{gemini, `{"tools":[{"functionDeclarations":[{"name":"a","description":"x"}]}]}`, `{"tools":[{"functionDeclarations":[{"name":"a","description":"y"}]}]}`,
			`tools[0].functionDeclarations[0] (a) .description: "x" → "y"`},
		{bedrock, `{"toolConfig":{"tools":[{"toolSpec":{"name":"a"}},{"toolSpec":{"name":"b"}}]}}`,
			`{"toolConfig":{"toolChoice":{"auto":{}},"tools":[{"toolSpec":{"name":"b"}},{"toolSpec":{"name":"a"}}]}}`, ``},
		{ollama, `{"messages":[{}],"model":"m"}`, `{"messages":[{}],"model":"m","stream":true,"options":{}}`, ``},
		{ollama, `{"messages":[{}],"model":"m"}`, `{"messages":[{}],"model":"m","stream":false}`, `stream: (absent) → false`},
	} {
		assert.Equal(t, c.want, verdict(matcher(match.Volatile{}, request(c.address, c.recorded)), request(c.address, c.sent)), c.sent)
		assert.Equal(t, c.want == "", verdict(matcher(match.Volatile{}, request(c.address, c.sent)), request(c.address, c.recorded)) == "", c.sent)
	}
}

func TestAddresses(t *testing.T) {
	for _, c := range [][3]string{
		{"http://127.0.0.1:1/a", "http://localhost:2/a", ``},
		{"http://[::1]:1/a", "https://a.example/a", ``},
		{"https://a.example/a", "https://A.example:443/a", ``},
		{"https://a.example/a", "https://b.example/a", `host: "a.example" → "b.example"`},
		{"https://a.example/a", "https://a.example/b", `URL path: "/a" → "/b"`},
		{"https://a.example/a?x=1&y=a+b", "https://a.example/a?y=a%20b&x=1&key=REDACTED", ``},
		{"https://a.example/a?x=1;2", "https://a.example/a?x=1;3", `query parameter x: "1;2" → "1;3"`},
	} {
		assert.Equal(t, c[2], verdict(matcher(match.Volatile{}, request(c[0], "")), request(c[1], "")), c[1])
	}
}

func TestOnlyFeatureHeadersMatter(t *testing.T) {
	try := func(headers ...string) string {
		return verdict(matcher(match.Volatile{}, request(anthropic, `{}`, "Anthropic-Beta", "a,b")), request(anthropic, `{}`, headers...))
	}
	assert.Empty(t, try("Anthropic-Beta", "b", "Anthropic-Beta", "a", "User-Agent", "x"))
	assert.Equal(t, `header Anthropic-Beta: "a,b" → "a"`, try("Anthropic-Beta", "a"))
}

func TestForms(t *testing.T) {
	try := func(body string) string {
		form := []string{"Content-Type", "application/x-www-form-urlencoded"}
		return verdict(matcher(match.Volatile{}, request(other, "a=1&b=x+y", form...)), request(other, body, form...))
	}
	assert.Empty(t, try("b=x%20y&a=1"))
	assert.Equal(t, `a: "1" → "2"`, try("b=x%20y&a=2"))
}

func TestRequestsThatDifferOnlyInIDsKeepTheirOwnAnswers(t *testing.T) {
	with := func(a, b string) string { return fmt.Sprintf(twoCalls[chat], a, b, a, b) }
	m := matcher(match.Volatile{}, request(chat, with("a", "b")), request(chat, with("c", "d")), request(chat, with("e", "f")))
	for _, c := range []struct {
		body string
		want int
	}{{with("e", "f"), 2}, {with("x", "y"), 0}, {with("a", "b"), 1}} {
		found, miss := m.Take(request(chat, c.body))
		require.Nil(t, miss)
		assert.Equal(t, c.want, found.Index)
	}
	assert.Empty(t, m.Unused())
}

func TestTheNearestExchangeIsShownInBrief(t *testing.T) {
	long := func(topic, word string) string {
		return fmt.Sprintf(`{"messages":[{"role":"user","content":"%s%s %s %[1]s"}]}`, strings.Repeat("é filler ", 500), topic, word)
	}
	m := matcher(match.Volatile{}, request(other, long("weather", "now")), request(chat, long("invoices", "due")), request(chat, long("weather", "today")))
	_, miss := m.Take(request(chat, long("weather", "tonight")))
	require.Len(t, miss.Differences, 1)
	assert.Equal(t, 2, miss.Nearest)
	assert.Regexp(t, `^"….{20,60}weather today .{50,130}…"$`, miss.Differences[0].Recorded)
	assert.Contains(t, miss.Differences[0].Sent, "weather tonight")

	_, miss = matcher(match.Volatile{}).Take(request(chat, `{}`))
	assert.Equal(t, -1, miss.Nearest)
}
