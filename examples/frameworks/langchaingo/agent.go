// Package agent is a support agent on LangChainGo's OpenAI functions agent.
package agent

import (
	"context"
	"encoding/json"

	"github.com/tmc/langchaingo/agents"
	"github.com/tmc/langchaingo/chains"
	"github.com/tmc/langchaingo/llms/openai"
	"github.com/tmc/langchaingo/tools"

	"github.com/understudy/understudy/examples/frameworks/shop"
)

// Ask answers a question about the shop's orders.
func Ask(ctx context.Context, config shop.Config, question string) (string, error) {
	model, err := openai.New(openai.WithModel("gpt-4.1"), openai.WithHTTPClient(config.HTTPClient), openai.WithToken(config.APIKey))
	if err != nil {
		return "", err
	}
	agent := agents.NewOpenAIFunctionsAgent(model, []tools.Tool{
		tool[shop.Customer]{"resolve_customer", "Find a customer by full name.", func(ctx context.Context, name string) (shop.Customer, error) {
			return config.ResolveCustomer(ctx, shop.Name{Name: name})
		}},
		tool[shop.Orders]{"fetch_orders", "Count the recent orders of a customer id.", func(ctx context.Context, id string) (shop.Orders, error) {
			return config.FetchOrders(ctx, shop.ID{CustomerID: id})
		}},
	})
	var options []chains.ChainCallOption
	if config.Stream {
		options = append(options, chains.WithStreamingFunc(func(context.Context, []byte) error { return nil }))
	}
	answer, err := chains.Run(ctx, agents.NewExecutor(agent), question, options...)
	if err != nil {
		return "", err
	}
	return shop.Answer(answer, "stop") // the executor does not pass on the real finish reason
}

// A tool takes one string, as every LangChainGo tool does.
type tool[Out any] struct {
	name, description string

	run func(ctx context.Context, input string) (Out, error)
}

func (t tool[Out]) Name() string        { return t.name }
func (t tool[Out]) Description() string { return t.description }

func (t tool[Out]) Call(ctx context.Context, input string) (string, error) {
	output, err := t.run(ctx, input)
	if err != nil {
		return "", err
	}
	text, err := json.Marshal(output)
	return string(text), err
}
