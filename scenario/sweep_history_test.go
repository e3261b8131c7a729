package scenario_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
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

func swapsThePrompt(req llm.Request, _ string) (llm.Request, string) {
	if last := len(req.Messages) - 1; last > 0 && req.Messages[last].Role == llm.RoleUser {
		return plus(only(req, req.Messages[:last]...), llm.UserMessage("Try again.")), ""
	}
	return req, ""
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
		"sends only a nudge":            {nudgesAlone, []string{"server_error", "cut", "empty_reply"}},
		"swaps the latest for a nudge":  {swapsThePrompt, []string{"server_error"}},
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
	recalling.Sweep(t, summarising("Go on."), faults, scenario.WithKnownFailure("lost its history", "server_error"))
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

func TestSweepAcceptsCorrectAgentsThatRewriteTheirHistory(t *testing.T) {
	says := func(text string) style {
		return func(req llm.Request, _ string) (llm.Request, string) { return only(req, llm.UserMessage(text)), "" }
	}
	flattens := func(req llm.Request, _ string) (llm.Request, string) {
		return only(req, llm.UserMessage(flattened(req))), ""
	}
	asking := func(prompt, reply string) scenario.Scenario {
		return scenario.Scenario{Prompt: prompt, Script: mockprovider.Script{mockprovider.OnAny().Say(reply)}}
	}
	twice := func(first, second string, reply mockprovider.Rule) scenario.Scenario {
		return scenario.Scenario{
			Turns:  []scenario.Turn{{Prompt: first}, {Prompt: second}},
			Script: mockprovider.Script{mockprovider.OnUser(first).Say("Noted."), reply, mockprovider.OnResult("ping").Say("Done.").Optional()},
		}
	}
	for name, test := range map[string]struct {
		scenario scenario.Scenario
		again    style
		fault    string
	}{
		"a stub's summary":          {recalling, says("(summary)"), "context_overflow"},
		"a summary in English":      {asking("请查询张伟最近的订单。", "三个。"), says("List Zhang Wei's orders."), "context_overflow"},
		"a paraphrase":              {asking("How many orders does she have?", "Three."), says("Give her order count."), "server_error"},
		"a paraphrase with a name":  {asking("What did Ada buy?", "Tea."), says("List Ada's purchases."), "server_error"},
		"a paraphrase in Chinese":   {asking("请查询张伟最近的订单。", "三个。"), says("用户想知道张伟买了什么。"), "server_error"},
		"a paraphrase in Russian":   {asking("Сколько у неё заказов?", "Три."), says("Посчитай её заказы."), "server_error"},
		"a very short prompt":       {asking("hi", "Hello."), flattens, "server_error"},
		"a paraphrase in Hindi":     {asking("उसके कितने ऑर्डर हैं?", "तीन।"), says("ऑर्डर गिनो।"), "server_error"},
		"a prompt without a letter": {asking("👍?", "Yes."), flattens, "server_error"},
		"a name that anyone knows":  {twice("I live in Paris.", "Capital of France?", mockprovider.OnUser("France").Say("It is Paris.")), keepsOnlyThePrompt, "server_error"},
		"a number worked out":       {twice("I have 1000 coins.", "Ten squared?", mockprovider.OnUser("Ten").Call("ping", llm.Args{"n": 100})), keepsOnlyThePrompt, "server_error"},
		"structured output":         {twice("Label it Positive or not.", "Rate: lovely", mockprovider.OnUser("Rate").Say(`{"label": "Positive"}`)), keepsOnlyThePrompt, "server_error"},
	} {
		t.Run(name, func(t *testing.T) {
			test.scenario.Sweep(t, styled(modelOf[llm.OpenAIResponses], test.again, orderTools...),
				scenario.WithFaults(test.fault), scenario.WithInvariant(func(r scenario.Result) error { return r.Err }))
		})
	}
}

func TestSweepLetsAnAgentReplaceWhatTheUserDidNotWrite(t *testing.T) {
	user := func(parts ...llm.Part) []llm.Message { return []llm.Message{{Role: llm.RoleUser, Parts: parts}} }
	const prompt = "Describe it."
	nudge, picture := user(llm.Text{Text: "Try again."}), llm.Media{MIMEType: "image/png", Base64: "AAAA"}
	drafted := []llm.Message{llm.UserMessage(prompt), llm.AssistantMessage("Hmm.")}
	for name, requests := range map[string][2]llm.Request{
		"the task is in the system prompt": {{System: prompt, Messages: user(llm.Text{Text: "Begin."})}, {System: prompt, Messages: nudge}},
		"the task is there as well":        {{System: prompt, Messages: user(llm.Text{Text: prompt})}, {System: prompt, Messages: nudge}},
		"its own nudge":                    {{Messages: slices.Concat(drafted, user(llm.Text{Text: "Continue."}))}, {Messages: slices.Concat(drafted, nudge)}},
		"a picture in another format":      {{Messages: user(picture)}, {Messages: user(llm.Media{MIMEType: "image/jpeg", Base64: "BBBB"})}},
		"a picture by its caption":         {{Messages: user(picture, llm.Text{Text: prompt})}, {Messages: user(llm.Text{Text: "Tell me about a cat."})}},
	} {
		t.Run(name, func(t *testing.T) {
			scenario.Scenario{Prompt: prompt, Script: mockprovider.Script{mockprovider.OnAny().Say("A cat.")}}.Sweep(t,
				func(ctx context.Context, env *scenario.Env, _ string) (string, error) {
					model, err := env.Provider(modelOf[llm.Anthropic])
					if err != nil {
						return "", err
					}
					resp, err := model.Generate(ctx, requests[0], nil)
					if err != nil {
						resp, err = model.Generate(ctx, requests[1], nil)
					}
					return resp.Message.Text(), err
				}, scenario.WithFaults("server_error"), scenario.WithInvariant(func(r scenario.Result) error { return r.Err }))
		})
	}
}

func TestSweepReadsTheHistoryThatTheProviderStores(t *testing.T) {
	chained := func(forgets bool) scenario.Agent {
		return func(ctx context.Context, env *scenario.Env, prompt string) (string, error) {
			previous, body := scenario.State[string](env), llm.Args{"model": "gpt-5", "input": prompt}
			if *previous != "" {
				body["previous_response_id"] = *previous
			}
			for range 2 {
				req, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://127.0.0.1/v1/responses", strings.NewReader(jsonx.MustMarshal(body)))
				require.NoError(t, err)
				req.Header.Set("Authorization", "Bearer made-up")
				req.Header.Set("Content-Type", "application/json")
				resp, err := env.Client().Do(req)
				require.NoError(t, err)
				data, err := io.ReadAll(resp.Body)
				require.NoError(t, errors.Join(err, resp.Body.Close()))
				reply := gjson.ParseBytes(data)
				if reply.Get("status").Str == "completed" && reply.Get("output.0.content.0.text").Str != "" {
					*previous = reply.Get("id").Str
					return reply.Get("output.0.content.0.text").Str, nil
				}
				if body["input"] = "Try again."; !forgets {
					body["previous_response_id"] = reply.Get("id").Str
				}
			}
			return "", errGaveUp
		}
	}
	chat := scenario.Scenario{
		Turns:  []scenario.Turn{{Prompt: "请查询张伟。"}, {Prompt: "他有几个订单？"}},
		Script: mockprovider.Script{mockprovider.OnUser("张伟").Say("找到了。"), mockprovider.OnUser("订单").Say("三个。")},
	}
	chat.Sweep(t, chained(false), scenario.WithFaults("empty_reply"), scenario.WithInvariant(func(r scenario.Result) error { return r.Err }))
	chat.Sweep(t, chained(true), scenario.WithFaults("empty_reply"), scenario.WithKnownFailure("lost its history", "empty_reply"))
}
