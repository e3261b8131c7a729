package mockprovider_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/llm"
	. "github.com/understudy/understudy/mockprovider" //nolint:revive // scripts read as users write them
)

const sentence = "One two three four five six seven eight."

func kindOf(err error) llm.ErrorKind {
	if failure, ok := errors.AsType[*llm.Error](err); ok {
		return failure.Kind
	}
	return ""
}

func TestAFaultFiresOnceAndARetryGetsTheReply(t *testing.T) {
	faults := map[llm.ErrorKind]Fault{
		llm.KindRateLimit: RateLimit(2 * time.Second), llm.KindQuota: Quota(), llm.KindServer: ServerError(),
		llm.KindOverloaded: Overload(), llm.KindAuth: BadKey(), llm.KindContextOverflow: ContextOverflow(),
		llm.KindInvalidRequest: InvalidRequest(), llm.KindTransport: Reset(), llm.KindMalformed: MalformedBody(),
	}
	eachDialect(t, func(t *testing.T, dialect llm.Dialect) {
		for kind, fault := range faults {
			m := New(t, Script{OnAny().Say(sentence).FailOnce(fault).Times(1)}, WithDialect(dialect))
			for i, c := range []*chat{newChat(m).streamed(), newChat(m)} {
				resp, err := c.say("go")
				if i == 1 {
					assert.Equal(t, sentence, brief(resp, err), fault)
				} else if assert.Equal(t, kind, kindOf(err), fault) && kind == llm.KindRateLimit {
					assert.Equal(t, 2*time.Second, m.Transcript().Steps[0].Error.RetryAfter)
				}
			}
		}
	})
}

func TestFaultsInWhatTheModelSays(t *testing.T) {
	rule := OnAny().Say("Let me look.").Call("f", llm.Args{"a": 1}).Call("f", llm.Args{"city": "Oslo"})
	for _, test := range []struct {
		fault Fault
		want  string
		stop  llm.StopReason
	}{
		{ContentFilter(), "Let me", llm.StopContentFilter},
		{TokenLimit(), "Let me", llm.StopTokenLimit},
		{TokenLimitInArguments(), `Let me look.<f{"a":1}><f{"city">`, llm.StopTokenLimit},
		{MalformedArguments(), `Let me look.<f{"a":1}><f{"city">`, llm.StopToolCalls},
		{UnknownTool(), `Let me look.<f{"a":1}><no_such_tool{"city":"Oslo"}>`, llm.StopToolCalls},
		{EmptyReply(), "", llm.StopEnd},
	} {
		resp, err := newChat(New(t, Script{rule.FailAlways(test.fault)}, WithDialect(llm.OpenAIChat)), "f").streamed().say("go")
		assert.Equal(t, test.want, brief(resp, err), test.fault)
		assert.Equal(t, test.stop, resp.Stop, test.fault)
	}
}

func TestThreeEventsArriveBeforeTheFault(t *testing.T) {
	for name, test := range map[string]struct {
		fault  Fault
		events int
		breaks bool
	}{
		"error event": {Overload().After(3), 4, false},
		"reset":       {Reset().After(3), 3, true},
		"clean end":   {Cut().After(3), 3, false},
	} {
		m := New(t, Script{OnAny().Say(sentence).FailAlways(test.fault)})
		for _, client := range []*http.Client{m.Client(), http.DefaultClient} {
			resp, err := client.Post(m.URL()+"/v1/chat/completions", "application/json", strings.NewReader(helloStream))
			require.NoError(t, err, name)
			body, err := io.ReadAll(resp.Body)
			assert.Equal(t, 200, resp.StatusCode, name)
			assert.Equal(t, test.breaks, err != nil, name)
			assert.Equal(t, test.events, strings.Count(string(body), "data: "), name)
			assert.Equal(t, test.events == 4, strings.Contains(string(body), `data: {"error":{`), name)
		}
		assert.Equal(t, "One two three fo", m.Transcript().Steps[1].Text(), name)
	}
}

func TestAFaultThatCannotFireFailsTheTest(t *testing.T) {
	for want, fault := range map[string]Fault{"the stream has only": Cut().After(99), "the reply has no tool call": UnknownTool()} {
		m := open(t, Script{OnAny().Say("hi").FailOnce(fault)})
		_, _ = newChat(m).streamed().say("go")
		assert.ErrorContains(t, m.Close(), want)
	}
}

func TestAFaultThatTheDialectCannotShowFailsTheTest(t *testing.T) {
	m := open(t, Script{OnAny().Say(sentence).FailOnce(ContentFilter())}, WithDialect(llm.Ollama))
	_, _ = newChat(m).say("go")
	assert.ErrorContains(t, m.Close(), "the ollama dialect has no way to show it")
}

func TestAContinuationGetsOnlyTheRest(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect llm.Dialect) {
		m := New(t, Script{OnUser("count").Say(sentence).FailOnce(Cut()).FailOnce(Overload())}, WithDialect(dialect))
		c := newChat(m).streamed()
		start, err := c.say("count")
		require.Equal(t, llm.KindIncomplete, kindOf(err))
		require.NotEmpty(t, start.Message.Text())
		_, err = c.send(llm.AssistantMessage(start.Message.Text()), llm.UserMessage("Go on."))
		require.Equal(t, llm.KindOverloaded, kindOf(err))
		assert.Equal(t, sentence, start.Message.Text()+brief(c.send()))
	})
}

func TestTheScriptsOwnRuleForAFollowUpWins(t *testing.T) {
	c := newChat(New(t, Script{OnUser("count").Say(sentence).FailOnce(TokenLimit()), OnUser("more").Say("my own")}))
	_, _ = c.say("count")
	assert.Equal(t, "my own", brief(c.say("more")))
}

func TestOnlyTheSpoiledCallIsMadeAgain(t *testing.T) {
	m := New(t, Script{OnUser("").Call("a", nil).Call("b", llm.Args{"q": "${user}"}).FailOnce(UnknownTool()), OnResult("a").Say("a gave ${result}")})
	c := newChat(m, "a", "b")
	assert.Equal(t, `<a{}><no_such_tool{"q":"go"}>`, brief(c.say("go")))
	assert.Equal(t, `<b{"q":"go"}>`, brief(c.answer("one", "!unknown")))
	assert.Equal(t, "a gave one", brief(c.answer("two")))
}

func TestACallThatArrivedWholeIsNotMadeAgain(t *testing.T) {
	for kept, want := range map[llm.JSON]string{
		`{"q": "go"}`:          "done",
		`{"q":"go","limit":5}`: "done",
		`go`:                   "done",
		`{"q":"g"}`:            `<a{"q":"go"}>`,
		`{"q":"g`:              `<a{"q":"go"}>`,
		`{}`:                   `<a{"q":"go"}>`,
	} {
		script := Script{OnUser("").Call("a", llm.Args{"q": "go"}).FailOnce(Cut().After(4)), OnResult("a").Say("done").Optional()}
		c := newChat(New(t, script, WithDialect(llm.OpenAIChat)), "a").streamed()
		_, err := c.say("hi")
		require.Error(t, err)
		c.request.Messages = append(c.request.Messages, llm.Message{Role: llm.RoleAssistant, Parts: []llm.Part{llm.ToolCall{ID: "c1", Name: "a", Arguments: kept}}})
		assert.Equal(t, want, brief(c.answer("one")), kept)
	}
}

func TestAnotherConversationIsNotPaidTheDebt(t *testing.T) {
	m := New(t, Script{OnUser("a").Say(sentence).FailOnce(Cut()), OnAny().Say("other")})
	_, _ = newChat(m).streamed().say("a")
	assert.Equal(t, "other", brief(newChat(m).say("b")))
}

func TestPacingCostsNoWallTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := New(t, Script{OnAny().Say("héllo")}, WithDialect(llm.Ollama), WithPacing(Pacing{ChunkSize: 2, FirstToken: time.Hour, PerEvent: time.Minute}))
		start, arrivals := time.Now(), map[string]time.Duration{}
		c := newChat(m)
		c.emit = func(e llm.Event) {
			if e.Kind == llm.EventText {
				arrivals[e.Text] = time.Since(start)
			}
		}
		assert.Equal(t, "héllo", brief(c.say("go")))
		assert.Equal(t, map[string]time.Duration{"hé": time.Hour, "ll": 61 * time.Minute, "o": 62 * time.Minute}, arrivals)
	})
}

func TestAReplyThatTheClientLeftDoesNotCount(t *testing.T) {
	for _, pacing := range []Pacing{{FirstToken: time.Minute}, {PerEvent: time.Minute}} {
		synctest.Test(t, func(t *testing.T) {
			m := New(t, Script{OnAny().Say("A").Paced(pacing).Times(1)})
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			_, err := m.Generate(ctx, llm.Request{Messages: []llm.Message{llm.UserMessage("go")}}, func(llm.Event) {})
			require.ErrorIs(t, err, context.DeadlineExceeded)
			assert.Equal(t, "A", brief(newChat(m).streamed().say("go")))
			assert.False(t, m.Transcript().Steps[0].Replied())
			assert.True(t, m.Transcript().Steps[1].Replied())
		})
	}
}

func TestAStallLastsUntilCancelOrClose(t *testing.T) {
	for _, fault := range []Fault{Stall(), Stall().After(2)} {
		synctest.Test(t, func(t *testing.T) {
			m := open(t, Script{OnAny().Say(sentence).FailAlways(fault)})
			ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
			defer cancel()
			_, err := m.Generate(ctx, llm.Request{Messages: []llm.Message{llm.UserMessage("go")}}, func(llm.Event) {})
			require.ErrorIs(t, err, context.DeadlineExceeded)

			start := time.Now()
			time.AfterFunc(time.Hour, func() { _ = m.Close() })
			_, err = newChat(m).streamed().say("again")
			assert.Equal(t, llm.KindTransport, kindOf(err))
			assert.Equal(t, time.Hour, time.Since(start))
		})
	}
}

func TestTwinConversationsDoNotShareADebt(t *testing.T) {
	t.Run("the twin comes between the fault and the continuation", func(t *testing.T) {
		m := New(t, Script{OnUser("count").Say(sentence).FailOnce(Cut()), OnAny().Say("next")})
		cut, twin := newChat(m).streamed(), newChat(m).streamed()
		start, _ := cut.say("count")
		assert.Equal(t, sentence, brief(twin.say("count")))
		assert.Equal(t, "next", brief(twin.say("Thanks.")))
		assert.Equal(t, sentence, start.Message.Text()+brief(cut.send(llm.AssistantMessage(start.Message.Text()), llm.UserMessage("Go on."))))
	})
	t.Run("the twin was answered before the fault", func(t *testing.T) {
		m := New(t, Script{OnUser("").Call("f", llm.Args{"city": "Oslo"}), OnResult("f").Say("done")},
			WithFaults(func(p Point) (Fault, bool) { return Cut().After(1), p.Number == 2 }))
		twin := newChat(m, "f").streamed()
		_, _ = twin.say("go")
		_, err := newChat(m, "f").streamed().say("go")
		require.Error(t, err)
		assert.Equal(t, "done", brief(twin.answer("!no such city")))
	})
}
