// Package agent is a support agent on Genkit.
package agent

import (
	"context"

	"github.com/firebase/genkit/go/ai"
	"github.com/firebase/genkit/go/genkit"
	"github.com/firebase/genkit/go/plugins/compat_oai/openai"
	"github.com/openai/openai-go/option"

	"github.com/understudy/understudy/examples/frameworks/shop"
)

// Ask answers a question about the shop's orders.
func Ask(ctx context.Context, config shop.Config, question string) (string, error) {
	g := genkit.Init(ctx, genkit.WithPlugins(&openai.OpenAI{
		APIKey: config.APIKey, Opts: []option.RequestOption{option.WithHTTPClient(config.HTTPClient)},
	}))
	options := []ai.GenerateOption{
		ai.WithModelName("openai/gpt-4.1"),
		ai.WithMessages(ai.NewUserTextMessage(question)),
		ai.WithTools(
			defineTool(g, "resolve_customer", "Find a customer by full name.", config.ResolveCustomer),
			defineTool(g, "fetch_orders", "Count a customer's recent orders.", config.FetchOrders),
		),
	}
	if config.Stream {
		options = append(options, ai.WithStreaming(func(context.Context, *ai.ModelResponseChunk) error { return nil }))
	}
	reply, err := genkit.Generate(ctx, g, options...)
	if err != nil {
		return "", err
	}
	return shop.Answer(reply.Text(), string(reply.FinishReason))
}

func defineTool[In, Out any](g *genkit.Genkit, name, description string, run func(context.Context, In) (Out, error)) ai.Tool {
	return genkit.DefineTool(g, name, description, func(ctx *ai.ToolContext, args In) (Out, error) { return run(ctx, args) })
}
