package openairesponses

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/openai"
	"github.com/understudy/understudy/llm"
)

// minOutputTokens is the lowest limit that OpenAI takes.
const minOutputTokens = 16

type requestBody struct {
	Model             string         `json:"model"`
	Instructions      string         `json:"instructions,omitempty"`
	Input             []any          `json:"input"`
	Tools             []toolBody     `json:"tools,omitempty"`
	ToolChoice        any            `json:"tool_choice,omitzero"`
	ParallelToolCalls *bool          `json:"parallel_tool_calls,omitzero"`
	Text              *textBody      `json:"text,omitzero"`
	Reasoning         *reasoningBody `json:"reasoning,omitzero"`
	Include           []string       `json:"include,omitempty"`
	Temperature       *float64       `json:"temperature,omitzero"`
	MaxOutputTokens   int            `json:"max_output_tokens,omitzero"`
	Stream            bool           `json:"stream,omitzero"`
}

type toolBody struct {
	Type        string         `json:"type"`
	Name        string         `json:"name,omitempty"`
	Description string         `json:"description,omitempty"`
	Parameters  jsontext.Value `json:"parameters,omitzero"`
	Schema      jsontext.Value `json:"schema,omitzero"` // a response format has the shape of a tool
	Strict      *bool          `json:"strict,omitzero"`
}

type textBody struct {
	Format toolBody `json:"format"`
}

type reasoningBody struct {
	Effort  string `json:"effort"`
	Summary string `json:"summary"`
}

type allowedTools struct {
	Type  string     `json:"type"`
	Mode  string     `json:"mode"`
	Tools []toolBody `json:"tools"`
}

func (dialect) EncodeRequest(req llm.Request, stream bool, _ wire.Vendor, key string) (wire.Outgoing, error) {
	req = wire.Portable(req, llm.OpenAIResponses)
	body := requestBody{Model: req.Model, Instructions: req.System, Input: inputOf(req.Messages),
		Text: textOf(req.Format), Temperature: req.Temperature, Stream: stream}
	for _, t := range req.Tools {
		if t.Schema != "" && !jsonx.IsObject(string(t.Schema)) {
			return wire.Outgoing{}, fmt.Errorf("the schema of tool %q is not a JSON object", t.Name)
		}
		body.Tools = append(body.Tools, toolOf(t))
	}
	if len(body.Tools) > 0 {
		body.ToolChoice = choiceOf(req.ToolChoice)
		if req.ToolChoice.OneCall {
			body.ParallelToolCalls = new(false)
		}
	}
	if req.MaxTokens > 0 {
		body.MaxOutputTokens = max(req.MaxTokens, minOutputTokens)
	}
	// The older models refuse reasoning settings.
	if req.ThinkingBudget > 0 && !strings.HasPrefix(req.Model, "gpt-4") && !strings.HasPrefix(req.Model, "gpt-3") {
		body.Reasoning = &reasoningBody{openai.Effort(req.ThinkingBudget), "auto"}
	}
	// With it, the history also works where the provider has stored nothing.
	if body.Reasoning != nil || openai.IsReasoningModel(req.Model) {
		body.Include = []string{"reasoning.encrypted_content"}
	}
	text, err := jsonx.Marshal(body)
	if err != nil {
		return wire.Outgoing{}, fmt.Errorf("encode the request: %w", err)
	}
	out := wire.Outgoing{Path: "/responses", Header: openai.Bearer(key), Body: text}
	if stream {
		out.Framing = wire.SSE
	}
	return out, nil
}

func toolOf(t llm.Tool) toolBody {
	if t.Server {
		return toolBody{Type: t.Name}
	}
	// Unless told not to, the provider makes every optional property required.
	return toolBody{Type: "function", Name: t.Name, Description: t.Description, Strict: new(false),
		Parameters: jsontext.Value(cmp.Or(t.Schema, `{"type":"object","properties":{}}`))}
}

func choiceOf(choice llm.ToolChoice) any {
	switch {
	case choice.Mode == llm.ChoiceAuto && len(choice.Names) == 0:
		return nil
	case choice.Mode == llm.ChoiceNone || len(choice.Names) == 0:
		return choice.Mode
	case choice.Mode == llm.ChoiceRequired && len(choice.Names) == 1:
		return toolBody{Type: "function", Name: choice.Names[0]}
	}
	allowed := allowedTools{Type: "allowed_tools", Mode: cmp.Or(string(choice.Mode), "auto")}
	for _, name := range choice.Names {
		allowed.Tools = append(allowed.Tools, toolBody{Type: "function", Name: name})
	}
	return allowed
}

func textOf(format *llm.Format) *textBody {
	switch {
	case format == nil:
		return nil
	case format.Schema == "":
		return &textBody{toolBody{Type: "json_object"}}
	}
	schema := gjson.Parse(string(format.Schema))
	strict := schema.Get("type").Str == "object" && openai.CheckSchema(schema, true) == openai.SchemaFaults{}
	return &textBody{toolBody{Type: "json_schema", Name: cmp.Or(format.Name, "response"), Schema: jsontext.Value(format.Schema), Strict: &strict}}
}
