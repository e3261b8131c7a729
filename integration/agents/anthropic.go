package agents

import (
	"context"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/bedrock"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/vertex"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"

	"github.com/understudy/understudy/llm"
)

// The Messages API through anthropic-sdk-go. Each host is given its
// credentials, so that the SDK looks for none.
var (
	Anthropic = anthropicSDK("anthropic", "claude-sonnet-4-5", func(_ context.Context, endpoint Endpoint) option.RequestOption {
		return option.WithAPIKey(endpoint.Key("ANTHROPIC_API_KEY"))
	})
	AnthropicOnBedrock = anthropicSDK("anthropic-on-bedrock", bedrockModel, func(_ context.Context, endpoint Endpoint) option.RequestOption {
		return bedrock.WithConfig(awsConfig(endpoint))
	})
	AnthropicOnVertex = anthropicSDK("anthropic-on-vertex", "claude-sonnet-4-5@20250929", func(ctx context.Context, endpoint Endpoint) option.RequestOption {
		token := oauth2.StaticTokenSource(&oauth2.Token{AccessToken: endpoint.Key("GOOGLE_ACCESS_TOKEN")})
		return vertex.WithCredentials(ctx, vertexRegion, vertexProject, &google.Credentials{TokenSource: token})
	})
)

type anthropicSession struct {
	client anthropic.Client
	params anthropic.MessageNewParams
	stream bool
}

func anthropicSDK(name string, model anthropic.Model, host func(context.Context, Endpoint) option.RequestOption) SDK {
	return SDK{name, llm.Anthropic, func(ctx context.Context, endpoint Endpoint, config Config) (Session, error) {
		// The client comes first, because Vertex replaces one that is not yet set.
		options := []option.RequestOption{option.WithHTTPClient(endpoint.Client()), host(ctx, endpoint)}
		if config.NoRetries {
			options = append(options, option.WithMaxRetries(0))
		}
		return &anthropicSession{anthropic.NewClient(options...), anthropicParams(model, config), config.Stream}, nil
	}}
}

func anthropicParams(model anthropic.Model, config Config) anthropic.MessageNewParams {
	params := anthropic.MessageNewParams{Model: model, MaxTokens: maxTokens}
	if config.System != "" {
		params.System = []anthropic.TextBlockParam{{Text: config.System}}
	}
	for _, tool := range config.Tools {
		schema := anthropic.ToolInputSchemaParam{Properties: tool.Params.schema()["properties"], Required: tool.Params}
		params.Tools = append(params.Tools, anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{Name: tool.Name, InputSchema: schema}})
	}
	if config.Format != nil {
		params.OutputConfig.Format.Schema = config.Format.schema()
	}
	if config.Think {
		params.Thinking = anthropic.ThinkingConfigParamOfEnabled(thinkingBudget)
	}
	return params
}

func (s *anthropicSession) AddUser(text string) {
	s.params.Messages = append(s.params.Messages, anthropic.NewUserMessage(anthropic.NewTextBlock(text)))
}

func (s *anthropicSession) AddResults(results []Result) {
	var blocks []anthropic.ContentBlockParamUnion
	for _, result := range results {
		blocks = append(blocks, anthropic.NewToolResultBlock(result.Call.ID, jsonOf(result.Output), result.Failed))
	}
	s.params.Messages = append(s.params.Messages, anthropic.NewUserMessage(blocks...))
}

func (s *anthropicSession) Generate(ctx context.Context) (Reply, error) {
	message, written, err := s.send(ctx)
	if err != nil {
		return Reply{}, err
	}
	reply := Reply{
		Stop:        stopOf(message.StopReason, anthropic.StopReasonEndTurn, anthropic.StopReasonToolUse),
		InputTokens: int(message.Usage.InputTokens), OutputTokens: int(message.Usage.OutputTokens),
		Keep: func() { s.params.Messages = append(s.params.Messages, message.ToParam()) },
	}
	for i, block := range message.Content {
		reply.Text += block.Text
		reply.Thinking += block.Thinking
		if block.Type == "tool_use" {
			arguments, streamed := written[int64(i)]
			if !streamed {
				arguments = string(block.Input)
			}
			reply.Calls = append(reply.Calls, Call{block.ID, block.Name, arguments})
		}
	}
	return reply, nil
}

// send also returns streamed arguments by block, because the accumulator turns
// broken ones into {}.
func (s *anthropicSession) send(ctx context.Context) (*anthropic.Message, map[int64]string, error) {
	if !s.stream {
		message, err := s.client.Messages.New(ctx, s.params)
		return message, nil, err
	}
	stream := s.client.Messages.NewStreaming(ctx, s.params)
	defer func() { _ = stream.Close() }()
	var message anthropic.Message
	written := map[int64]string{}
	for stream.Next() {
		event := stream.Current()
		if err := message.Accumulate(event); err != nil {
			return nil, nil, err
		}
		if event.Delta.Type == "input_json_delta" {
			written[event.Index] += event.Delta.PartialJSON
		}
	}
	return &message, written, stream.Err()
}
