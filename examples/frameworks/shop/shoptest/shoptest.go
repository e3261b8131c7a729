// Package shoptest holds the conversation that every agent is tested with.
package shoptest

import (
	"context"

	"github.com/understudy/understudy/examples/frameworks/shop"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/scenario"
)

// Orders is the question, the model's part and what must hold. The checks leave
// a real model its own wording.
var Orders = scenario.Scenario{
	Prompt: "How many orders does Ada Lovelace have?",
	Script: mockprovider.Script{
		mockprovider.OnUser("Ada Lovelace").Call("resolve_customer", llm.Args{"name": "Ada Lovelace"}),
		mockprovider.OnResult("resolve_customer").Call("fetch_orders", llm.Args{"customer_id": "${result.customer_id}"}),
		mockprovider.OnResult("fetch_orders").Say("Customer ${args.customer_id} has ${result.order_count} recent orders."),
	},
	Expect: []scenario.Check{
		scenario.Calls(
			scenario.Call("resolve_customer"),
			scenario.Call("fetch_orders").With(llm.Args{"customer_id": "C-1007"}),
		),
		scenario.Answer(scenario.Matches(`\b(3|three)\b`)),
	},
}

// Config points an agent at a mock, a recorder or a scenario's Env.
func Config(model scenario.Endpoint) shop.Config {
	return shop.Config{HTTPClient: model.Client(), APIKey: model.Key("OPENAI_API_KEY")}
}

// Agent returns ask as a scenario runs it. With env.Ran, a sweep also sees which tools ran.
func Agent(ask func(context.Context, shop.Config, string) (string, error), streamed bool) scenario.Agent {
	return func(ctx context.Context, env *scenario.Env, prompt string) (string, error) {
		config := Config(env)
		config.Stream, config.Audit = streamed, env.Ran
		return ask(ctx, config, prompt)
	}
}
