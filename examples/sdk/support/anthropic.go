package support

import (
	"context"

	"github.com/anthropics/anthropic-sdk-go/v2"
)

// AskAnthropic answers a question through Anthropic's Messages API.
func AskAnthropic(ctx context.Context, client anthropic.Client, question string, opts ...Option) (string, error) {
	d := newDesk(opts)
	params := anthropic.MessageNewParams{Model: "claude-sonnet-4-6", MaxTokens: 1024}
	for _, t := range tools {
		schema := anthropic.ToolInputSchemaParam{Properties: t.properties(), Required: []string{t.parameter}}
		params.Tools = append(params.Tools, anthropic.ToolUnionParam{
			OfTool: &anthropic.ToolParam{Name: t.name, Description: anthropic.String(t.description), InputSchema: schema}})
	}
	return d.converse(ctx, func(results []result) (reply, error) {
		var blocks []anthropic.ContentBlockParamUnion
		for _, r := range results {
			blocks = append(blocks, anthropic.NewToolResultBlock(r.id, jsonOf(r.output), r.failed))
		}
		if blocks == nil {
			blocks = append(blocks, anthropic.NewTextBlock(question))
		}
		params.Messages = append(params.Messages, anthropic.NewUserMessage(blocks...))
		message, err := d.sendToAnthropic(ctx, client, params)
		if err != nil {
			return reply{}, err
		}
		params.Messages = append(params.Messages, message.ToParam())
		stop := message.StopReason
		said := reply{stop: string(stop), whole: stop == anthropic.StopReasonEndTurn || stop == anthropic.StopReasonToolUse}
		for _, block := range message.Content {
			said.text += block.Text
			if block.Type == "tool_use" {
				said.calls = append(said.calls, call{block.ID, block.Name, string(block.Input)})
			}
		}
		return said, nil
	})
}

func (d desk) sendToAnthropic(ctx context.Context, client anthropic.Client, params anthropic.MessageNewParams) (*anthropic.Message, error) {
	if !d.stream {
		return client.Messages.New(ctx, params)
	}
	stream := client.Messages.NewStreaming(ctx, params)
	defer func() { _ = stream.Close() }()
	var message anthropic.Message
	for stream.Next() {
		if err := message.Accumulate(stream.Current()); err != nil {
			return nil, err
		}
	}
	return &message, stream.Err()
}
