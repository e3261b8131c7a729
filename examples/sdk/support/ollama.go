package support

import (
	"context"
	"encoding/json"

	"github.com/ollama/ollama/api"
)

// AskOllama answers a question through Ollama's chat API.
func AskOllama(ctx context.Context, client *api.Client, question string, opts ...Option) (string, error) {
	d := newDesk(opts)
	request := &api.ChatRequest{Model: "qwen3:8b", Stream: &d.stream, Messages: []api.Message{{Role: "user", Content: question}}}
	for _, t := range tools {
		function := api.ToolFunction{Name: t.name, Description: t.description}
		if err := json.Unmarshal([]byte(jsonOf(t.schema())), &function.Parameters); err != nil {
			return "", err
		}
		request.Tools = append(request.Tools, api.Tool{Type: "function", Function: function})
	}
	return d.converse(ctx, func(results []result) (reply, error) {
		for _, r := range results {
			request.Messages = append(request.Messages, api.Message{Role: "tool", ToolName: r.name, ToolCallID: r.id, Content: jsonOf(r.output)})
		}
		message, stop := api.Message{Role: "assistant"}, ""
		err := client.Chat(ctx, request, func(chunk api.ChatResponse) error {
			message.Content += chunk.Message.Content
			message.ToolCalls = append(message.ToolCalls, chunk.Message.ToolCalls...)
			stop = chunk.DoneReason
			return nil
		})
		request.Messages = append(request.Messages, message)
		said := reply{text: message.Content, stop: stop, whole: stop == "stop"}
		for _, c := range message.ToolCalls {
			said.calls = append(said.calls, call{c.ID, c.Function.Name, jsonOf(c.Function.Arguments)})
		}
		return said, err
	})
}
