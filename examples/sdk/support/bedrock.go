package support

import (
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/document"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/types"
)

// AskBedrock answers a question through Bedrock's Converse API. It does not stream.
func AskBedrock(ctx context.Context, client *bedrockruntime.Client, question string, opts ...Option) (string, error) {
	d := newDesk(opts)
	if d.stream {
		return "", fmt.Errorf("streaming from Bedrock: %w", errors.ErrUnsupported)
	}
	input := &bedrockruntime.ConverseInput{ModelId: new("us.anthropic.claude-sonnet-4-6"), ToolConfig: &types.ToolConfiguration{}}
	for _, t := range tools {
		schema := &types.ToolInputSchemaMemberJson{Value: document.NewLazyDocument(t.schema())}
		input.ToolConfig.Tools = append(input.ToolConfig.Tools,
			&types.ToolMemberToolSpec{Value: types.ToolSpecification{Name: &t.name, Description: &t.description, InputSchema: schema}})
	}
	return d.converse(ctx, func(results []result) (reply, error) {
		var blocks []types.ContentBlock
		for _, r := range results {
			blocks = append(blocks, bedrockResult(r))
		}
		if blocks == nil {
			blocks = append(blocks, &types.ContentBlockMemberText{Value: question})
		}
		input.Messages = append(input.Messages, types.Message{Role: types.ConversationRoleUser, Content: blocks})
		output, err := client.Converse(ctx, input)
		if err != nil {
			return reply{}, err
		}
		message, ok := output.Output.(*types.ConverseOutputMemberMessage)
		if !ok {
			return reply{}, errors.New("the reply holds no message")
		}
		input.Messages = append(input.Messages, message.Value)
		return readBedrock(message.Value, output.StopReason)
	})
}

func bedrockResult(r result) types.ContentBlock {
	block := types.ToolResultBlock{ToolUseId: &r.id}
	block.Content = append(block.Content, &types.ToolResultContentBlockMemberJson{Value: document.NewLazyDocument(r.output)})
	if r.failed {
		block.Status = types.ToolResultStatusError
	}
	return &types.ContentBlockMemberToolResult{Value: block}
}

func readBedrock(message types.Message, stop types.StopReason) (reply, error) {
	said := reply{stop: string(stop), whole: stop == types.StopReasonEndTurn || stop == types.StopReasonToolUse}
	for _, block := range message.Content {
		switch block := block.(type) {
		case *types.ContentBlockMemberText:
			said.text += block.Value
		case *types.ContentBlockMemberToolUse:
			arguments, err := block.Value.Input.MarshalSmithyDocument()
			if err != nil {
				return reply{}, err
			}
			said.calls = append(said.calls, call{aws.ToString(block.Value.ToolUseId), aws.ToString(block.Value.Name), string(arguments)})
		}
	}
	return said, nil
}
