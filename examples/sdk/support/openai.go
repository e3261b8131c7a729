package support

import (
	"context"
	"errors"

	"github.com/openai/openai-go/v3"
)

// Ask answers a question through OpenAI's Chat Completions API.
func Ask(ctx context.Context, client openai.Client, question string, opts ...Option) (string, error) {
	d := newDesk(opts)
	params := openai.ChatCompletionNewParams{Model: "gpt-5"}
	params.Messages = append(params.Messages, openai.UserMessage(question))
	for _, t := range tools {
		params.Tools = append(params.Tools, openai.ChatCompletionFunctionTool(
			openai.FunctionDefinitionParam{Name: t.name, Description: openai.String(t.description), Parameters: t.schema()}))
	}
	return d.converse(ctx, func(results []result) (reply, error) {
		for _, r := range results {
			params.Messages = append(params.Messages, openai.ToolMessage(jsonOf(r.output), r.id))
		}
		completion, err := d.sendToOpenAI(ctx, client, params)
		if err != nil || len(completion.Choices) == 0 {
			return reply{}, err
		}
		message, stop := completion.Choices[0].Message, completion.Choices[0].FinishReason
		params.Messages = append(params.Messages, message.ToParam())
		said := reply{text: message.Content, stop: stop, whole: stop == "stop" || stop == "tool_calls"}
		for _, c := range message.ToolCalls {
			said.calls = append(said.calls, call{c.ID, c.Function.Name, c.Function.Arguments})
		}
		return said, nil
	})
}

func (d desk) sendToOpenAI(ctx context.Context, client openai.Client, params openai.ChatCompletionNewParams) (*openai.ChatCompletion, error) {
	if !d.stream {
		return client.Chat.Completions.New(ctx, params)
	}
	stream := client.Chat.Completions.NewStreaming(ctx, params)
	defer func() { _ = stream.Close() }()
	var whole openai.ChatCompletionAccumulator
	for stream.Next() {
		if !whole.AddChunk(stream.Current()) {
			return nil, errors.New("a chunk does not belong to the reply")
		}
	}
	return &whole.ChatCompletion, stream.Err()
}
