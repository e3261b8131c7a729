package view_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/match"
	"github.com/understudy/understudy/internal/view"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/provider"
	"github.com/understudy/understudy/recorder/cassette"
)

func TestDiffInEveryDialect(t *testing.T) {
	for _, dialect := range provider.Dialects() {
		t.Run(string(dialect), func(t *testing.T) {
			script := mockprovider.Script{
				mockprovider.OnUser("Ada").Think("I need her id first.").Say("Let me look her up.").Call("resolve_customer", llm.Args{"name": "Ada Lovelace"}),
				fetch, answer,
			}
			base := record(t, dialect, script, loop.WithThinking(1024))
			assert.Empty(t, changes(t, base, record(t, dialect, script, loop.WithThinking(1024), loop.WithStreaming())), "streaming")

			for _, c := range []struct{ old, replacement, want string }{
				{"Be brief", "Be thorough", "1>1 changed: system"},
				{"How many", "Which", "1>1 changed: user"},
				{"Find a customer", "Guess a customer", "1>1 changed: tool resolve_customer"},
				{`["name"]`, `[]`, "1>1 changed: schema of resolve_customer"},
				{"her id", "an id", "1>1 changed: thinking"},
				{"A-77", "A-78", "2>2 changed: result fetch_orders"},
				{"3 recent", "4 recent", "3>3 changed: answer"},
			} {
				assert.Equal(t, []string{c.want}, changes(t, base, edited(t, base, 1, c.old, c.replacement)), c.old)
			}
			assert.Equal(t, []string{"3>3 changed: history"}, changes(t, base, edited(t, base, 3, "gold", "lead")), "a rewritten result")

			plain := record(t, dialect, mockprovider.Script{resolve, fetch, answer})
			longer := record(t, dialect, slices.Concat(detour, mockprovider.Script{answer}))
			got := changes(t, plain, longer)
			require.Len(t, got, 1)
			assert.Regexp(t, `^0>2 added: call fetch_returns, (error from|result) fetch_returns$`, got[0])
			assert.Len(t, changes(t, longer, plain), 1)

			retried := record(t, dialect, mockprovider.Script{resolve.FailOnce(mockprovider.Overload()), fetch, answer})
			assert.Regexp(t, `^0>1 added: failed(, reply details code)?$`, strings.Join(changes(t, plain, retried), "; "))
		})
	}
}

func adding() view.Recording {
	return recording(talk(user("Add."), calls("call_1", "add", `{"a":1,"id":9007199254740992}`), result("call_1", `{"sum":2,"id":7}`),
		says("Two."), user("Thanks."), says("Welcome."))...)
}

func TestDiffNamesEachChangeOnce(t *testing.T) {
	for _, c := range []struct {
		name             string
		from             int
		old, replacement string
		want             []string
	}{
		{"call ids", 1, "call_1", "call_2", nil},
		{"key order in a result", 1, `\"sum\":2,\"id\":7`, `\"id\":7, \"sum\":2.0`, nil},
		{"key order in arguments", 1, `\"a\":1,\"id\":9007199254740992`, `\"id\":9007199254740992,\"a\":1`, nil},
		{"a text part for a string", 1, `"content":"Add."`, `"content":[{"type":"text","text":"Add."}]`, nil},
		{"a default", 1, `"model":"small"`, `"model":"small","tool_choice":"auto","user":"u1"`, nil},
		{"no usage reported", 1, `,"usage":{"prompt_tokens":10,"completion_tokens":5}`, "", nil},
		{"the model", 1, `"small"`, `"large"`, []string{"1>1 changed: model"}},
		{"a later model", 3, `"small"`, `"large"`, []string{"3>3 changed: model"}},
		{"a setting unknown to llm", 1, `"model":"small"`, `"model":"small","top_p":0.5`, []string{"1>1 changed: setting top_p"}},
		{"a field of a message", 1, `"content":"Thanks."`, `"content":"Thanks.","name":"Ada"`, []string{"3>3 changed: history"}},
		{"a large number", 1, "740992", "740993", []string{"1>1 changed: call add"}},
		{"an id in a result", 1, `\"id\":7`, `\"id\":8`, []string{"1>1 changed: result add"}},
		{"an id in an old result", 3, `\"id\":7`, `\"id\":8`, []string{"3>3 changed: history"}},
		{"the echo of a call", 2, `\"a\":1`, `\"a\":5`, []string{"2>2 changed: history"}},
		{"a trimmed history", 3, user("Add.") + ",", "", []string{"3>3 changed: history"}},
		{"white space", 1, "Thanks.", "Thanks. ", []string{"3>3 changed: user"}},
		{"tokens", 3, `"completion_tokens":5`, `"completion_tokens":6`, []string{"3>3 changed: tokens"}},
		{"the stop reason", 3, `"stop"`, `"length"`, []string{"3>3 changed: answer, assistant, stopped"}},
		{"a second choice", 3, `"stop"}`, `"stop"},{"index":1,"message":{"content":"Bye."}}`, []string{"3>3 changed: alternative 2"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			assert.Equal(t, c.want, changes(t, adding(), edited(t, adding(), c.from, c.old, c.replacement)))
		})
	}
}

func TestDiffSeesWhatAnOutlineLeavesOut(t *testing.T) {
	base := recording(exchange("https://llm.test/v1/messages",
		`{"model":"small","max_tokens":9,"tools":[{"type":"web_search_20250305","name":"web_search","max_uses":2}],"messages":[{"role":"user","content":[
			{"type":"image","source":{"type":"base64","media_type":"image/png","data":"AAAA"}}]}]}`,
		`{"type":"message","role":"assistant","stop_reason":"end_turn","content":[
			{"type":"server_tool_use","id":"srvtoolu_1","name":"web_search","input":{"query":"otters"}},
			{"type":"text","text":"Otters.","citations":[{"type":"web_search_result_location","url":"https://a.test","encrypted_index":"xyz"}]}]}`))
	for old, want := range map[string]string{
		"AAAA": "history", "20250305": "request field tools", "otters": "reply details", "a.test": "reply details", "srvtoolu_1": "", "xyz": "",
	} {
		got := strings.Join(changes(t, base, edited(t, base, 1, old, "BBBB")), "; ")
		assert.Equal(t, want, strings.TrimPrefix(got, "1>1 changed: "), old)
	}
}

func TestDiffSeesWordsBesideTheMessage(t *testing.T) {
	const chat, gemini = "chat/completions", "models/small:generateContent"
	for _, c := range []struct{ name, path, response string }{
		{"speech", chat, `{"choices":[{"message":{"audio":{"transcript":"otters"}},"finish_reason":"stop"}]}`},
		{"tools run", chat, `{"choices":[{"message":{"executed_tools":[{"arguments":"otters"}]},"finish_reason":"stop"}]}`},
		{"failed generation", chat, `{"error":{"message":"Bad call.","failed_generation":"otters"}}`},
		{"malformed call", gemini, `{"candidates":[{"finishReason":"MALFORMED_FUNCTION_CALL","finishMessage":"otters"}]}`},
		{"searches", gemini, `{"candidates":[{"finishReason":"STOP","groundingMetadata":{"webSearchQueries":["otters"]}}]}`},
		{"sources", gemini, `{"candidates":[{"finishReason":"STOP","groundingMetadata":{"groundingChunks":[{"web":{"title":"otters"}}]}}]}`},
		{"passages", gemini, `{"candidates":[{"finishReason":"STOP","groundingMetadata":{"groundingChunks":[{"retrievedContext":{"text":"otters"}}]}}]}`},
		{"pages", gemini, `{"candidates":[{"finishReason":"STOP","urlContextMetadata":{"urlMetadata":[{"retrievedUrl":"otters"}]}}]}`},
	} {
		base := recording(exchange("https://llm.test/v1/"+c.path, `{}`, c.response))
		assert.Contains(t, strings.Join(changes(t, base, edited(t, base, 1, "otters", "voles")), ""), "reply details "+c.name)
	}
}

func TestDiffIgnoresChunksInAHistory(t *testing.T) {
	gemini := func(echo string) view.Recording {
		const ask, address = `{"role":"user","parts":[{"text":"Hi"}]}`, "https://llm.test/v1beta/models/small:generateContent"
		const reply = `{"candidates":[{"content":{"role":"model","parts":[{"text":"Hello there"}]},"finishReason":"STOP"}]}`
		return recording(exchange(address, `{"contents":[`+ask+`]}`, reply), exchange(address, `{"contents":[`+ask+`,`+echo+`,`+ask+`]}`, reply))
	}
	assert.Empty(t, changes(t, gemini(`{"role":"model","parts":[{"text":"Hello there"}]}`),
		gemini(`{"role":"model","parts":[{"text":"Hello"}]},{"role":"model","parts":[{"text":" there"},{"text":"","thoughtSignature":"abc"}]}`)))
}

func TestDiffSeesResultsTiedToOtherCalls(t *testing.T) {
	const both = `{"role":"assistant","tool_calls":[{"id":"a","type":"function","function":{"name":"f","arguments":"{\"n\":1}"}},
		{"id":"b","type":"function","function":{"name":"f","arguments":"{\"n\":2}"}}]}`
	straight := []string{user("Go."), both, result("a", "one"), result("b", "two"), says("Done."), user("More.")}
	base := recording(chat(both, straight[:1]...), chat(straight[4], straight[:4]...), chat(says("No."), straight...))
	old, crossed := straight[2]+","+straight[3], result("b", "one")+","+result("a", "two")
	assert.Len(t, changes(t, base, edited(t, base, 2, old, crossed)), 1)
	assert.Equal(t, []string{"3>3 changed: history"}, changes(t, base, edited(t, base, 3, old, crossed)))
}

func TestDiffIgnoresTheOrderOfConcurrentWork(t *testing.T) {
	x := talk(user("Go."), calls("c", "roll", `{}`), result("c", "1"), says("One."))
	y := talk(user("Go."), calls("d", "roll", `{}`), result("d", "2"), says("Two."))
	z := talk(user("Stop."), says("Stopped."), user("Left?"), says("Left."))
	fork := chat(says("Right."), user("Stop."), says("Stopped."), user("Right?"))
	ping, pong := exchange("https://api.test/ping", "", "1"), exchange("https://api.test/pong", "", "2")
	a := recording(x[0], x[1], ping, y[0], y[1], pong, z[0], z[1], fork)
	b := recording(z[0], pong, y[0], x[0], fork, y[1], z[1], ping, x[1])
	assert.Empty(t, changes(t, a, b))
	assert.Equal(t, []string{"5>6 changed: answer"}, changes(t, a, edited(t, b, 1, "Two.", "Too.")))
	assert.Equal(t, []string{"7>0 removed: user, answer", "8>0 removed: user, answer"},
		changes(t, recording(a.Cassette.Exchanges[:8]...), recording(a.Cassette.Exchanges[:6]...)))
}

func TestDiffSeesABranchOnAnotherStep(t *testing.T) {
	trunk := talk(user("1"), says("a"), user("2"), says("b"), user("3"), says("c"), user("4"), says("d"))
	early := chat(says("x"), user("1"), says("a"), user("?"))
	late := chat(says("x"), user("1"), says("a"), user("2"), says("b"), user("?"))
	assert.Equal(t, []string{"5>5 changed: history"}, changes(t, recording(append(trunk[:4:4], early)...), recording(append(trunk[:4:4], late)...)))
}

func TestDiffComparesOtherCalls(t *testing.T) {
	call := func(query, request, response string) view.Recording {
		return recording(exchange("https://api.test/weather?"+query, request, response))
	}
	base := call("city=Rome&unit=C", `{"a":1,"b":2}`, `{"id":"r1","sky":"clear"}`)
	assert.Empty(t, changes(t, base, call("unit=C&key=REDACTED&city=Rome", `{"b":2,"a":1}`, `{"sky":"clear","id":"r2"}`)))
	assert.Equal(t, []string{"1>1 changed: http"}, changes(t, base, call("city=Oslo&unit=C", `{"a":1,"b":2}`, `{"sky":"clear"}`)))
	assert.Equal(t, []string{"1>1 changed: request body"}, changes(t, base, edited(t, base, 1, `"b":2`, `"b":3`)))
	assert.Equal(t, []string{"1>1 changed: response body"}, changes(t, call("", "", "\xff\x01"), call("", "", "\xfe\x01")))
}

func TestDiffComparesErrorsWithoutTheirIDs(t *testing.T) {
	failing := func(message string) view.Recording {
		e := chat("", user("Hi"))
		e.Response.Status, e.Response.Pieces = http.StatusInternalServerError, []string{`{"error":{"message":"` + message + `"}}`}
		return recording(e)
	}
	assert.Empty(t, changes(t, failing("Broken (req_0a1b2c3d4e5f)"), failing("Broken (req_9f8e7d6c5b4a)")))
	assert.Equal(t, []string{"1>1 changed: failed"}, changes(t, failing("Broken"), failing("Bent")))
}

// long returns a conversation with a call for each number. Its requests share
// their messages, as those of a cassette do.
func long(t testing.TB, numbers []int) view.Recording {
	history := []*jsondoc.Node{{Raw: user("Count.")}}
	var exchanges []cassette.Exchange
	for _, n := range numbers {
		id := fmt.Sprint("call_", n)
		reply := calls(id, "count", fmt.Sprintf(`{"n":%d}`, n))
		e := chat(reply)
		doc, err := jsondoc.Parse([]byte(e.Request.Raw))
		require.NoError(t, err)
		doc.Members[1].Items = slices.Clip(history)
		e.Request.JSON, e.Request.Raw = doc, ""
		exchanges = append(exchanges, e)
		history = append(history, &jsondoc.Node{Raw: reply}, &jsondoc.Node{Raw: result(id, fmt.Sprint(n))})
	}
	return recording(exchanges...)
}

func count(from, n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = from + i
	}
	return numbers
}

func TestOneInsertionInALongRun(t *testing.T) {
	for _, at := range []int{0, 150} {
		assert.Equal(t, []string{fmt.Sprintf("0>%d added: call count, result count", at+1)},
			changes(t, long(t, count(1, 300)), long(t, slices.Insert(count(1, 300), at, 0))))
	}
}

func BenchmarkDiff(b *testing.B) {
	const steps = 2000
	base := long(b, count(1, steps))
	for name, numbers := range map[string][]int{"same": count(1, steps), "insertion": slices.Insert(count(1, steps), steps/2, 0), "unrelated": count(steps+1, steps)} {
		other := long(b, numbers)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := view.Diff(new(strings.Builder), base, other, match.Volatile{}, view.Text, false)
				require.NoError(b, err)
			}
		})
	}
}
