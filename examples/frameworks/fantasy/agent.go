// Package agent is a support agent on charm.land/fantasy.
package agent

import (
	"context"
	"encoding/json"

	"charm.land/fantasy"
	"charm.land/fantasy/providers/openai"

	"github.com/understudy/understudy/examples/frameworks/shop"
)

// Ask answers a question about the shop's orders.
func Ask(ctx context.Context, config shop.Config, question string) (string, error) {
	provider, err := openai.New(openai.WithHTTPClient(config.HTTPClient), openai.WithAPIKey(config.APIKey))
	if err != nil {
		return "", err
	}
	model, err := provider.LanguageModel(ctx, "gpt-4.1")
	if err != nil {
		return "", err
	}
	agent := fantasy.NewAgent(model, fantasy.WithStopConditions(fantasy.StepCountIs(8)), fantasy.WithTools(
		newTool("resolve_customer", "Find a customer by full name.", config.ResolveCustomer),
		newTool("fetch_orders", "Count a customer's recent orders.", config.FetchOrders),
	))
	var result *fantasy.AgentResult
	if config.Stream {
		result, err = agent.Stream(ctx, fantasy.AgentStreamCall{Prompt: question})
	} else {
		result, err = agent.Generate(ctx, fantasy.AgentCall{Prompt: question})
	}
	if err != nil {
		return "", err
	}
	return shop.Answer(result.Response.Content.Text(), string(result.Response.FinishReason))
}

func newTool[In, Out any](name, description string, run func(context.Context, In) (Out, error)) fantasy.AgentTool {
	return fantasy.NewAgentTool(name, description, func(ctx context.Context, args In, _ fantasy.ToolCall) (fantasy.ToolResponse, error) {
		output, err := run(ctx, args)
		if err != nil {
			return fantasy.ToolResponse{}, err
		}
		text, err := json.Marshal(output)
		return fantasy.NewTextResponse(string(text)), err
	})
}
