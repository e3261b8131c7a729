package anthropic

import (
	"fmt"
	"net/http"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/claude"
	"github.com/understudy/understudy/llm"
)

// sentVersion is the newest API version that still takes a temperature.
const sentVersion = "2023-06-01"

type requestBody struct {
	Model        string           `json:"model"`
	MaxTokens    int              `json:"max_tokens"`
	System       string           `json:"system,omitzero"`
	Tools        []toolBody       `json:"tools,omitempty"`
	ToolChoice   choiceBody       `json:"tool_choice,omitzero"`
	Thinking     *claude.Thinking `json:"thinking,omitzero"`
	Temperature  *float64         `json:"temperature,omitzero"`
	OutputConfig llm.JSON         `json:"output_config,omitzero"`
	Stream       bool             `json:"stream,omitzero"`
	Messages     []messageBody    `json:"messages"`
}

type messageBody struct {
	Role    llm.Role   `json:"role"`
	Content []llm.JSON `json:"content"`
}

type toolBody struct {
	Type        string   `json:"type,omitzero"`
	Name        string   `json:"name"`
	Description string   `json:"description,omitzero"`
	InputSchema llm.JSON `json:"input_schema,omitzero"`
}

type choiceBody struct {
	Type    string `json:"type"`
	Name    string `json:"name,omitzero"`
	OneCall bool   `json:"disable_parallel_tool_use,omitzero"`
}

// serverTools gives the versioned type of each tool that Anthropic runs.
var serverTools = map[string]string{
	"web_search":     "web_search_20250305",
	"web_fetch":      "web_fetch_20250910",
	"code_execution": "code_execution_20250825",
}

func (dialect) EncodeRequest(req llm.Request, stream bool, _ wire.Vendor, key string) (wire.Outgoing, error) {
	req = wire.Portable(req, llm.Anthropic)
	settings := claude.SettingsFor(req)
	body := requestBody{
		Model: req.Model, System: claude.System(req), Stream: stream,
		MaxTokens: settings.MaxTokens, Thinking: settings.Thinking, Temperature: settings.Temperature,
	}
	var err error
	if body.Messages, err = encodeMessages(req.Messages); err != nil {
		return wire.Outgoing{}, err
	}
	if body.Tools, err = encodeTools(wire.CallableTools(req)); err != nil {
		return wire.Outgoing{}, err
	}
	if len(body.Tools) > 0 {
		body.ToolChoice = encodeChoice(req.ToolChoice)
	}
	if req.Format != nil && req.Format.Schema != "" {
		schema, err := claude.OutputSchema(req.Format.Schema)
		if err != nil {
			return wire.Outgoing{}, err
		}
		body.OutputConfig = `{"format":{"type":"json_schema","schema":` + schema + `}}`
	}
	out := wire.Outgoing{Path: "/v1/messages", Header: http.Header{versionHeader: {sentVersion}}}
	if key != "" {
		out.Header.Set("X-Api-Key", key)
	}
	if stream {
		out.Framing = wire.SSE
	}
	out.Body, err = jsonx.Marshal(body)
	return out, err
}

func encodeMessages(history []llm.Message) ([]messageBody, error) {
	var messages []messageBody
	for _, turn := range wire.Turns(history) {
		m := messageBody{Role: turn.Role}
		for _, part := range turn.Parts {
			encoded, err := historyBlock(part)
			if err != nil {
				return nil, err
			}
			if encoded != "" {
				m.Content = append(m.Content, llm.JSON(encoded))
			}
		}
		if len(m.Content) > 0 {
			messages = append(messages, m)
		}
	}
	return messages, nil
}

// historyBlock returns "" for a part that the API would refuse and can do without.
func historyBlock(part llm.Part) (string, error) {
	switch part := part.(type) {
	case llm.Text:
		if part.Text != "" {
			return textBlock(part), nil
		}
	case llm.Refusal:
		return historyBlock(llm.Text{Text: part.Text})
	case llm.Thinking:
		if part.Signature != "" {
			return thinkingBlock(part), nil
		}
	case llm.ToolCall:
		return callBlock(part), nil
	case llm.ToolResult:
		return resultBlock(part)
	case llm.Media:
		return mediaBlock(part)
	case llm.Opaque:
		return string(part.Native.Data), nil
	}
	return "", nil
}

func encodeTools(tools []llm.Tool) ([]toolBody, error) {
	bodies := make([]toolBody, len(tools))
	for i, t := range tools {
		if t.Server {
			if bodies[i] = (toolBody{Type: serverTools[t.Name], Name: t.Name}); bodies[i].Type == "" {
				return nil, fmt.Errorf("the Messages API has no server tool named %q", t.Name)
			}
			continue
		}
		schema, err := claude.InputSchema(t)
		if err != nil {
			return nil, err
		}
		bodies[i] = toolBody{Name: t.Name, Description: t.Description, InputSchema: schema}
	}
	return bodies, nil
}

func encodeChoice(choice llm.ToolChoice) choiceBody {
	switch {
	case choice.Mode == llm.ChoiceNone:
		return choiceBody{Type: "none"}
	case choice.Mode == llm.ChoiceRequired && len(choice.Names) == 1:
		return choiceBody{Type: "tool", Name: choice.Names[0], OneCall: choice.OneCall}
	case choice.Mode == llm.ChoiceRequired:
		return choiceBody{Type: "any", OneCall: choice.OneCall}
	case choice.OneCall:
		return choiceBody{Type: "auto", OneCall: true}
	}
	return choiceBody{}
}
