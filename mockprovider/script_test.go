package mockprovider_test

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/testfake"
	"github.com/understudy/understudy/llm"
	. "github.com/understudy/understudy/mockprovider" //nolint:revive // scripts read as users write them
)

func TestOneScriptServesEveryDialectStreamedAndNot(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect llm.Dialect) {
		m := New(t, ordersScript, WithDialect(dialect))
		for _, c := range []*chat{newChat(m, "resolve_customer", "fetch_orders"), newChat(m, "resolve_customer", "fetch_orders").streamed()} {
			first, err := c.say("How many orders does Ada Lovelace have?")
			assert.Equal(t, `<resolve_customer{"name":"Ada Lovelace"}>`, brief(first, err))
			assert.Equal(t, llm.StopToolCalls, first.Stop)
			assert.Equal(t, `<fetch_orders{"customer_id":"C-42"}>`, brief(c.answer(`{"customer_id":"C-42"}`)))
			last, err := c.answer(`{"order_count":3}`)
			assert.Equal(t, "Customer C-42 has 3 recent orders.", brief(last, err))
			assert.Equal(t, llm.StopEnd, last.Stop)
		}
		assert.Equal(t, dialect, m.Transcript().Steps[5].Dialect)
	})
}

func TestOnlyTheLatestMessageSelects(t *testing.T) {
	m := New(t, Script{OnUser("weather").Call("weather", nil), OnResult("weather").Say("done"), OnUser("time").Say("noon")})
	c := newChat(m, "weather")
	assert.Equal(t, "<weather{}>", brief(c.say("weather?")))
	call := c.request.Messages[1].ToolCalls()[0]
	beside := llm.Message{Role: llm.RoleUser, Parts: []llm.Part{llm.ToolResult{CallID: call.ID, Content: "sun"}, llm.Text{Text: "weather?"}}}
	assert.Equal(t, "done", brief(c.send(beside)), "a result outranks text beside it")
	assert.Equal(t, "noon", brief(c.say("time?")), "an old result selects nothing")
}

func TestSystemMessagesAreNotTheLatest(t *testing.T) {
	m := New(t, Script{OnUser("remind").Say("wrong").Optional(), OnUser("hi").Say("right")})
	_, body := post(t, m.Client(), chatURL, `{"model":"m","messages":[{"role":"user","content":"hi"},{"role":"system","content":"remind"}]}`)
	assert.Contains(t, body, "right")
}

func TestConversationsRunAtOnce(t *testing.T) {
	m := New(t, ordersScript)
	var running sync.WaitGroup
	for i := range 256 {
		running.Go(func() {
			c := newChat(m, "resolve_customer", "fetch_orders").streamed()
			assert.Contains(t, brief(c.say("Ada Lovelace")), "resolve_customer")
			assert.Equal(t, fmt.Sprintf(`<fetch_orders{"customer_id":%d}>`, i), brief(c.answer(fmt.Sprintf(`{"customer_id":%d}`, i))))
			assert.Equal(t, fmt.Sprintf("Customer %d has %d recent orders.", i, 2*i), brief(c.answer(fmt.Sprintf(`{"order_count":%d}`, 2*i))))
		})
	}
	running.Wait()
	assert.Len(t, m.Transcript().Steps, 3*256)
}

func TestTheFirstMatchingRuleWins(t *testing.T) {
	m := open(t, Script{OnUser("chart").Say("any").At("a:1"), OnUser("pie chart").Say("pie").At("a:2")})
	assert.Equal(t, "any", brief(newChat(m).say("Draw a pie chart")))
	assert.ErrorContains(t, m.Close(), `rule 2, OnUser("pie chart") at a:2 was never used: it matched, but rule 1, OnUser("chart") at a:1 comes first`)
}

func TestRulesForOtherResultsOfTheBatchCountAsUsed(t *testing.T) {
	script := Script{OnUser("").Call("a", nil).Call("b", nil), OnResult("b").Say("b gave ${result}"), OnResult("a").Say("a")}
	m := open(t, append(script, OnResult("b").Say("unreachable")))
	c := newChat(m, "a", "b")
	assert.Equal(t, "<a{}><b{}>", brief(c.say("go")))
	assert.Equal(t, "b gave two", brief(c.answer("one", "two")))
	err := m.Close()
	assert.ErrorContains(t, err, "rule 4")
	assert.NotContains(t, err.Error(), "rule 3")
}

func TestTriggersNarrow(t *testing.T) {
	m := New(t, Script{
		OnAny().Model("mini").Say("model"),
		OnAny().System("pirate").Say("system"),
		OnAny().When(func(req llm.Request) bool { return len(req.Tools) > 0 }).Say("predicate"),
		OnUserMatching(regexp.MustCompile(`^\d+$`)).Say("pattern"),
		OnAny().Say("other"),
	})
	for want, req := range map[string]llm.Request{"model": {Model: "x-mini"}, "system": {System: "You are a pirate."}, "pattern": {}} {
		assert.Equal(t, want, brief((&chat{model: m, request: req}).say("12")))
	}
	assert.Equal(t, "predicate", brief(newChat(m, "f").say("12")))
	assert.Equal(t, "other", brief(newChat(m).say("12a")))
}

func TestErrorsGoToOnError(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect llm.Dialect) {
		m := New(t, Script{OnUser("").Call("f", nil), OnResult("f").Say("fine"), OnError("f").Say("failed")}, WithDialect(dialect))
		for result, want := range map[string]string{"!boom": "failed", `{"error":null}`: "fine", "no error": "fine"} {
			c := newChat(m, "f")
			_, _ = c.say("go")
			assert.Equal(t, want, brief(c.answer(result)), result)
		}
	})
}

func TestErrorPredicateSettlesUnflaggedResults(t *testing.T) {
	m := New(t, Script{OnUser("").Call("f", nil), OnError("f").Say("failed")}, WithDialect(llm.OpenAIChat),
		WithErrorResults(func(r llm.ToolResult) bool { return strings.HasPrefix(r.Content, "ERR") }))
	c := newChat(m, "f")
	_, _ = c.say("go")
	assert.Equal(t, "failed", brief(c.answer("ERR 7")))
	assert.True(t, m.Transcript().Calls()[0].Result.IsError)
}

func TestSequences(t *testing.T) {
	m := New(t, Script{OnUser("x").Say("A").Then().Say("B").Then().Say("C"), OnUser("y").Say("only").Times(1), OnUser("y").Say("later")})
	for _, step := range []string{"xA", "yonly", "xB", "ylater", "xC", "ylater"} {
		assert.Equal(t, step[1:], brief(newChat(m).say(step[:1])))
	}
}

func TestASequenceThatRunsOutFailsEvenIfSwallowed(t *testing.T) {
	fake := testfake.Run(t, func(fake *testfake.T) {
		m := New(fake, Script{OnUser("hello").Say("A").Then().Say("B").At("x_test.go:7"), OnAny().Say("never").Optional()})
		post(t, m.Client(), chatURL, hello)
		post(t, m.Client(), chatURL, hello)
		resp, _ := post(t, m.Client(), chatURL, hello)
		assert.Equal(t, 400, resp.StatusCode)
		assert.Equal(t, "unmatched", resp.Header.Get("X-Understudy-Error"))
	})
	assert.True(t, fake.Failed())
	assert.Equal(t, "mock: the script ran out at request 3\n  latest message: the user says \"hello\"\n"+
		"  rule 1, OnUser(\"hello\") at x_test.go:7 has given its 2 answers", fake.Logged())
}

func TestWhatWasNeverPlayedFailsTheTest(t *testing.T) {
	for want, rule := range map[string]Rule{
		"was never used":                          OnUser("bye").Say("x"),
		"gave 1 answer of its sequence of 2":      OnUser("hi").Say("A").Then().Say("B"),
		"its fault overload never fired":          OnUser("hi").Say("A").FailOnce(Quota()).FailOnce(Overload()),
		`its fault quota never fired`:             OnUser("bye").Say("x").FailOnce(Quota()).Optional(),
		`OnUser("bye") at script_test.go:`:        OnUser("bye").Say("x"),
		`rule 1, OnResult("f") at script_test.go`: OnResult("f").Say("x"),
	} {
		fake := testfake.Run(t, func(fake *testfake.T) {
			_, _ = newChat(New(fake, Script{rule, OnAny().Say("ok").Optional()})).say("hi")
		})
		assert.True(t, fake.Failed(), want)
		assert.Contains(t, fake.Logged(), want)
	}
	skipped := testfake.Run(t, func(fake *testfake.T) {
		New(fake, ordersScript)
		fake.SkipNow()
	})
	assert.False(t, skipped.Failed())
}

func TestAMissNamesTheNearestRule(t *testing.T) {
	for want, rule := range map[string]Rule{
		`the text does not contain "ada Lovelace": upper and lower case differ`: OnUser("ada Lovelace").Say("x"),
		`the model "understudy" does not contain "opus"`:                        OnUser("Ada").Model("opus").Say("x"),
		`its When function returned false`:                                      OnAny().When(func(llm.Request) bool { return false }).Say("x"),
	} {
		m := open(t, Script{OnResult("f").Say("x"), OnUser("Charles Babbage").Say("x"), rule})
		_, err := newChat(m).say("Ada Lovelace\x1b[2J")
		require.Error(t, err)
		failure, _ := errors.AsType[*Failure](m.Close())
		assert.Equal(t, FailureUnmatched, failure.Kind)
		assert.Contains(t, failure.Message, `latest message: the user says "Ada Lovelace\x1b[2J"`+"\n  nearest rule:   rule 3,")
		assert.Contains(t, failure.Message, "why it missed:  "+want)
	}
	m := open(t, Script{OnUser("").Call("fetch_orders", nil), OnResult("refund").Say("x"), OnResult("fetch_order").Say("x")})
	c := newChat(m, "fetch_orders")
	_, _ = c.say("go")
	assert.Contains(t, brief(c.answer("3")), "the result of \"fetch_orders\": 3\n  nearest rule:   rule 3")
}

func TestMistakesAreRefusedOnLoad(t *testing.T) {
	for want, rule := range map[string]Rule{
		"rule 2: it has no trigger":              {},
		"reply 2: it has no reply":               OnAny().Say("A").Then(),
		": it has no reply":                      OnAny().FailAlways(Cut()),
		`did you mean "result"?`:                 OnResult("f").Say("${reslt.id}"),
		"is not closed":                          OnResult("f").Call("g", llm.Args{"a": "${result"}),
		"${result.id} needs a tool result":       OnUser("").Say("${result.id}"),
		"the value is not JSON":                  OnAny().Call("f", llm.Args{"a": make(chan int)}),
		"a call needs a tool name":               OnAny().Call("", nil),
		"must be at least 1":                     OnAny().Say("x").Times(0),
		"can never fire":                         OnAny().Say("x").FailAlways(Quota()).FailOnce(Reset()),
		"cannot be placed after an event":        OnAny().Say("x").FailOnce(TokenLimit().After(1)),
		"its pattern is nil":                     OnUserMatching(nil).Say("x"),
		"a computed reply cannot have other par": OnAny().Say("x").Compute(func(llm.Request) (llm.Response, error) { return llm.Response{}, nil }),
	} {
		_, err := Open(Script{OnAny().Say("fine"), rule})
		assert.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, "rule 2")
	}
	_, err := Open(nil, WithoutRule("openai-chat/tool-name-patern"), WithDialect("openai"))
	assert.ErrorContains(t, err, `did you mean "openai-chat/tool-name-pattern"?`)
	assert.ErrorContains(t, err, `unknown dialect "openai"`)
}

func TestRulesAreValues(t *testing.T) {
	base := OnAny().Say("a").Say("b").Say("c")
	one, two := base.Say("1"), base.Say("2")
	assert.Equal(t, "abc1", brief(newChat(New(t, Script{one})).say("x")))
	assert.Equal(t, "abc2", brief(newChat(New(t, Script{two})).say("x")))
}

func TestARunawayAgentFails(t *testing.T) {
	m := open(t, Script{OnAny().Say("again")}, WithMaxRequests(3))
	for range 3 {
		assert.Equal(t, "again", brief(newChat(m).say("x")))
	}
	assert.Contains(t, brief(newChat(m).say("x")), "run away")
	assert.Contains(t, brief(newChat(m).say("x")), "run away")
	assert.EqualError(t, m.Close(), "mock: the agent has run away: it sent more than 3 requests\n  If it needs more, raise the limit with WithMaxRequests.")
}
