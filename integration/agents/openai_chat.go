package agents

import (
	"context"
	"errors"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/shared"

	"github.com/understudy/understudy/llm"
)

// Chat Completions through openai-go.
var (
	OpenAIChat = chatSDK("openai-chat", false)
	AzureChat  = chatSDK("azure-chat", true)
)

type chatSession struct {
	client openai.Client
	params openai.ChatCompletionNewParams
	stream bool
}

func chatSDK(name string, onAzure bool) SDK {
	return SDK{name, llm.OpenAIChat, func(_ context.Context, endpoint Endpoint, config Config) (Session, error) {
		return &chatSession{openAIClient(endpoint, config, onAzure), chatParams(config), config.Stream}, nil
	}}
}

func chatParams(config Config) openai.ChatCompletionNewParams {
	params := openai.ChatCompletionNewParams{Model: openAIModel}
	if config.System != "" {
		params.Messages = append(params.Messages, openai.SystemMessage(config.System))
	}
	for _, tool := range config.Tools {
		params.Tools = append(params.Tools, openai.ChatCompletionFunctionTool(
			shared.FunctionDefinitionParam{Name: tool.Name, Parameters: tool.Params.schema(), Strict: openai.Bool(true)}))
	}
	if config.Format != nil {
		params.ResponseFormat.OfJSONSchema = &shared.ResponseFormatJSONSchemaParam{
			JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{Name: formatName, Schema: config.Format.schema(), Strict: openai.Bool(true)}}
	}
	if config.Think {
		params.ReasoningEffort = shared.ReasoningEffortLow
	}
	if config.Stream {
		params.StreamOptions.IncludeUsage = openai.Bool(true)
	}
	return params
}

func (s *chatSession) AddUser(text string) {
	s.params.Messages = append(s.params.Messages, openai.UserMessage(text))
}

func (s *chatSession) AddResults(results []Result) {
	for _, result := range results {
		s.params.Messages = append(s.params.Messages, openai.ToolMessage(jsonOf(result.Output), result.Call.ID))
	}
}

func (s *chatSession) Generate(ctx context.Context) (Reply, error) {
	completion, err := s.complete(ctx)
	if err != nil || len(completion.Choices) == 0 {
		return Reply{Keep: func() {}}, err
	}
	choice := completion.Choices[0]
	reply := Reply{
		Text:        choice.Message.Content,
		Stop:        stopOf(choice.FinishReason, "stop", "tool_calls"),
		InputTokens: int(completion.Usage.PromptTokens), OutputTokens: int(completion.Usage.CompletionTokens),
		Keep: func() { s.params.Messages = append(s.params.Messages, choice.Message.ToParam()) },
	}
	for _, call := range choice.Message.ToolCalls {
		reply.Calls = append(reply.Calls, Call{call.ID, call.Function.Name, call.Function.Arguments})
	}
	if choice.Message.Refusal != "" {
		reply.Stop = llm.StopRefusal
	}
	return reply, nil
}

func (s *chatSession) complete(ctx context.Context) (*openai.ChatCompletion, error) {
	if !s.stream {
		return s.client.Chat.Completions.New(ctx, s.params)
	}
	stream := s.client.Chat.Completions.NewStreaming(ctx, s.params)
	defer func() { _ = stream.Close() }()
	var whole openai.ChatCompletionAccumulator
	for stream.Next() {
		if !whole.AddChunk(stream.Current()) {
			return nil, errors.New("the accumulator refused a chunk: " + stream.Current().RawJSON())
		}
	}
	return &whole.ChatCompletion, stream.Err()
}
