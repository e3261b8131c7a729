package main

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/shared"

	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/provider"
)

// apiKey is made up, and long enough for the recorder to look for it everywhere.
const apiKey = "made-up-key-for-the-benchmark"

// An agent holds a workload's conversation through client, and checks the answer.
type agent func(client *http.Client) error

// onSDK returns an agent that is written on openai-go.
func (w workload) onSDK(ctx context.Context) agent {
	tools, answer := w.tools(), w.answer()
	var offered []openai.ChatCompletionToolUnionParam
	for _, tool := range tools {
		definition := shared.FunctionDefinitionParam{Name: tool.Name, Description: openai.String(tool.Description)}
		_ = json.Unmarshal([]byte(tool.Schema), &definition.Parameters) // a constant
		offered = append(offered, openai.ChatCompletionFunctionTool(definition))
	}
	return func(client *http.Client) error {
		sdk := openai.NewClient(option.WithHTTPClient(client), option.WithAPIKey(apiKey), option.WithBaseURL("https://api.openai.com/v1/"), option.WithMaxRetries(0))
		params := openai.ChatCompletionNewParams{Model: "gpt-5", Tools: offered, Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage(prompt)}}
		for {
			completion, err := complete(ctx, sdk, params, w.streamed)
			if err != nil {
				return err
			}
			if len(completion.Choices) == 0 {
				return errors.New("the reply has no choices")
			}
			reply := completion.Choices[0].Message
			if len(reply.ToolCalls) == 0 {
				return expect("the answer", reply.Content, answer)
			}
			call := reply.ToolCalls[0]
			tool := slices.IndexFunc(tools, func(tool loop.Tool) bool { return tool.Name == call.Function.Name })
			if tool < 0 {
				return errors.New("there is no tool " + call.Function.Name)
			}
			output, err := tools[tool].Run(ctx, llm.JSON(call.Function.Arguments))
			if err != nil {
				return err
			}
			params.Messages = append(params.Messages, reply.ToParam(), openai.ToolMessage(output, call.ID))
		}
	}
}

func complete(ctx context.Context, sdk openai.Client, params openai.ChatCompletionNewParams, streamed bool) (*openai.ChatCompletion, error) {
	if !streamed {
		return sdk.Chat.Completions.New(ctx, params)
	}
	stream := sdk.Chat.Completions.NewStreaming(ctx, params)
	var whole openai.ChatCompletionAccumulator
	for stream.Next() {
		whole.AddChunk(stream.Current())
	}
	return &whole.ChatCompletion, errors.Join(stream.Err(), stream.Close())
}

// onLoop returns an agent that is the built-in loop, speaking a dialect.
func (w workload) onLoop(ctx context.Context, dialect llm.Dialect) agent {
	ask := w.onProvider(ctx)
	return func(client *http.Client) error {
		model, err := provider.ForDialect(dialect, "model", provider.WithHTTPClient(client), provider.WithKey(apiKey))
		if err != nil {
			return err
		}
		return ask(model)
	}
}

func (w workload) onProvider(ctx context.Context) func(llm.Provider) error {
	options, answer := []loop.Option{loop.WithTools(w.tools()...), loop.WithMaxSteps(w.steps), loop.WithFailOnToolError()}, w.answer()
	if w.streamed {
		options = append(options, loop.WithStreaming())
	}
	return func(model llm.Provider) error {
		got, _, err := loop.Complete(ctx, model, prompt, options...)
		return errors.Join(err, expect("the answer", got, answer))
	}
}
