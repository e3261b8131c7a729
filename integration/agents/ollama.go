package agents

import (
	"context"
	"encoding/json"
	"net/url"

	"github.com/ollama/ollama/api"

	"github.com/understudy/understudy/llm"
)

// Ollama is Ollama's chat API through its own client.
var Ollama = SDK{"ollama", llm.Ollama, openOllama}

type ollamaSession struct {
	client  *api.Client
	request api.ChatRequest
}

func openOllama(_ context.Context, endpoint Endpoint, config Config) (Session, error) {
	request := api.ChatRequest{Model: "qwen3:8b", Stream: &config.Stream, Think: &api.ThinkValue{Value: config.Think}}
	if config.System != "" {
		request.Messages = []api.Message{{Role: "system", Content: config.System}}
	}
	for _, tool := range config.Tools {
		function := api.ToolFunction{Name: tool.Name}
		if err := json.Unmarshal([]byte(jsonOf(tool.Params.schema())), &function.Parameters); err != nil {
			return nil, err
		}
		request.Tools = append(request.Tools, api.Tool{Type: "function", Function: function})
	}
	if config.Format != nil {
		request.Format = json.RawMessage(jsonOf(config.Format.schema()))
	}
	return &ollamaSession{api.NewClient(&url.URL{Scheme: "http", Host: "localhost:11434"}, endpoint.Client()), request}, nil
}

func (s *ollamaSession) add(message api.Message) {
	s.request.Messages = append(s.request.Messages, message)
}

func (s *ollamaSession) AddUser(text string) { s.add(api.Message{Role: "user", Content: text}) }

func (s *ollamaSession) AddResults(results []Result) {
	for _, result := range results {
		s.add(api.Message{Role: "tool", ToolName: result.Call.Name, ToolCallID: result.Call.ID, Content: jsonOf(result.Output)})
	}
}

func (s *ollamaSession) Generate(ctx context.Context) (Reply, error) {
	said := api.Message{Role: "assistant"}
	reply := Reply{Keep: func() { s.add(said) }}
	err := s.client.Chat(ctx, &s.request, func(chunk api.ChatResponse) error {
		said.Content += chunk.Message.Content
		said.Thinking += chunk.Message.Thinking
		said.ToolCalls = append(said.ToolCalls, chunk.Message.ToolCalls...)
		if chunk.Done {
			reply.Stop, reply.InputTokens, reply.OutputTokens = stopOf(chunk.DoneReason, "stop"), chunk.PromptEvalCount, chunk.EvalCount
		}
		return nil
	})
	reply.Text, reply.Thinking = said.Content, said.Thinking
	for _, call := range said.ToolCalls {
		reply.Calls = append(reply.Calls, Call{call.ID, call.Function.Name, jsonOf(call.Function.Arguments)})
	}
	return reply, err
}
