package scenario_test

import (
	"context"
	"testing"

	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/scenario"
)

var modelOf = map[llm.Dialect]string{
	llm.OpenAIChat:      "openai/gpt-4.1",
	llm.OpenAIResponses: "openai-responses/gpt-5",
	llm.Anthropic:       "anthropic/claude-sonnet-4-6",
	llm.Gemini:          "gemini/gemini-3-pro",
	llm.BedrockConverse: "bedrock/us.anthropic.claude-sonnet-4-6",
	llm.Ollama:          "ollama/qwen3",
}

func cannedTool(name, result string) loop.Tool {
	return loop.Tool{Name: name, Run: func(context.Context, llm.JSON) (string, error) { return result, nil }}
}

var orderTools = []loop.Tool{
	cannedTool("resolve_customer", `{"customer_id":"C-1007","tier":"gold"}`),
	cannedTool("fetch_orders", `{"order_count":3}`),
	cannedTool("ping", "pong"),
}

var orders = scenario.Scenario{
	Prompt: "How many orders does Ada Lovelace have?",
	Script: mockprovider.Script{
		mockprovider.OnUser("Ada Lovelace").Call("resolve_customer", llm.Args{"name": "Ada Lovelace"}),
		mockprovider.OnResult("resolve_customer").Call("fetch_orders", llm.Args{"customer_id": "${result.customer_id}"}),
		mockprovider.OnResult("fetch_orders").Say("Customer ${args.customer_id} has ${result.order_count} recent orders."),
	},
	Expect: []scenario.Check{
		scenario.Calls(scenario.Call("resolve_customer").Succeeds(), scenario.Call("fetch_orders")),
		scenario.Answer(scenario.Contains("3 recent orders")),
	},
}

// busy has what makes recovery hard: thinking, text beside parallel calls, a rule
// for only one result of the batch, text that repeats itself, and a sequence.
var busy = scenario.Scenario{
	Turns: []scenario.Turn{{Prompt: "Look up Ada."}, {Prompt: "Laugh."}, {Prompt: "Laugh."}},
	Script: mockprovider.Script{
		mockprovider.OnUser("Ada").Think("Two things.").Say("Looking… ").Call("resolve_customer", llm.Args{"name": "Ada"}).Call("ping", nil),
		mockprovider.OnResult("resolve_customer").Say("She is ${result.tier}."),
		mockprovider.OnAny().Say("ha ha ha ha ha ha ha ha").Then().Say("héé 😀 héé 😀"),
	},
}

func TestLoopPassesTheSweepInEveryDialect(t *testing.T) {
	for dialect, model := range modelOf {
		for name, s := range map[string]scenario.Scenario{"orders": orders, "busy": busy} {
			t.Run(string(dialect)+"/"+name+"/streamed", func(t *testing.T) {
				s.Sweep(t, scenario.Loop(model, orderTools, loop.WithStreaming()))
			})
			t.Run(string(dialect)+"/"+name+"/whole", func(t *testing.T) { s.Sweep(t, scenario.Loop(model, orderTools)) })
		}
	}
}
