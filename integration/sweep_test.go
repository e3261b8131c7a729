package integration_test

import (
	"context"
	"testing"

	"github.com/understudy/understudy/integration/agents"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/scenario"
)

// payment has a tool that must not run twice, nor on half its arguments.
var payment = scenario.Scenario{
	Prompt: "Pay Ada's bill.",
	Script: mockprovider.Script{
		mockprovider.OnUser("Ada").Say("Checking.").Call("find_bill", llm.Args{"name": "Ada"}).Call("find_card", llm.Args{"name": "Ada"}),
		mockprovider.OnResult("find_bill").Call("charge", llm.Args{"bill": "${result.bill}"}),
		mockprovider.OnResult("charge").Say("Bill ${args.bill} is ${result.state}."),
	},
	Expect:      []scenario.Check{scenario.Answer(scenario.Equals("Bill B-7 is paid."))},
	MockOptions: []mockprovider.Option{mockprovider.WithPacing(mockprovider.Pacing{ChunkSize: 10})},
}

func paymentTools(env *scenario.Env) []agents.Tool {
	tool := func(name, param string, output llm.Args) agents.Tool {
		return agents.Tool{Name: name, Params: agents.Fields{param}, Run: func(_ context.Context, args llm.Args) (llm.Args, error) {
			env.Ran(name, args)
			return output, nil
		}}
	}
	return []agents.Tool{
		tool("find_bill", "name", llm.Args{"bill": "B-7"}),
		tool("find_card", "name", llm.Args{"card": "on file"}),
		tool("charge", "bill", llm.Args{"state": "paid"}),
	}
}

func (r route) payer(ctx context.Context, env *scenario.Env) (*agents.Agent, error) {
	return agents.New(ctx, r.sdk, env, agents.Config{Tools: paymentTools(env), Stream: r.stream})
}

func TestACorrectAgentOnEachSDKPassesTheSweep(t *testing.T) {
	forEachSDK(t, func(t *testing.T, r route) {
		t.Parallel()
		payment.Sweep(t, func(ctx context.Context, env *scenario.Env, prompt string) (string, error) {
			agent, err := r.payer(ctx, env)
			if err != nil {
				return "", err
			}
			return agent.Ask(ctx, prompt)
		})
	})
}
