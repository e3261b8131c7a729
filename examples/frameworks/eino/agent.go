// Package agent is a support agent on Eino's ReAct agent.
package agent

import (
	"context"
	"errors"

	"github.com/cloudwego/eino-ext/components/model/openai"
	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/components/tool/utils"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/flow/agent/react"
	"github.com/cloudwego/eino/schema"

	"github.com/understudy/understudy/examples/frameworks/shop"
)

// Ask answers a question about the shop's orders.
func Ask(ctx context.Context, config shop.Config, question string) (string, error) {
	agent, err := newAgent(ctx, config)
	if err != nil {
		return "", err
	}
	reply, err := run(ctx, agent, config.Stream, []*schema.Message{schema.UserMessage(question)})
	if err != nil {
		return "", err
	}
	if reply.ResponseMeta == nil {
		return "", errors.New("the reply has no finish reason")
	}
	return shop.Answer(reply.Content, reply.ResponseMeta.FinishReason)
}

func newAgent(ctx context.Context, config shop.Config) (*react.Agent, error) {
	model, modelErr := openai.NewChatModel(ctx, &openai.ChatModelConfig{Model: "gpt-4.1", HTTPClient: config.HTTPClient, APIKey: config.APIKey})
	resolve, resolveErr := utils.InferTool("resolve_customer", "Find a customer by full name.", config.ResolveCustomer)
	fetch, fetchErr := utils.InferTool("fetch_orders", "Count a customer's recent orders.", config.FetchOrders)
	if err := errors.Join(modelErr, resolveErr, fetchErr); err != nil {
		return nil, err
	}
	return react.NewAgent(ctx, &react.AgentConfig{
		ToolCallingModel: model,
		ToolsConfig:      compose.ToolsNodeConfig{Tools: []tool.BaseTool{resolve, fetch}},
	})
}

func run(ctx context.Context, agent *react.Agent, streamed bool, messages []*schema.Message) (*schema.Message, error) {
	if !streamed {
		return agent.Generate(ctx, messages)
	}
	stream, err := agent.Stream(ctx, messages)
	if err != nil {
		return nil, err
	}
	return schema.ConcatMessageStream(stream)
}
