package agents

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/document"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/types"

	"github.com/understudy/understudy/llm"
)

const bedrockModel = "us.anthropic.claude-sonnet-4-5-20250929-v1:0"

// Bedrock is the Converse API through bedrockruntime.
var Bedrock = SDK{"bedrock", llm.BedrockConverse, openBedrock}

type bedrockSession struct {
	client *bedrockruntime.Client
	input  bedrockruntime.ConverseInput
	stream bool
}

func awsConfig(endpoint Endpoint) aws.Config {
	return aws.Config{Region: "us-east-1", HTTPClient: endpoint.Client(),
		Credentials: credentials.NewStaticCredentialsProvider(endpoint.Key("AWS_ACCESS_KEY_ID"), endpoint.Key("AWS_SECRET_ACCESS_KEY"), "")}
}

func openBedrock(_ context.Context, endpoint Endpoint, config Config) (Session, error) {
	settings := awsConfig(endpoint)
	if config.NoRetries {
		settings.RetryMaxAttempts = 1
	}
	input := bedrockruntime.ConverseInput{ModelId: new(bedrockModel), InferenceConfig: &types.InferenceConfiguration{MaxTokens: aws.Int32(maxTokens)}}
	if config.System != "" {
		input.System = []types.SystemContentBlock{&types.SystemContentBlockMemberText{Value: config.System}}
	}
	var tools []types.Tool
	for _, tool := range config.Tools {
		schema := &types.ToolInputSchemaMemberJson{Value: document.NewLazyDocument(tool.Params.schema())}
		tools = append(tools, &types.ToolMemberToolSpec{Value: types.ToolSpecification{Name: &tool.Name, InputSchema: schema}})
	}
	if tools != nil {
		input.ToolConfig = &types.ToolConfiguration{Tools: tools}
	}
	if config.Format != nil {
		schema := types.JsonSchemaDefinition{Name: new(formatName), Schema: new(jsonOf(config.Format.schema()))}
		input.OutputConfig = &types.OutputConfig{TextFormat: &types.OutputFormat{
			Type: types.OutputFormatTypeJsonSchema, Structure: &types.OutputFormatStructureMemberJsonSchema{Value: schema}}}
	}
	if config.Think {
		input.AdditionalModelRequestFields = document.NewLazyDocument(llm.Args{"thinking": llm.Args{"type": "enabled", "budget_tokens": thinkingBudget}})
	}
	return &bedrockSession{bedrockruntime.NewFromConfig(settings), input, config.Stream}, nil
}

func (s *bedrockSession) add(role types.ConversationRole, content ...types.ContentBlock) {
	s.input.Messages = append(s.input.Messages, types.Message{Role: role, Content: content})
}

func (s *bedrockSession) AddUser(text string) {
	s.add(types.ConversationRoleUser, &types.ContentBlockMemberText{Value: text})
}

func (s *bedrockSession) AddResults(results []Result) {
	var content []types.ContentBlock
	for _, result := range results {
		block := types.ToolResultBlock{ToolUseId: &result.Call.ID,
			Content: []types.ToolResultContentBlock{&types.ToolResultContentBlockMemberJson{Value: document.NewLazyDocument(result.Output)}}}
		if result.Failed {
			block.Status = types.ToolResultStatusError
		}
		content = append(content, &types.ContentBlockMemberToolResult{Value: block})
	}
	s.add(types.ConversationRoleUser, content...)
}

// A converseTurn is a reply in one form, whether it was streamed or not.
type converseTurn struct {
	blocks []converseBlock
	stop   types.StopReason
	usage  *types.TokenUsage
}

type converseBlock struct {
	text, thinking, signature string
	call                      Call
}

func (s *bedrockSession) Generate(ctx context.Context) (Reply, error) {
	converse := s.converse
	if s.stream {
		converse = s.converseStream
	}
	turn, err := converse(ctx)
	if err != nil {
		return Reply{}, err
	}
	reply := Reply{Stop: stopOf(turn.stop, types.StopReasonEndTurn, types.StopReasonToolUse)}
	if turn.usage != nil {
		reply.InputTokens, reply.OutputTokens = int(aws.ToInt32(turn.usage.InputTokens)), int(aws.ToInt32(turn.usage.OutputTokens))
	}
	var content []types.ContentBlock
	for _, block := range turn.blocks {
		switch {
		case block.call.Name != "":
			reply.Calls = append(reply.Calls, block.call)
			args, _ := block.call.args() // the history takes only an object, so broken arguments go back empty
			content = append(content, &types.ContentBlockMemberToolUse{
				Value: types.ToolUseBlock{ToolUseId: &block.call.ID, Name: &block.call.Name, Input: document.NewLazyDocument(args)}})
		case block.thinking != "":
			reply.Thinking += block.thinking
			content = append(content, &types.ContentBlockMemberReasoningContent{Value: &types.ReasoningContentBlockMemberReasoningText{
				Value: types.ReasoningTextBlock{Text: &block.thinking, Signature: &block.signature}}})
		case block.text != "":
			reply.Text += block.text
			content = append(content, &types.ContentBlockMemberText{Value: block.text})
		}
	}
	reply.Keep = func() { s.add(types.ConversationRoleAssistant, content...) }
	return reply, nil
}

func (s *bedrockSession) converse(ctx context.Context) (converseTurn, error) {
	output, err := s.client.Converse(ctx, &s.input)
	if err != nil {
		return converseTurn{}, err
	}
	message, ok := output.Output.(*types.ConverseOutputMemberMessage)
	if !ok {
		return converseTurn{}, nil
	}
	turn := converseTurn{blocks: make([]converseBlock, len(message.Value.Content)), stop: output.StopReason, usage: output.Usage}
	for i, content := range message.Value.Content {
		switch content := content.(type) {
		case *types.ContentBlockMemberText:
			turn.blocks[i].text = content.Value
		case *types.ContentBlockMemberReasoningContent:
			if thought, ok := content.Value.(*types.ReasoningContentBlockMemberReasoningText); ok {
				turn.blocks[i] = converseBlock{thinking: aws.ToString(thought.Value.Text), signature: aws.ToString(thought.Value.Signature)}
			}
		case *types.ContentBlockMemberToolUse:
			arguments, err := content.Value.Input.MarshalSmithyDocument()
			if err != nil {
				return converseTurn{}, err
			}
			turn.blocks[i].call = Call{aws.ToString(content.Value.ToolUseId), aws.ToString(content.Value.Name), string(arguments)}
		}
	}
	return turn, nil
}
