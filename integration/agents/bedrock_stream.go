package agents

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/types"
)

// converseStream reads a stream, for which this SDK has no accumulator.
func (s *bedrockSession) converseStream(ctx context.Context) (converseTurn, error) {
	output, err := s.client.ConverseStream(ctx, &bedrockruntime.ConverseStreamInput{
		ModelId: s.input.ModelId, System: s.input.System, Messages: s.input.Messages, ToolConfig: s.input.ToolConfig,
		InferenceConfig: s.input.InferenceConfig, OutputConfig: s.input.OutputConfig,
		AdditionalModelRequestFields: s.input.AdditionalModelRequestFields,
	})
	if err != nil {
		return converseTurn{}, err
	}
	stream := output.GetStream()
	defer func() { _ = stream.Close() }()
	var turn converseTurn
	for event := range stream.Events() {
		switch event := event.(type) {
		case *types.ConverseStreamOutputMemberContentBlockStart:
			if start, ok := event.Value.Start.(*types.ContentBlockStartMemberToolUse); ok {
				turn.block(event.Value.ContentBlockIndex).call = Call{ID: aws.ToString(start.Value.ToolUseId), Name: aws.ToString(start.Value.Name)}
			}
		case *types.ConverseStreamOutputMemberContentBlockDelta:
			turn.block(event.Value.ContentBlockIndex).add(event.Value.Delta)
		case *types.ConverseStreamOutputMemberMessageStop:
			turn.stop = event.Value.StopReason
		case *types.ConverseStreamOutputMemberMetadata:
			turn.usage = event.Value.Usage
		}
	}
	return turn, stream.Err()
}

func (t *converseTurn) block(index *int32) *converseBlock {
	for len(t.blocks) <= int(aws.ToInt32(index)) {
		t.blocks = append(t.blocks, converseBlock{})
	}
	return &t.blocks[aws.ToInt32(index)]
}

func (b *converseBlock) add(delta types.ContentBlockDelta) {
	switch delta := delta.(type) {
	case *types.ContentBlockDeltaMemberText:
		b.text += delta.Value
	case *types.ContentBlockDeltaMemberToolUse:
		b.call.Arguments += aws.ToString(delta.Value.Input)
	case *types.ContentBlockDeltaMemberReasoningContent:
		switch thought := delta.Value.(type) {
		case *types.ReasoningContentBlockDeltaMemberText:
			b.thinking += thought.Value
		case *types.ReasoningContentBlockDeltaMemberSignature:
			b.signature += thought.Value
		}
	}
}
