package scenario_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/scenario"
)

// A style is how an agent asks again. It gets the request that failed and the
// text that arrived, and returns the next request and the text that it keeps.
type style func(req llm.Request, partial string) (next llm.Request, kept string)

func plus(req llm.Request, messages ...llm.Message) llm.Request {
	req.Messages = slices.Concat(req.Messages, messages)
	return req
}

func withLastMessage(req llm.Request, edit func([]llm.Part) []llm.Part) llm.Request {
	req.Messages = slices.Clone(req.Messages)
	last := &req.Messages[len(req.Messages)-1]
	last.Parts = edit(slices.Clone(last.Parts))
	return req
}

func retries(req llm.Request, _ string) (llm.Request, string) { return req, "" }

func continues(req llm.Request, partial string) (llm.Request, string) {
	if partial == "" {
		return req, ""
	}
	return plus(req, llm.AssistantMessage(partial), llm.UserMessage("Go on.")), partial
}

// styled is a correct agent that recovers in the given style, runs its tools in
// goroutines and keeps its history across turns.
func styled(model string, again style, tools ...loop.Tool) scenario.Agent {
	return func(ctx context.Context, env *scenario.Env, prompt string) (string, error) {
		provider, err := env.Provider(model)
		if err != nil {
			return "", err
		}
		req := scenario.State[llm.Request](env)
		req.System, req.Tools = "Be brief.", nil
		for _, tool := range tools {
			req.Tools = append(req.Tools, llm.Tool{Name: tool.Name})
		}
		for *req = plus(*req, llm.UserMessage(prompt)); ; {
			reply, text, err := generate(ctx, provider, *req, again)
			if err != nil {
				return "", err
			}
			if len(reply.ToolCalls()) == 0 {
				*req = plus(*req, llm.AssistantMessage(text))
				return text, nil
			}
			*req = plus(*req, reply, runAll(ctx, env, reply.ToolCalls(), tools))
		}
	}
}

func generate(ctx context.Context, provider llm.Provider, req llm.Request, again style) (reply llm.Message, text string, err error) {
	for range 3 {
		var resp llm.Response
		limited, cancel := context.WithTimeout(ctx, time.Minute)
		resp, err = provider.Generate(limited, req, func(llm.Event) {})
		cancel()
		usable := !slices.ContainsFunc(resp.Message.ToolCalls(), func(call llm.ToolCall) bool {
			_, offered := req.Tool(call.Name)
			return !offered || !call.Arguments.Valid()
		})
		finished := resp.Stop == llm.StopToolCalls || resp.Stop == llm.StopEnd && text+resp.Message.Text() != ""
		if err == nil && usable && finished {
			return resp.Message, text + resp.Message.Text(), nil
		}
		var kept string
		req, kept = again(req, resp.Message.Text())
		text += kept
		time.Sleep(time.Second)
	}
	return reply, "", errors.Join(errGaveUp, err)
}

func runAll(ctx context.Context, env *scenario.Env, calls []llm.ToolCall, tools []loop.Tool) llm.Message {
	results := make([]llm.Part, len(calls))
	var running sync.WaitGroup
	for i, call := range calls {
		running.Go(func() {
			env.Ran(call.Name, string(call.Arguments))
			content, _ := tools[slices.IndexFunc(tools, func(t loop.Tool) bool { return t.Name == call.Name })].Run(ctx, call.Arguments)
			results[i] = llm.ToolResult{CallID: call.ID, Name: call.Name, Content: content}
		})
	}
	running.Wait()
	return llm.Message{Role: llm.RoleTool, Parts: results}
}

// chatty quotes a whole result, and ends on a sequence, so that a reply which is
// resolved again or counted twice changes an answer.
var chatty = scenario.Scenario{
	Turns: []scenario.Turn{{Prompt: "Look up Ada."}, {Prompt: "Count."}, {Prompt: "Count."}},
	Script: mockprovider.Script{
		mockprovider.OnUser("Ada").Call("resolve_customer", llm.Args{"name": "Ada"}).Call("ping", nil),
		mockprovider.OnResult("resolve_customer").Say("Found ${result}"),
		mockprovider.OnAny().Say("One and only one.").Then().Say("Two, and no more."),
	},
}

// These recover from a fault rightly, so the sweep must pass them, and since an
// error would pass too, they must also reach the end.
func TestSweepLeadsEveryStyleOfRecoveryBack(t *testing.T) {
	recovers := scenario.WithInvariant(func(r scenario.Result) error { return r.Err })
	for name, again := range map[string]style{
		"retries":   retries,
		"continues": continues,
		"nudges in a new message": func(req llm.Request, _ string) (llm.Request, string) {
			return plus(req, llm.UserMessage("That failed. Try again.")), ""
		},
		"nudges in the last message": func(req llm.Request, _ string) (llm.Request, string) {
			return withLastMessage(req, func(parts []llm.Part) []llm.Part { return append(parts, llm.Text{Text: " Try again."}) }), ""
		},
		"nudges in the system prompt": func(req llm.Request, _ string) (llm.Request, string) {
			req.System += " Try again."
			return req, ""
		},
		"continues with the time in the system prompt": func(req llm.Request, partial string) (llm.Request, string) {
			req.System = "It is " + time.Now().String()
			return continues(req, partial)
		},
		"quotes the text in a user message": func(req llm.Request, partial string) (llm.Request, string) {
			return plus(req, llm.UserMessage("Your reply ended with ["+partial+"]. Go on from there.")), partial
		},
	} {
		for _, dialect := range []llm.Dialect{llm.OpenAIChat, llm.Anthropic} {
			t.Run(name+"/"+string(dialect), func(t *testing.T) {
				chatty.Sweep(t, styled(modelOf[dialect], again, orderTools...), recovers,
					scenario.WithFaults("cut", "server_error", "token_limit", "empty_reply", "unknown_tool"))
			})
		}
	}
}

func TestSweepAcceptsAShorterHistoryAfterAnOverflow(t *testing.T) {
	recovers := scenario.WithInvariant(func(r scenario.Result) error { return r.Err })
	for name, again := range map[string]style{
		"keeps the last turn": func(req llm.Request, _ string) (llm.Request, string) {
			if last := len(req.Messages) - 1; req.Messages[last].Text() != "" {
				req.Messages = req.Messages[last:]
			}
			return req, ""
		},
		"clips results": func(req llm.Request, _ string) (llm.Request, string) {
			return withLastMessage(req, func(parts []llm.Part) []llm.Part {
				if result, ok := parts[0].(llm.ToolResult); ok {
					result.Content = result.Content[:4]
					parts[0] = result
				}
				return parts
			}), ""
		},
	} {
		t.Run(name, func(t *testing.T) {
			chatty.Sweep(t, styled(modelOf[llm.Anthropic], again, orderTools...), recovers, scenario.WithFaults("context_overflow"))
		})
	}
}

func TestSweepCatchesAnAgentThatStartsOver(t *testing.T) {
	startsOver := func(req llm.Request, _ string) (llm.Request, string) {
		req.Messages = req.Messages[:1]
		return req, ""
	}
	for _, fault := range []string{"server_error", "context_overflow"} {
		orders.Sweep(t, styled(modelOf[llm.Anthropic], startsOver, orderTools...), scenario.WithFaults(fault), scenario.WithKnownFailure("a tool ran"))
	}
}

func TestSweepAcceptsASubAgentThatFails(t *testing.T) {
	delegating := scenario.Scenario{Prompt: "Plan a trip.", Script: mockprovider.Script{
		mockprovider.OnUser("trip").Call("research", nil),
		mockprovider.OnUser("Find a city").Say("Oslo"),
		mockprovider.OnResult("research").Call("book", llm.Args{"city": "${result}"}),
		mockprovider.OnResult("book").Say("Booked ${args.city}."),
	}}
	for _, model := range modelOf {
		delegating.Sweep(t, func(ctx context.Context, env *scenario.Env, prompt string) (string, error) {
			research := loop.Tool{Name: "research", Run: func(ctx context.Context, _ llm.JSON) (string, error) {
				provider, err := env.Provider(model)
				if err != nil {
					return "", err
				}
				answer, _, err := loop.Complete(ctx, provider, "Find a city.")
				return answer, err
			}}
			return scenario.Loop(model, []loop.Tool{research, cannedTool("book", "ok")})(ctx, env, prompt)
		}, scenario.WithFaults("quota", "content_filter", "cut", "outage"))
	}
}

func TestSweepSeesThatAnAnswerDependsOnTheClock(t *testing.T) {
	orders.Sweep(t, func(ctx context.Context, env *scenario.Env, prompt string) (string, error) {
		answer, err := styled(modelOf[llm.Gemini], retries, orderTools...)(ctx, env, prompt)
		env.Ran("log", time.Now())
		return fmt.Sprint(answer, " As of ", time.Now().Format(time.TimeOnly)), err
	}, scenario.WithFaults("overload"))
}

func TestSweepCatchesALostContextBehindATimeout(t *testing.T) {
	agent := styled(modelOf[llm.Anthropic], retries, orderTools...)
	orders.Sweep(t, agent, scenario.WithFaults("stall"))
	orders.Sweep(t, func(ctx context.Context, env *scenario.Env, prompt string) (string, error) {
		return agent(context.WithoutCancel(ctx), env, prompt)
	}, scenario.WithFaults("stall"), scenario.WithKnownFailure("ignored cancellation"))
}

// A reply that lacks only its end marker is whole, so the next question is no
// request to continue it.
func TestSweepAcceptsAFollowUpToAReplyThatLacksOnlyItsEnd(t *testing.T) {
	const draft = "A first draft."
	drafting := scenario.Scenario{Prompt: "Write.", Script: mockprovider.Script{
		mockprovider.OnUser("Write").Say(draft),
		mockprovider.OnUser("Polish").Say("A polished text."),
	}}
	drafting.Sweep(t, func(ctx context.Context, env *scenario.Env, prompt string) (string, error) {
		provider, err := env.Provider(modelOf[llm.Anthropic])
		if err != nil {
			return "", err
		}
		req := plus(llm.Request{}, llm.UserMessage(prompt))
		if resp, err := provider.Generate(ctx, req, func(llm.Event) {}); resp.Message.Text() != draft {
			return "", errors.Join(errGaveUp, err)
		}
		resp, err := provider.Generate(ctx, plus(req, llm.AssistantMessage(draft), llm.UserMessage("Polish it.")), nil)
		return resp.Message.Text(), err
	}, scenario.WithFaults("cut"))
}
