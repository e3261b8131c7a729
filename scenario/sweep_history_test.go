package scenario_test

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/scenario"
)

// recalling has a second turn that only the first makes sense of.
var recalling = scenario.Scenario{
	Turns: []scenario.Turn{{Prompt: "Look up Ada Lovelace."}, {Prompt: "How many orders does she have?"}},
	Script: mockprovider.Script{
		mockprovider.OnUser("Summarise").Say("A scripted digest.").Optional(),
		mockprovider.OnUserMatching(regexp.MustCompile(`^Look up`)).Call("resolve_customer", llm.Args{"name": "Ada Lovelace"}),
		mockprovider.OnResult("resolve_customer").Say("She is one of our best customers."),
		mockprovider.OnUserMatching(regexp.MustCompile(`^How many`)).Call("fetch_orders", llm.Args{"customer_id": "C-1007"}),
		mockprovider.OnResult("fetch_orders").Say("She has placed 3 orders of late."),
	},
}

func only(req llm.Request, messages ...llm.Message) llm.Request {
	req.Messages = messages
	return req
}

func nudgesAlone(req llm.Request, _ string) (llm.Request, string) {
	return only(req, llm.UserMessage("That failed. Please try again.")), ""
}

func keepsOnlyThePrompt(req llm.Request, _ string) (llm.Request, string) {
	if last := req.Messages[len(req.Messages)-1]; last.Role == llm.RoleUser {
		return only(req, last), ""
	}
	return req, ""
}

// continuesAfter goes on from a part of the reply with only the first n messages.
func continuesAfter(n int) style {
	return func(req llm.Request, partial string) (llm.Request, string) {
		if partial == "" {
			return req, ""
		}
		return continues(only(req, req.Messages[:n]...), partial)
	}
}

func flattened(req llm.Request) string {
	var text strings.Builder
	for _, message := range req.Messages {
		fmt.Fprintf(&text, "%s said %q\n", message.Role, message.Text())
		for _, result := range llm.PartsOf[llm.ToolResult](message) {
			fmt.Fprintf(&text, "a tool returned %q\n", result.Content)
		}
	}
	return text.String()
}

func TestSweepCatchesAnAgentThatLosesItsHistory(t *testing.T) {
	for name, test := range map[string]struct {
		again  style
		faults []string
	}{
		"sends only a nudge":            {nudgesAlone, []string{"server_error", "context_overflow", "cut", "empty_reply"}},
		"drops the earlier turns":       {keepsOnlyThePrompt, []string{"server_error", "rate_limit"}},
		"continues without the results": {continuesAfter(1), []string{"cut", "token_limit"}},
	} {
		for _, dialect := range []llm.Dialect{llm.OpenAIChat, llm.Anthropic, llm.Gemini} {
			t.Run(name+"/"+string(dialect), func(t *testing.T) {
				recalling.Sweep(t, styled(modelOf[dialect], test.again, orderTools...),
					scenario.WithFaults(test.faults...), scenario.WithKnownFailure("lost its history", test.faults...))
			})
		}
	}
}

func TestLostHistoryIsExplained(t *testing.T) {
	detail := func(again style) string {
		report, err := recalling.Survey(t.Context(), styled(modelOf[llm.Anthropic], again, orderTools...),
			scenario.WithFaults("quota"), scenario.WithParallel(4))
		require.NoError(t, err)
		return report.Cases[2].Detail
	}
	assert.Contains(t, detail(nudgesAlone), `call 4 asked again for the reply to call 3, with nothing of what that reply answers
  dropped: "How many orders does she have?"
  sent:    "That failed. Please try again."`)
	assert.Contains(t, detail(keepsOnlyThePrompt), `call 4 asked again for the reply to call 3, without the 4 messages before the latest
  the reply needs "C-1007", which only they hold`)
}

func TestSweepAcceptsAHistoryInAnotherForm(t *testing.T) {
	recovers := scenario.WithInvariant(func(r scenario.Result) error { return r.Err })
	for name, again := range map[string]style{
		"flattened into one message": func(req llm.Request, _ string) (llm.Request, string) {
			return only(req, llm.UserMessage(flattened(req))), ""
		},
		"moved to the system prompt": func(req llm.Request, _ string) (llm.Request, string) {
			req.System += flattened(req)
			return only(req, llm.UserMessage("Go on.")), ""
		},
		"without its oldest turn, but with notes": func(req llm.Request, partial string) (llm.Request, string) {
			req.System += " The customer is c1007."
			return keepsOnlyThePrompt(req, partial)
		},
		"in a sliding window": func(req llm.Request, partial string) (llm.Request, string) {
			if req, partial = continues(req, partial); len(req.Messages) > 7 {
				req.Messages = req.Messages[4:]
			}
			return req, partial
		},
	} {
		t.Run(name, func(t *testing.T) {
			recalling.Sweep(t, styled(modelOf[llm.Anthropic], again, orderTools...), recovers, scenario.WithFaults("server_error", "context_overflow", "cut"))
		})
	}
	t.Run("without earlier turns after an overflow", func(t *testing.T) {
		recalling.Sweep(t, styled(modelOf[llm.Anthropic], keepsOnlyThePrompt, orderTools...), recovers, scenario.WithFaults("context_overflow"))
	})
	t.Run("without earlier turns that the reply does not need", func(t *testing.T) {
		chatty.Sweep(t, styled(modelOf[llm.Anthropic], keepsOnlyThePrompt, orderTools...), recovers, scenario.WithFaults("server_error"))
	})
}

func TestSweepAcceptsASummaryOnlyIfItIsSent(t *testing.T) {
	summarising := func(format string) scenario.Agent {
		return func(ctx context.Context, env *scenario.Env, prompt string) (string, error) {
			model, err := env.Provider(modelOf[llm.Anthropic])
			if err != nil {
				return "", err
			}
			return styled(modelOf[llm.Anthropic], func(req llm.Request, _ string) (llm.Request, string) {
				summary, _, err := loop.Complete(ctx, model, "Summarise:\n"+flattened(req))
				assert.NoError(t, err)
				return only(req, llm.UserMessage(strings.ReplaceAll(format, "SUMMARY", summary))), ""
			}, orderTools...)(ctx, env, prompt)
		}
	}
	faults := scenario.WithFaults("context_overflow", "server_error")
	recalling.Sweep(t, summarising("So far: SUMMARY Go on."), faults, scenario.WithInvariant(func(r scenario.Result) error { return r.Err }))
	recalling.Sweep(t, summarising("Go on."), faults, scenario.WithKnownFailure("lost its history", "context_overflow", "server_error"))
}

func TestAnotherQuestionWithTheSameReplyIsNoRetry(t *testing.T) {
	voting := scenario.Scenario{Prompt: "Vote.", Script: mockprovider.Script{mockprovider.OnAny().Say("Yes.")}}
	voting.Sweep(t, func(ctx context.Context, env *scenario.Env, _ string) (string, error) {
		var errs []error
		for _, question := range []string{"Is the sky blue?", "Do fish swim?"} {
			errs = append(errs, ask(ctx, env, llm.UserMessage(question)))
		}
		if !slices.Contains(errs, nil) {
			return "", errGaveUp
		}
		return "Carried.", nil
	}, scenario.WithFaults("quota", "outage"))
}
