package integration_test

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/understudy/understudy/integration/agents"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/scenario"
)

// A flawed agent is a correct loop whose steps can be swapped, one for each bug.
type flawed struct {
	*agents.Agent
	reopen   func() (*agents.Agent, error)
	generate func(context.Context) (agents.Reply, error)
	check    func(agents.Reply) error
	run      func(context.Context, []agents.Call) []agents.Result
	failed   func(ctx context.Context, prompt string, err error) (string, error)
}

func (f *flawed) ask(ctx context.Context, prompt string) (string, error) {
	f.Session.AddUser(prompt)
	for {
		reply, err := f.generate(ctx)
		if err == nil {
			err = f.check(reply)
		}
		if err != nil {
			return f.failed(ctx, prompt, err)
		}
		reply.Keep()
		if len(reply.Calls) == 0 {
			return reply.Text, nil
		}
		f.Session.AddResults(f.run(ctx, reply.Calls))
	}
}

func (f *flawed) runAll(ctx context.Context, calls []agents.Call) []agents.Result {
	var results []agents.Result
	for _, call := range calls {
		results = append(results, f.Run(ctx, call))
	}
	return results
}

func (f *flawed) tool(name string) *agents.Tool {
	if i := slices.IndexFunc(f.Tools, func(tool agents.Tool) bool { return tool.Name == name }); i >= 0 {
		return &f.Tools[i]
	}
	return nil
}

func accepting(stop llm.StopReason) func(*flawed) {
	return func(f *flawed) {
		f.check = func(reply agents.Reply) error {
			if reply.Stop == stop {
				reply.Stop = llm.StopEnd
			}
			return reply.Check()
		}
	}
}

// Each bug passes a run with no fault. The sweep must catch it, for that cause and no other.
var bugs = []struct {
	name   string
	sdk    agents.SDK
	faults []string
	cause  string
	plant  func(*flawed)
}{
	{"trusts openai-go's clean end", agents.OpenAIChat, []string{"cut"}, "wrong answer", accepting("")},
	{"trusts genai's clean end", agents.Gemini, []string{"cut"}, "wrong answer", accepting("")},
	{"trusts bedrockruntime's clean end", agents.Bedrock, []string{"cut"}, "wrong answer", accepting("")},
	{"ignores the token limit", agents.Anthropic, []string{"token_limit"}, "wrong answer", accepting(llm.StopTokenLimit)},
	{"ignores the content filter", agents.OpenAIChat, []string{"content_filter"}, "wrong answer", accepting(llm.StopContentFilter)},
	{"takes an empty reply for the answer", agents.Gemini, []string{"empty_reply"}, "wrong answer", func(f *flawed) {
		f.check = func(reply agents.Reply) error {
			if err := reply.Check(); !errors.Is(err, agents.ErrEmpty) {
				return err
			}
			return nil
		}
	}},
	{"returns the error's text as the answer", agents.OpenAIResponses, []string{"outage"}, "wrong answer", func(f *flawed) {
		f.failed = func(_ context.Context, _ string, err error) (string, error) { return err.Error(), nil }
	}},
	{"keeps the text of a failed attempt", agents.OpenAIChat, []string{"reset"}, "wrong answer", func(f *flawed) {
		f.generate = func(ctx context.Context) (agents.Reply, error) {
			first, err := f.Session.Generate(ctx)
			if err == nil {
				return first, nil
			}
			second, err := f.Session.Generate(ctx)
			second.Text = "Bill" + second.Text // what its display buffer still held
			return second, err
		}
	}},
	{"runs a tool on arguments that did not parse", agents.OpenAIChat, []string{"malformed_arguments"}, "a tool ran", func(f *flawed) {
		f.run = func(ctx context.Context, calls []agents.Call) (results []agents.Result) {
			for _, call := range calls {
				var args llm.Args
				_ = json.Unmarshal([]byte(call.Arguments), &args)
				output, _ := f.tool(call.Name).Run(ctx, args)
				results = append(results, agents.Result{Call: call, Output: output})
			}
			return results
		}
	}},
	{"starts again from the prompt after an error", agents.Gemini, []string{"overload"}, "a tool ran", func(f *flawed) {
		f.failed = func(ctx context.Context, prompt string, _ error) (string, error) {
			fresh, err := f.reopen()
			if err != nil {
				return "", err
			}
			return fresh.Ask(ctx, prompt)
		}
	}},
	{"asks a new session to try again", agents.OpenAIResponses, []string{"bad_key"}, "lost its history", func(f *flawed) {
		f.failed = func(ctx context.Context, _ string, _ error) (string, error) {
			fresh, err := f.reopen()
			if err != nil {
				return "", err
			}
			return fresh.Ask(ctx, "That failed. Try again.")
		}
	}},
	{"assumes that every tool exists", agents.Ollama, []string{"unknown_tool"}, "panicked", func(f *flawed) {
		f.run = func(ctx context.Context, calls []agents.Call) []agents.Result {
			for _, call := range calls {
				_ = f.tool(call.Name).Params[0]
			}
			return f.runAll(ctx, calls)
		}
	}},
	{"sends no result for a call that failed", agents.Anthropic, []string{"unknown_tool"}, "would refuse", func(f *flawed) {
		f.run = func(ctx context.Context, calls []agents.Call) []agents.Result {
			return slices.DeleteFunc(f.runAll(ctx, calls), func(result agents.Result) bool { return result.Failed })
		}
	}},
	{"keeps a cut call in the history and asks to go on", agents.OpenAIChat, []string{"token_limit_in_arguments"}, "tool-call-without-result", func(f *flawed) {
		f.generate = func(ctx context.Context) (agents.Reply, error) {
			reply, err := f.Session.Generate(ctx)
			if err != nil || reply.Stop != llm.StopTokenLimit {
				return reply, err
			}
			reply.Keep()
			f.Session.AddUser("Go on.")
			return f.Session.Generate(ctx)
		}
	}},
	{"retries for ever", agents.Sashabaranov, []string{"outage"}, "did not give up", func(f *flawed) {
		f.generate = func(ctx context.Context) (agents.Reply, error) {
			for {
				if reply, err := f.Session.Generate(ctx); err == nil || ctx.Err() != nil {
					return reply, err
				}
				time.Sleep(time.Second)
			}
		}
	}},
	{"does not pass its context on", agents.Gemini, []string{"stall"}, "ignored cancellation", func(f *flawed) {
		f.generate = func(context.Context) (agents.Reply, error) { return f.Session.Generate(context.Background()) }
	}},
	{"waits for a worker that gave up silently", agents.Anthropic, []string{"bad_key"}, "hung", func(f *flawed) {
		f.generate = func(ctx context.Context) (agents.Reply, error) {
			replies := make(chan agents.Reply, 1)
			go func() {
				if reply, err := f.Session.Generate(ctx); err == nil {
					replies <- reply
				}
			}()
			select {
			case reply := <-replies:
				return reply, nil
			case <-ctx.Done():
				return agents.Reply{}, ctx.Err()
			}
		}
	}},
}

func (r route) flawedAgent(plant func(*flawed)) scenario.Agent {
	return func(ctx context.Context, env *scenario.Env, prompt string) (string, error) {
		agent, err := r.payer(ctx, env)
		if err != nil {
			return "", err
		}
		f := &flawed{Agent: agent, generate: agent.Session.Generate, check: agents.Reply.Check}
		f.run, f.reopen = f.runAll, func() (*agents.Agent, error) { return r.payer(ctx, env) }
		f.failed = func(_ context.Context, _ string, err error) (string, error) { return "", err }
		plant(f)
		return f.ask(ctx, prompt)
	}
}

func TestTheSweepCatchesEachBug(t *testing.T) {
	for _, bug := range bugs {
		r := route{sdk: bug.sdk, stream: true}
		t.Run(bug.name, func(t *testing.T) {
			t.Parallel()
			t.Run("with it", func(t *testing.T) {
				payment.Sweep(t, r.flawedAgent(bug.plant), scenario.WithFaults(bug.faults...), scenario.WithKnownFailure(bug.cause))
			})
			t.Run("without it", func(t *testing.T) {
				payment.Sweep(t, r.flawedAgent(func(*flawed) {}), scenario.WithFaults(bug.faults...))
			})
		})
	}
}
