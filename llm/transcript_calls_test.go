package llm_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/llm"
)

const (
	assistant = llm.RoleAssistant
	tool      = llm.RoleTool
	user      = llm.RoleUser
	calls     = llm.StopToolCalls
)

func TestCalls(t *testing.T) {
	one, two := call("1", "f", `{"n":1}`), call("2", "f", `{"n":2}`)
	both := []string{`1 f{"n":1} = one`, `1 f{"n":2} = two`}
	for name, test := range map[string]struct {
		play func(*chat)
		want []string
	}{
		"results out of order": {func(c *chat) {
			c.gets(calls, one, two).adds(assistant, one, two).adds(tool, result("2", "", "two"), result("1", "", "one"))
		}, both},
		"no ids": {func(c *chat) {
			a, b := call("", "f", `{"n":1}`), call("", "f", `{"n":2}`)
			c.gets(calls, a, b).adds(assistant, a, b).adds(tool, result("", "f", "one"), result("", "f", "two"))
		}, both},
		"regenerated ids that collide with the model's": {func(c *chat) {
			c.gets(calls, one, two).adds(assistant, call("0", "f", `{"n": 1}`), call("1", "f", `{"n": 2}`)).
				adds(tool, result("1", "", "two"), result("0", "", "one"))
		}, both},
		"parallel calls sent back one turn each": {func(c *chat) {
			c.gets(calls, one, two).adds(assistant, one).adds(tool, result("1", "", "one")).adds(assistant, two).adds(tool, result("2", "", "two"))
		}, both},
		"the provider holds the calls": {func(c *chat) {
			c.gets(calls, one, two).keeps(0, 0).adds(tool, result("1", "", "one"), result("2", "", "two"))
		}, both},
		"a prefill after the results": {func(c *chat) {
			c.gets(calls, one, two).adds(assistant, one, two).adds(tool, result("1", "", "one"), result("2", "", "two")).adds(assistant, say("{"))
		}, both},
		"one call dropped": {func(c *chat) {
			c.gets(calls, one, two).adds(assistant, two).adds(tool, result("2", "", "two"))
		}, []string{`1 f{"n":1}`, both[1]}},
		"a dropped call takes no older result": {func(c *chat) {
			ping := call("", "ping", "{}")
			c.round("", "ping", "{}", "old").gets(calls, ping, ping).adds(assistant, ping).adds(tool, result("", "ping", "new"))
		}, []string{"1 ping{} = old", "2 ping{} = new", "2 ping{}"}},
		"repaired arguments": {func(c *chat) {
			c.gets(calls, call("", "f", `{"n":`)).adds(assistant, call("", "f", "{}")).adds(tool, result("", "f", "bad"))
		}, []string{`1 f{"n": = bad`}},
		"an id used in every turn": {func(c *chat) {
			c.round("0", "f", "{}", "one").round("0", "f", "{}", "two")
		}, []string{"1 f{} = one", "2 f{} = two"}},
		"a retry after a broken stream": {func(c *chat) {
			c.gets(broke, one).gets(broke).round("1", "f", `{"n":1}`, "one")
		}, []string{`3 f{"n":1} = one`}},
		"a retry after the token limit": {func(c *chat) {
			c.gets(llm.StopTokenLimit, call("1", "f", `{"n`)).round("1", "f", `{"n":1}`, "one")
		}, []string{`2 f{"n":1} = one`}},
		"a retry with a nudge": {func(c *chat) {
			c.gets(calls, call("1", "f", `{"n`)).adds(user, say("Try again.")).round("1", "f", `{"n":1}`, "one")
		}, []string{`2 f{"n":1} = one`}},
		"a retry that carries a result": {func(c *chat) {
			c.round("1", "f", "{}", "one").gets(broke).gets(broke)
		}, []string{"1 f{} = one"}},
		"a retry with a trimmed history": {func(c *chat) {
			c.round("", "a", "{}", "A").round("", "b", "{}", "B").gets(broke, one).keeps(1, 2).round("1", "f", `{"n":1}`, "one")
		}, []string{"1 a{} = A", "2 b{} = B", `4 f{"n":1} = one`}},
		"a continued answer that the agent joined in its own way": {func(c *chat) {
			c.gets(broke, say("a b")).adds(assistant, say("a b")).adds(user, say("Go on.")).gets(llm.StopEnd, say("b c")).
				keeps(1, 0).adds(assistant, say("a b c")).adds(user, say("Next.")).round("1", "f", `{"n":1}`, "one")
		}, []string{`3 f{"n":1} = one`}},
		"a broken reply that the agent acted on": {func(c *chat) {
			c.gets(broke, one).adds(assistant, one).adds(tool, result("1", "", "one"))
		}, both[:1]},
	} {
		t.Run(name, func(t *testing.T) {
			var transcript llm.Transcript
			c := start(&transcript, "Go.")
			test.play(c)
			c.answers("Done.")
			assert.Equal(t, test.want, brief(transcript))
			assert.Len(t, transcript.Conversations(), 1)
			assert.Equal(t, "Done.", transcript.Answer())
		})
	}
}

func TestCallsArePlainValues(t *testing.T) {
	var transcript llm.Transcript
	start(&transcript, "Go.").round("id-1", "f", "{}", "ok").gets(broke, call("id-2", "g", "{}"))
	assert.Equal(t, []llm.Call{
		{Step: 1, Name: "f", Arguments: "{}", Result: &llm.ToolResult{Name: "f", Content: "ok"}, ResultStep: 2},
		{Step: 2, Name: "g", Arguments: "{}"},
	}, transcript.Calls())
	assert.Equal(t, []string{"f", "g"}, transcript.ToolNames())
}

func TestSeededHistoryAnswersNothing(t *testing.T) {
	var transcript llm.Transcript
	start(&transcript, "First.").gets(calls, call("", "f", `{"n":1}`))
	start(&transcript, "Second.").adds(assistant, call("", "f", `{"n":2}`)).adds(tool, result("", "f", "two")).answers("Done.")
	assert.Equal(t, []string{`1 f{"n":1}`}, brief(transcript))
	assert.Len(t, transcript.Conversations(), 2)
}

func TestAnswer(t *testing.T) {
	const limit = llm.StopTokenLimit
	for name, test := range map[string]struct {
		play func(*chat)
		want string
	}{
		"no steps":        {func(*chat) {}, ""},
		"never reasoning": {func(c *chat) { c.gets(llm.StopEnd, llm.Thinking{Text: "Hm."}, say("Yes.")) }, "Yes."},
		"cut":             {func(c *chat) { c.gets(limit, say("Hel")) }, ""},
		"broken":          {func(c *chat) { c.gets(broke, say("Hel")) }, ""},
		"filtered":        {func(c *chat) { c.gets(llm.StopContentFilter, say("Hel")) }, ""},
		"refused":         {func(c *chat) { c.gets(llm.StopRefusal, say("No.")) }, ""},
		"before a call":   {func(c *chat) { c.gets(calls, say("Let me look."), call("1", "f", "{}")) }, ""},
		"an earlier turn": {func(c *chat) { c.answers("Hi.").adds(user, say("And?")).gets(broke) }, ""},
		"the last turn":   {func(c *chat) { c.answers("Hi.").adds(user, say("And?")).answers("Bye.") }, "Bye."},
		"retried":         {func(c *chat) { c.gets(broke, say("Hel")).answers("Hello") }, "Hello"},
		"continued with a trimmed prefill": {func(c *chat) {
			c.gets(limit, say("Hello ")).adds(assistant, say("Hello")).answers(" world")
		}, "Hello world"},
		"continued after a break, then retried": {func(c *chat) {
			c.gets(broke, say("Hel")).adds(assistant, say("Hel")).adds(user, say("Go on.")).gets(broke).answers("lo")
		}, "Hello"},
		"continued twice in separate turns": {func(c *chat) {
			c.gets(limit, say("ha")).adds(assistant, say("ha")).adds(user, say("Go on.")).
				gets(limit, say("ha")).adds(assistant, say("ha")).adds(user, say("Go on.")).answers("!")
		}, "haha!"},
		"continued twice in one turn": {func(c *chat) {
			c.gets(limit, say("a")).adds(assistant, say("a")).adds(user, say("Go on.")).
				gets(limit, say("b")).keeps(1, 0).adds(assistant, say("ab")).adds(user, say("Go on.")).answers("c")
		}, "abc"},
		"a call after the cut starts anew": {func(c *chat) {
			c.gets(limit, say("Let me")).adds(assistant, say("Let me")).adds(user, say("Go on.")).round("1", "f", "{}", "ok").answers("Yes.")
		}, "Yes."},
		"other traffic after it": {func(c *chat) {
			c.answers("Yes.")
			c.into.Steps = append(c.into.Steps, llm.Step{Dialect: llm.Other})
		}, "Yes."},
	} {
		t.Run(name, func(t *testing.T) {
			var transcript llm.Transcript
			test.play(start(&transcript, "Go."))
			assert.Equal(t, test.want, transcript.Answer())
		})
	}
}

func TestSubAgentIsItsOwnConversation(t *testing.T) {
	var transcript llm.Transcript
	lead := start(&transcript, "Plan.").round("1", "delegate", "{}", "Found.")
	start(&transcript, "Search.").round("1", "search", "{}", "hit").answers("Found.")
	transcript.Steps = append(transcript.Steps, llm.Step{Dialect: llm.Other})
	lead.answers("Planned.")

	parts := transcript.Conversations()
	require.Len(t, parts, 2)
	assert.Equal(t, []string{"1 delegate{} = Found."}, brief(parts[0]))
	assert.Equal(t, "Planned.", parts[0].Answer())
	assert.Equal(t, []string{"1 search{} = hit"}, brief(parts[1]))
}

func TestRegeneratedReplyStaysInItsConversation(t *testing.T) {
	var transcript llm.Transcript
	start(&transcript, "Go.").round("1", "f", "{}", "ok").gets(llm.StopEnd, say("Poor.")).answers("Better.")
	assert.Len(t, transcript.Conversations(), 1)
	assert.Equal(t, []string{"1 f{} = ok"}, brief(transcript))
}

func longRun(steps int) llm.Transcript {
	var transcript llm.Transcript
	c := start(&transcript, "Go.")
	for i := range steps - 1 {
		c.round("", "ping", "{}", strconv.Itoa(i))
	}
	c.answers("Done.")
	return transcript
}

func TestLongRun(t *testing.T) {
	transcript := longRun(500)
	made := transcript.Calls()
	require.Len(t, made, 499)
	for i, c := range made {
		require.Equal(t, strconv.Itoa(i), c.Result.Content)
	}
	assert.Less(t, len(transcript.String()), 500*60, "the text grows with the steps, not with their histories")
}

func BenchmarkCalls(b *testing.B) {
	for _, steps := range []int{200, 2000} {
		transcript := longRun(steps)
		b.Run(fmt.Sprint(steps), func(b *testing.B) {
			for b.Loop() {
				transcript.Calls()
			}
		})
	}
}
