package scenario

import (
	"context"
	"slices"

	"github.com/understudy/understudy/internal/wire/dialects"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/provider"
	"github.com/understudy/understudy/recorder"
)

// Loop returns an agent that is the built-in tool loop, on a model written as
// for [provider.New], such as "anthropic/claude-sonnet-4-5". It keeps its
// history across turns, and the tools report to the probe.
func Loop(model string, tools []loop.Tool, opts ...loop.Option) Agent {
	type conversation struct{ agent *loop.Agent }
	return func(ctx context.Context, env *Env, prompt string) (string, error) {
		state := State[conversation](env)
		if state.agent == nil {
			client, err := env.Provider(model)
			if err != nil {
				return "", err
			}
			if state.agent, err = loop.New(client, append(slices.Clip(opts), loop.WithTools(probed(env, tools)...))...); err != nil {
				return "", err
			}
			env.onLoop.Store(true)
		}
		answer, _, err := state.agent.Run(ctx, prompt)
		return answer, err
	}
}

func probed(env *Env, tools []loop.Tool) []loop.Tool {
	tools = slices.Clone(tools)
	for i, tool := range tools {
		if tool.Run != nil {
			tools[i].Run = func(ctx context.Context, arguments llm.JSON) (string, error) {
				env.Ran(tool.Name, string(arguments))
				return tool.Run(ctx, arguments)
			}
		}
	}
	return tools
}

// Provider returns the run's model as an [llm.Provider] that speaks the dialect
// of a model written as for [provider.New].
func (e *Env) Provider(model string) (llm.Provider, error) {
	options := []provider.Option{provider.WithHTTPClient(e.Client())}
	if r, ok := e.model.(*recorder.Recorder); !ok || r.Mode() == recorder.Replay {
		options = append(options, provider.WithKey(dialects.PlaceholderKey))
	}
	client, err := provider.New(model, options...)
	if err != nil {
		return nil, err
	}
	return client, nil
}
