package agents

import (
	"context"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/responses"
	"github.com/openai/openai-go/v3/shared"

	"github.com/understudy/understudy/llm"
)

// The Responses API through openai-go. OpenAIStoredResponses sends
// previous_response_id; the others send the whole history and store nothing.
var (
	OpenAIResponses       = responsesSDK("openai-responses", false, false)
	OpenAIStoredResponses = responsesSDK("openai-stored-responses", false, true)
	AzureResponses        = responsesSDK("azure-responses", true, false)
)

type responsesSession struct {
	client openai.Client
	params responses.ResponseNewParams
	stream bool
}

func responsesSDK(name string, onAzure, stored bool) SDK {
	return SDK{name, llm.OpenAIResponses, func(_ context.Context, endpoint Endpoint, config Config) (Session, error) {
		params := responsesParams(config)
		params.Store = openai.Bool(stored)
		return &responsesSession{openAIClient(endpoint, config, onAzure), params, config.Stream}, nil
	}}
}

func responsesParams(config Config) responses.ResponseNewParams {
	params := responses.ResponseNewParams{Model: openAIModel}
	if config.System != "" {
		params.Instructions = openai.String(config.System)
	}
	for _, tool := range config.Tools {
		params.Tools = append(params.Tools, responses.ToolParamOfFunction(tool.Name, tool.Params.schema(), true))
	}
	if config.Format != nil {
		params.Text.Format = responses.ResponseFormatTextConfigParamOfJSONSchema(formatName, config.Format.schema())
	}
	if config.Think {
		params.Reasoning = shared.ReasoningParam{Effort: shared.ReasoningEffortLow, Summary: shared.ReasoningSummaryAuto}
		params.Include = []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent}
	}
	return params
}

func (s *responsesSession) add(items ...responses.ResponseInputItemUnionParam) {
	s.params.Input.OfInputItemList = append(s.params.Input.OfInputItemList, items...)
}

func (s *responsesSession) AddUser(text string) {
	s.add(responses.ResponseInputItemParamOfMessage(text, responses.EasyInputMessageRoleUser))
}

func (s *responsesSession) AddResults(results []Result) {
	for _, result := range results {
		output := responses.ResponseInputItemParamOfFunctionCallOutput(jsonOf(result.Output))
		output.OfFunctionCallOutput.CallID = openai.String(result.Call.ID)
		s.add(output)
	}
}

func (s *responsesSession) Generate(ctx context.Context) (Reply, error) {
	response, err := s.respond(ctx)
	if err != nil {
		return Reply{}, err
	}
	reply := Reply{
		Text:        response.OutputText(),
		Stop:        stopOf(response.Status, responses.ResponseStatusCompleted),
		InputTokens: int(response.Usage.InputTokens), OutputTokens: int(response.Usage.OutputTokens),
	}
	if reason := response.IncompleteDetails.Reason; reason != "" {
		reply.Stop = stopOf(reason)
	}
	var items []responses.ResponseInputItemUnionParam
	for _, output := range response.Output {
		items = append(items, readOutputItem(output, &reply))
	}
	reply.Keep = func() {
		if s.params.Store.Value {
			s.params.PreviousResponseID, s.params.Input.OfInputItemList = openai.String(response.ID), nil
		} else {
			s.add(items...)
		}
	}
	return reply, nil
}

// readOutputItem notes an item in the reply, and returns it as input.
func readOutputItem(output responses.ResponseOutputItemUnion, reply *Reply) (input responses.ResponseInputItemUnionParam) {
	switch item := output.AsAny().(type) {
	case responses.ResponseReasoningItem:
		for _, paragraph := range item.Summary {
			reply.Thinking += paragraph.Text
		}
		input.OfReasoning = new(item.ToParam())
	case responses.ResponseFunctionToolCall:
		reply.Calls = append(reply.Calls, Call{item.CallID, item.Name, item.Arguments})
		input.OfFunctionCall = new(item.ToParam())
	case responses.ResponseOutputMessage:
		for _, content := range item.Content {
			if content.Type == "refusal" {
				reply.Stop = llm.StopRefusal
			}
		}
		input.OfOutputMessage = new(item.ToParam())
	}
	return input
}

// respond returns, for a stream that lacks its last event, the finished items with no status.
func (s *responsesSession) respond(ctx context.Context) (*responses.Response, error) {
	if !s.stream {
		return s.client.Responses.New(ctx, s.params)
	}
	stream := s.client.Responses.NewStreaming(ctx, s.params)
	defer func() { _ = stream.Close() }()
	var response responses.Response
	for stream.Next() {
		switch event := stream.Current(); event.Type {
		case "response.output_item.done":
			response.Output = append(response.Output, event.Item)
		case "response.completed", "response.incomplete", "response.failed":
			response = event.Response
		}
	}
	return &response, stream.Err()
}
