package agents

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	openai "github.com/sashabaranov/go-openai"

	"github.com/understudy/understudy/llm"
)

// Sashabaranov is Chat Completions through sashabaranov/go-openai.
var Sashabaranov = SDK{"sashabaranov", llm.OpenAIChat, openSashabaranov}

type sashabaranovSession struct {
	client  *openai.Client
	request openai.ChatCompletionRequest
}

func openSashabaranov(_ context.Context, endpoint Endpoint, config Config) (Session, error) {
	settings := openai.DefaultConfig(endpoint.Key("OPENAI_API_KEY"))
	settings.HTTPClient = endpoint.Client()
	request := openai.ChatCompletionRequest{Model: openAIModel, Stream: config.Stream}
	if config.System != "" {
		request.Messages = []openai.ChatCompletionMessage{{Role: openai.ChatMessageRoleSystem, Content: config.System}}
	}
	for _, tool := range config.Tools {
		request.Tools = append(request.Tools, openai.Tool{Type: openai.ToolTypeFunction,
			Function: &openai.FunctionDefinition{Name: tool.Name, Parameters: tool.Params.schema()}})
	}
	if config.Format != nil {
		request.ResponseFormat = &openai.ChatCompletionResponseFormat{Type: openai.ChatCompletionResponseFormatTypeJSONSchema,
			JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{Name: formatName, Schema: json.RawMessage(jsonOf(config.Format.schema()))}}
	}
	if config.Think {
		request.ReasoningEffort = "low"
	}
	if config.Stream {
		request.StreamOptions = &openai.StreamOptions{IncludeUsage: true}
	}
	return &sashabaranovSession{openai.NewClientWithConfig(settings), request}, nil
}

func (s *sashabaranovSession) add(message openai.ChatCompletionMessage) {
	s.request.Messages = append(s.request.Messages, message)
}

func (s *sashabaranovSession) AddUser(text string) {
	s.add(openai.ChatCompletionMessage{Role: openai.ChatMessageRoleUser, Content: text})
}

func (s *sashabaranovSession) AddResults(results []Result) {
	for _, result := range results {
		s.add(openai.ChatCompletionMessage{Role: openai.ChatMessageRoleTool, ToolCallID: result.Call.ID, Content: jsonOf(result.Output)})
	}
}

func (s *sashabaranovSession) Generate(ctx context.Context) (Reply, error) {
	complete := s.client.CreateChatCompletion
	if s.request.Stream {
		complete = s.assemble
	}
	completion, err := complete(ctx, s.request)
	if err != nil || len(completion.Choices) == 0 {
		return Reply{Keep: func() {}}, err
	}
	message := completion.Choices[0].Message
	reply := Reply{
		Text: message.Content, Thinking: message.ReasoningContent,
		Stop:        stopOf(completion.Choices[0].FinishReason, openai.FinishReasonStop, openai.FinishReasonToolCalls),
		InputTokens: completion.Usage.PromptTokens, OutputTokens: completion.Usage.CompletionTokens,
		Keep: func() { s.add(message) },
	}
	if message.Refusal != "" {
		reply.Stop = llm.StopRefusal
	}
	for _, call := range message.ToolCalls {
		reply.Calls = append(reply.Calls, Call{call.ID, call.Function.Name, call.Function.Arguments})
	}
	return reply, nil
}

// assemble reads a stream, for which this SDK has no accumulator.
func (s *sashabaranovSession) assemble(ctx context.Context, request openai.ChatCompletionRequest) (openai.ChatCompletionResponse, error) {
	whole := openai.ChatCompletionResponse{Choices: []openai.ChatCompletionChoice{{Message: openai.ChatCompletionMessage{Role: openai.ChatMessageRoleAssistant}}}}
	stream, err := s.client.CreateChatCompletionStream(ctx, request)
	if err != nil {
		return whole, err
	}
	defer func() { _ = stream.Close() }()
	for {
		chunk, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return whole, nil
		} else if err != nil {
			return whole, err
		}
		if chunk.Usage != nil {
			whole.Usage = *chunk.Usage
		}
		for _, choice := range chunk.Choices {
			if choice.FinishReason != "" {
				whole.Choices[0].FinishReason = choice.FinishReason
			}
			if err := addChatDelta(&whole.Choices[0].Message, choice.Delta); err != nil {
				return whole, err
			}
		}
	}
}

func addChatDelta(message *openai.ChatCompletionMessage, delta openai.ChatCompletionStreamChoiceDelta) error {
	message.Content += delta.Content
	message.Refusal += delta.Refusal
	message.ReasoningContent += delta.ReasoningContent
	for _, piece := range delta.ToolCalls {
		switch {
		case piece.ID != "":
			piece.Index = nil
			message.ToolCalls = append(message.ToolCalls, piece)
		case piece.Index != nil && *piece.Index < len(message.ToolCalls):
			message.ToolCalls[*piece.Index].Function.Arguments += piece.Function.Arguments
		default:
			return fmt.Errorf("the arguments %q belong to no call", piece.Function.Arguments)
		}
	}
	return nil
}
