package loop_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/mockprovider"
)

const report = "The charge went through, and a receipt is on its way to you."

func chargeScript(first, second func(mockprovider.Rule) mockprovider.Rule) mockprovider.Script {
	return mockprovider.Script{
		first(mockprovider.OnUser("Pay").Call("charge", llm.Args{"cents": 1250, "note": "for the long weekend in Lisbon"})),
		second(mockprovider.OnResult("charge").Say(report)),
	}
}

func clean(rule mockprovider.Rule) mockprovider.Rule { return rule }

func once(fault mockprovider.Fault) func(mockprovider.Rule) mockprovider.Rule {
	return func(rule mockprovider.Rule) mockprovider.Rule { return rule.FailOnce(fault) }
}

func saying(text string) mockprovider.Rule { return mockprovider.OnAny().Say(text) }

func mock(t *testing.T, speak mockprovider.Option, rules ...mockprovider.Rule) *mockprovider.Mock {
	return mockprovider.New(t, rules, speak)
}

func needsRefusals(t *testing.T) {
	if strings.HasSuffix(t.Name(), string(llm.Ollama)) {
		t.Skip("Ollama has no way to mark a refusal")
	}
}

func TestACutStreamIsNeverAnAnswer(t *testing.T) {
	inEveryDialect(t, func(t *testing.T, speak mockprovider.Option) {
		agent := newAgent(t, mock(t, speak, saying(report).FailAlways(mockprovider.Cut())), loop.WithRetries(0))

		got := listen(agent.Stream(t.Context(), "Pay."))

		requireEnd(t, loop.Failed, got.err)
		var failure *llm.Error
		require.ErrorAs(t, got.err, &failure)
		assert.Equal(t, llm.KindIncomplete, failure.Kind)
		assert.NotEmpty(t, got.text)
		assert.Equal(t, got.text, agent.Report().Text)
		assert.Equal(t, []llm.Message{llm.UserMessage("Pay.")}, agent.History())
	})
}

func TestACutAnswerIsContinuedInAUserMessage(t *testing.T) {
	inEveryDialect(t, func(t *testing.T, speak mockprovider.Option) {
		model := mock(t, speak, saying(report).FailOnce(mockprovider.Cut()))
		agent := newAgent(t, model)

		got := listen(agent.Stream(t.Context(), "Pay."))

		require.NoError(t, got.err)
		assert.Equal(t, report, got.text)
		steps := model.Transcript().Steps
		require.Len(t, steps, 2)
		sent := steps[1].Request.Messages
		require.Len(t, sent, 3)
		assert.Equal(t, steps[0].Text(), sent[1].Text())
		assert.Equal(t, llm.RoleUser, sent[2].Role)
		history := agent.History()
		require.Len(t, history, 2, "the request to continue is not kept")
		assert.Equal(t, report, history[1].Text())
		assert.True(t, agent.Report().Steps[0].Retries[0].Continues)
	})
}

func TestAnUnfinishedReplyGivesItsReasonAndText(t *testing.T) {
	for _, tc := range []struct {
		fault mockprovider.Fault
		want  loop.Reason
	}{
		{mockprovider.TokenLimit(), loop.TokenLimit},
		{mockprovider.ContentFilter(), loop.Refused},
		{mockprovider.ServerError().After(6), loop.Failed},
	} {
		t.Run(tc.fault.String(), func(t *testing.T) {
			inEveryDialect(t, func(t *testing.T, speak mockprovider.Option) {
				if tc.want == loop.Refused {
					needsRefusals(t)
				}
				agent := newAgent(t, mock(t, speak, saying(report).FailAlways(tc.fault)), loop.WithStreaming(), loop.WithRetries(0))

				answer, got, err := agent.Run(t.Context(), "Pay.")

				requireEnd(t, tc.want, err)
				assert.Empty(t, answer)
				assert.NotEmpty(t, got.Text)
				assert.True(t, strings.HasPrefix(report, got.Text))
				requireSendable(t, agent.History())
			})
		})
	}
}

func TestARefusalIsNotAnAnswer(t *testing.T) {
	inEveryDialect(t, func(t *testing.T, speak mockprovider.Option) {
		needsRefusals(t)
		_, _, err := loop.Complete(t.Context(), mock(t, speak, mockprovider.OnAny().Refuse("I cannot help.")), "Pay.")
		requireEnd(t, loop.Refused, err)
	})
}

func TestAnEmptyReplyIsRetriedAndNeverAnAnswer(t *testing.T) {
	inEveryDialect(t, func(t *testing.T, speak mockprovider.Option) {
		answer, _, err := loop.Complete(t.Context(), mock(t, speak, saying(report).FailOnce(mockprovider.EmptyReply())), "Pay.")
		require.NoError(t, err)
		assert.Equal(t, report, answer)

		_, _, err = loop.Complete(t.Context(), mock(t, speak, mockprovider.OnAny().FailAlways(mockprovider.EmptyReply())), "Pay.")
		assert.ErrorIs(t, err, loop.ErrEmptyReply)
	})
}

func TestARetryDoesNotRunTheToolAgain(t *testing.T) {
	inEveryDialect(t, func(t *testing.T, speak mockprovider.Option) {
		model := mock(t, speak, chargeScript(clean, once(mockprovider.ServerError()))...)
		charge, runs := echo("charge")

		answer, _, err := loop.Complete(t.Context(), model, "Pay.", loop.WithTools(charge))

		require.NoError(t, err)
		assert.Equal(t, report, answer)
		assert.EqualValues(t, 1, runs.Load())
		steps := model.Transcript().Steps
		require.Len(t, steps, 3)
		assert.Equal(t, steps[1].Request, steps[2].Request)
		assert.Len(t, steps[2].Request.Latest().Results, 1)
	})
}

func TestAHalfReceivedCallLeavesNoTrace(t *testing.T) {
	inEveryDialect(t, func(t *testing.T, speak mockprovider.Option) {
		replies := 0
		changesItsMind := mockprovider.OnAny().Compute(func(llm.Request) (llm.Response, error) {
			if replies++; replies > 1 {
				return llm.Response{Message: llm.AssistantMessage("No need.")}, nil
			}
			twoCalls := []llm.Part{call("", "charge", `{"note":"for the long weekend in Lisbon"}`), call("", "charge", `{}`)}
			return llm.Response{Message: llm.Message{Role: llm.RoleAssistant, Parts: twoCalls}}, nil
		})
		charge, runs := echo("charge")
		agent := newAgent(t, mock(t, speak, changesItsMind.FailOnce(mockprovider.Cut())), loop.WithTools(charge))

		got := listen(agent.Stream(t.Context(), "Pay."))

		require.NoError(t, got.err)
		assert.Equal(t, "No need.", got.text)
		assert.NotContains(t, got.kinds, llm.EventToolCall)
		assert.Zero(t, runs.Load())
		assert.Empty(t, llm.PartsOf[llm.ToolCall](agent.History()...))
	})
}

func TestACallWithoutArgumentsGetsAnEmptyObject(t *testing.T) {
	inEveryDialect(t, func(t *testing.T, speak mockprovider.Option) {
		model := mock(t, speak, mockprovider.OnUser("Ping").Call("ping", nil), mockprovider.OnResult("ping").Say("Pong."))
		ping := loop.NewTool("ping", "", func(context.Context, struct{}) (string, error) { return "", nil })

		_, got, err := loop.Complete(t.Context(), model, "Ping.", loop.WithTools(ping), loop.WithStreaming())

		require.NoError(t, err)
		assert.Equal(t, llm.JSON("{}"), got.ToolCalls()[0].Arguments)
		assert.Empty(t, got.Errors())
	})
}

func TestThinkingGoesBackSignedAfterACut(t *testing.T) {
	model := mockprovider.New(t, mockprovider.Script{
		mockprovider.OnUser("Pay").Think("Charge it.").Say(report+report).Call("charge", nil).FailOnce(mockprovider.Cut()),
		mockprovider.OnResult("charge").Say("Done."),
	})
	agent := newAgent(t, model, withEcho("charge"), loop.WithThinking(2000))

	got := listen(agent.Stream(t.Context(), "Pay."))

	require.NoError(t, got.err)
	assert.Equal(t, "Charge it.", got.thinking)
	steps := model.Transcript().Steps
	signed := llm.PartsOf[llm.Thinking](steps[0].Response.Message)
	require.NotEmpty(t, signed[0].Signature)
	for _, step := range steps[1:] {
		assert.Equal(t, signed, llm.PartsOf[llm.Thinking](step.Request.Messages...))
	}
}

func TestTheTokenLimitInsideArguments(t *testing.T) {
	inEveryDialect(t, func(t *testing.T, speak mockprovider.Option) {
		model := mock(t, speak, mockprovider.OnAny().Call("charge", llm.Args{"cents": 1250}).FailAlways(mockprovider.TokenLimitInArguments()))
		charge, runs := echo("charge")
		agent := newAgent(t, model, loop.WithTools(charge))

		_, _, err := agent.Run(t.Context(), "Pay.")

		requireEnd(t, loop.TokenLimit, err)
		assert.ErrorContains(t, err, "WithMaxTokens")
		assert.Zero(t, runs.Load())
		assert.Len(t, model.Transcript().Steps, 1)
		requireSendable(t, agent.History())
	})
}

func TestOnlyTransientFailuresAreRetried(t *testing.T) {
	for _, tc := range []struct {
		fault    mockprovider.Fault
		requests int
	}{
		{mockprovider.Overload(), 3}, {mockprovider.ServerError(), 3}, {mockprovider.Reset(), 3}, {mockprovider.Stall(), 3},
		{mockprovider.Overload().After(0), 3}, {mockprovider.InvalidRequest().After(0), 1},
		{mockprovider.Quota(), 1}, {mockprovider.RateLimit(16 * 24 * time.Hour), 1},
		{mockprovider.BadKey(), 1}, {mockprovider.ContextOverflow(), 1},
	} {
		t.Run(tc.fault.String(), func(t *testing.T) {
			inEveryDialect(t, func(t *testing.T, speak mockprovider.Option) {
				model := mock(t, speak, saying(report).FailAlways(tc.fault))

				_, got, err := loop.Complete(t.Context(), model, "Pay.", loop.WithStreaming())

				requireEnd(t, loop.Failed, err)
				assert.Len(t, model.Transcript().Steps, tc.requests)
				assert.Len(t, got.Errors(), tc.requests)
				assert.Equal(t, tc.requests == 1, got.End.Equal(got.Start), "it waits only to retry")
			})
		})
	}
}

func TestAShortRetryAfterIsHonoured(t *testing.T) {
	inEveryDialect(t, func(t *testing.T, speak mockprovider.Option) {
		_, got, err := loop.Complete(t.Context(), mock(t, speak, saying(report).FailOnce(mockprovider.RateLimit(2*time.Second))), "Pay.")
		require.NoError(t, err)
		assert.Equal(t, 2*time.Second, got.End.Sub(got.Start))
	})
}

func TestARepeatedCallEndsInADistinctError(t *testing.T) {
	for want, guard := range map[loop.Reason]loop.Option{
		loop.StepLimit:    loop.WithMaxSteps(3),
		loop.ConditionMet: loop.WithStopWhen(loop.Repeated(3)),
	} {
		t.Run(string(want), func(t *testing.T) {
			inEveryDialect(t, func(t *testing.T, speak mockprovider.Option) {
				agent := newAgent(t, mock(t, speak, mockprovider.OnAny().Say("Again.").Call("poll", nil)), withEcho("poll"), guard)

				answer, got, err := agent.Run(t.Context(), "Wait for it.")

				requireEnd(t, want, err)
				assert.Empty(t, answer)
				assert.Len(t, got.Steps, 3)
				assert.Len(t, agent.History(), 7)
				requireSendable(t, agent.History(), withEcho("poll"))
				requireSendable(t, agent.History())
			})
		})
	}
}

func TestEveryRequestPassesTheStrictMock(t *testing.T) {
	type search struct {
		Query  string            `json:"query" jsonschema:"what to look for"`
		Tags   []string          `json:"tags,omitempty"`
		Limit  *int              `json:"limit,omitempty"`
		Filter map[string]string `json:"filter,omitempty"`
	}
	tools := loop.WithTools(
		loop.NewTool("search", "Search.", func(context.Context, search) ([]int, error) { return []int{1, 2}, nil }),
		rawTool("broken", func(context.Context, llm.JSON) (string, error) { return "", fmt.Errorf("") }),
		rawTool("silent", func(context.Context, llm.JSON) (string, error) { return "", nil }),
	)
	script := mockprovider.Script{
		mockprovider.OnUser("").Call("search", llm.Args{"query": "café"}).Call("broken", nil).Call("silent", nil),
		mockprovider.OnResult("search").SayJSON(llm.Args{"found": 2}),
	}
	for name, opts := range map[string][]loop.Option{
		"plain":    nil,
		"settings": {loop.WithSystem("Be brief."), loop.WithTemperature(0), loop.WithMaxTokens(200), loop.WithStreaming()},
		"thinking": {loop.WithThinking(2000)},
		"forced":   {loop.WithFirstToolChoice(llm.ToolChoice{Mode: llm.ChoiceRequired})},
		"format":   {loop.WithFormat(llm.Format{Name: "result", Schema: `{"type":"object","properties":{"found":{"type":"integer"}}}`})},
	} {
		t.Run(name, func(t *testing.T) {
			inEveryDialect(t, func(t *testing.T, speak mockprovider.Option) {
				agent := newAgent(t, mock(t, speak, script...), append(opts, tools)...)
				for range 2 {
					answer, _, err := agent.Run(t.Context(), "Search.")
					require.NoError(t, err)
					assert.JSONEq(t, `{"found":2}`, answer)
				}
				requireSendable(t, agent.History(), tools)
			})
		})
	}
}
