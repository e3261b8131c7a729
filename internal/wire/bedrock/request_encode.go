package bedrock

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/claude"
	"github.com/understudy/understudy/llm"
)

type requestBody struct {
	System       []llm.JSON     `json:"system,omitempty"`
	ToolConfig   toolConfigBody `json:"toolConfig,omitzero"`
	Inference    inferenceBody  `json:"inferenceConfig,omitzero"`
	MakerFields  llm.JSON       `json:"additionalModelRequestFields,omitzero"`
	OutputConfig llm.JSON       `json:"outputConfig,omitzero"`
	Messages     []messageBody  `json:"messages"`
}

type inferenceBody struct {
	MaxTokens   int      `json:"maxTokens,omitzero"`
	Temperature *float64 `json:"temperature,omitzero"`
}

type toolConfigBody struct {
	Tools  []toolBody `json:"tools"`
	Choice llm.JSON   `json:"toolChoice,omitzero"`
}

type toolBody struct {
	Spec   specBody `json:"toolSpec,omitzero"`
	System specBody `json:"systemTool,omitzero"`
}

type specBody struct {
	Name        string   `json:"name"`
	Description string   `json:"description,omitzero"`
	InputSchema llm.JSON `json:"inputSchema,omitzero"`
}

func (dialect) EncodeRequest(req llm.Request, stream bool, _ wire.Vendor, key string) (wire.Outgoing, error) {
	if req.Model == "" {
		return wire.Outgoing{}, errors.New("the request names no model")
	}
	body, err := encodeBody(wire.Portable(req, llm.BedrockConverse))
	if err != nil {
		return wire.Outgoing{}, err
	}
	out := wire.Outgoing{Path: "/model/" + strings.ReplaceAll(url.PathEscape(req.Model), ":", "%3A") + "/converse", Header: http.Header{}}
	if stream {
		out.Path, out.Framing = out.Path+"-stream", wire.EventStream
	}
	if key != "" {
		out.Header.Set("Authorization", "Bearer "+key)
	}
	out.Body, err = jsonx.Marshal(body)
	return out, err
}

func encodeBody(req llm.Request) (body requestBody, err error) {
	if body.Messages, err = (&historyEncoder{model: req.Model}).encode(req.Messages); err != nil {
		return body, err
	}
	system, tools := claude.System(req), wire.CallableTools(req)
	if len(tools) == 0 || req.ToolChoice.Mode == llm.ChoiceNone {
		// Converse cannot forbid calls, and wants tools while the history holds any.
		tools, req.ToolChoice = calledTools(req), llm.ToolChoice{}
		if len(tools) > 0 {
			system = wire.JoinSystem(system, "Do not call any tool.")
		}
	}
	if body.ToolConfig, err = encodeTools(tools, req.ToolChoice); err != nil {
		return body, err
	}
	if system != "" {
		body.System = []llm.JSON{llm.JSON(textBlock(system))}
	}
	body.Inference, body.MakerFields = encodeSettings(req)
	if req.Format != nil && req.Format.Schema != "" {
		body.OutputConfig, err = encodeFormat(*req.Format)
	}
	return body, err
}

// calledTools returns the tools that the history calls.
func calledTools(req llm.Request) []llm.Tool {
	var tools []llm.Tool
	seen := map[string]bool{}
	for _, call := range llm.PartsOf[llm.ToolCall](req.Messages...) {
		if !seen[call.Name] {
			tool, _ := req.Tool(call.Name)
			tool.Name, seen[call.Name] = call.Name, true
			tools = append(tools, tool)
		}
	}
	return tools
}

func encodeTools(tools []llm.Tool, choice llm.ToolChoice) (toolConfigBody, error) {
	var config toolConfigBody
	for _, tool := range tools {
		if tool.Server {
			config.Tools = append(config.Tools, toolBody{System: specBody{Name: tool.Name}})
			continue
		}
		schema, err := claude.InputSchema(tool)
		if err != nil {
			return config, err
		}
		config.Tools = append(config.Tools, toolBody{Spec: specBody{tool.Name, tool.Description, `{"json":` + schema + `}`}})
	}
	if choice.Mode == llm.ChoiceRequired {
		config.Choice = `{"any":{}}`
		if len(choice.Names) == 1 {
			config.Choice = llm.JSON(`{"tool":{"name":` + jsonx.Quote(choice.Names[0]) + `}}`)
		}
	}
	return config, nil
}

func encodeFormat(format llm.Format) (llm.JSON, error) {
	schema, err := claude.OutputSchema(format.Schema)
	return llm.JSON(`{"textFormat":{"type":"json_schema","structure":{"jsonSchema":{"name":` + jsonx.Quote(cmp.Or(format.Name, "answer")) +
		`,"schema":` + jsonx.Quote(string(schema)) + `}}}}`), err
}
