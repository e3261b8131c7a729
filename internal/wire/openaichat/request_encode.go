package openaichat

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/openai"
	"github.com/understudy/understudy/llm"
)

type outRequest struct {
	Model               string       `json:"model"`
	Messages            []outMessage `json:"messages"`
	Tools               []outTool    `json:"tools,omitzero"`
	ToolChoice          llm.JSON     `json:"tool_choice,omitzero"`
	ParallelToolCalls   *bool        `json:"parallel_tool_calls,omitzero"`
	ResponseFormat      outFormat    `json:"response_format,omitzero"`
	Temperature         *float64     `json:"temperature,omitzero"`
	MaxTokens           int          `json:"max_tokens,omitzero"`
	MaxCompletionTokens int          `json:"max_completion_tokens,omitzero"`
	ReasoningEffort     string       `json:"reasoning_effort,omitzero"`
	Reasoning           struct {
		MaxTokens int `json:"max_tokens"`
	} `json:"reasoning,omitzero"`
	Stream        bool `json:"stream,omitzero"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options,omitzero"`
}

type outTool struct {
	Type     string `json:"type"`
	Function struct {
		Name        string   `json:"name"`
		Description string   `json:"description,omitzero"`
		Parameters  llm.JSON `json:"parameters,omitzero"`
	} `json:"function,omitzero"`
}

type outFormat struct {
	Type       string `json:"type"`
	JSONSchema struct {
		Name   string   `json:"name"`
		Schema llm.JSON `json:"schema"`
		Strict bool     `json:"strict,omitzero"`
	} `json:"json_schema,omitzero"`
}

func (dialect) EncodeRequest(req llm.Request, stream bool, vendor wire.Vendor, key string) (wire.Outgoing, error) {
	if req.Model == "" {
		return wire.Outgoing{}, errors.New("the request names no model")
	}
	req = wire.Portable(req, llm.OpenAIChat)
	body := outRequest{Model: req.Model, Temperature: req.Temperature, Stream: stream}
	if err := errors.Join(body.setTools(req), body.setFormat(&req)); err != nil {
		return wire.Outgoing{}, err
	}
	body.Messages = encodeHistory(req, vendor.Name)
	body.MaxTokens, body.ReasoningEffort = req.MaxTokens, openai.Effort(req.ThinkingBudget)
	body.StreamOptions.IncludeUsage = stream
	body.adaptTo(vendor.Name, req)

	out := wire.Outgoing{Path: pathAt(vendor), Header: openai.Bearer(key)}
	if vendor.Name == vendorAzure && key != "" {
		out.Header = http.Header{"Api-Key": {key}}
	}
	if stream {
		out.Framing = wire.SSE
	}
	var err error
	out.Body, err = jsonx.Marshal(body) // a temperature may be NaN
	return out, err
}

func (b *outRequest) adaptTo(vendor string, req llm.Request) {
	if vendor == vendorOpenAI || vendor == vendorAzure || openai.IsReasoningModel(b.Model) {
		b.MaxTokens, b.MaxCompletionTokens = 0, req.MaxTokens
	}
	switch vendor {
	case vendorOpenRouter:
		b.ReasoningEffort, b.Reasoning.MaxTokens = "", req.ThinkingBudget
	case vendorMistral:
		b.StreamOptions.IncludeUsage = false // it always sends usage
	}
}

func (b *outRequest) setTools(req llm.Request) error {
	choice := req.ToolChoice
	for _, t := range req.Tools {
		out := outTool{Type: t.Name}
		if !t.Server {
			if t.Schema != "" && !jsonx.IsObject(string(t.Schema)) {
				return fmt.Errorf("the schema of tool %q is not a JSON object", t.Name)
			}
			out.Type = "function"
			out.Function.Name, out.Function.Description, out.Function.Parameters = t.Name, t.Description, t.Schema
		}
		b.Tools = append(b.Tools, out)
	}
	if len(b.Tools) == 0 { // OpenAI refuses the other two fields then
		return nil
	}
	if choice.OneCall {
		b.ParallelToolCalls = new(false)
	}
	named := make([]string, len(choice.Names))
	for i, name := range choice.Names {
		named[i] = `{"type":"function","function":{"name":` + jsonx.Quote(name) + `}}`
	}
	mode := jsonx.Quote(cmp.Or(string(choice.Mode), "auto"))
	switch {
	case choice.Mode == llm.ChoiceRequired && len(named) == 1:
		b.ToolChoice = llm.JSON(named[0])
	case choice.Mode != llm.ChoiceNone && len(named) > 0:
		b.ToolChoice = llm.JSON(`{"type":"allowed_tools","allowed_tools":{"mode":` + mode + `,"tools":[` + strings.Join(named, ",") + `]}}`)
	case choice.Mode != llm.ChoiceAuto:
		b.ToolChoice = llm.JSON(mode)
	}
	return nil
}

func (b *outRequest) setFormat(req *llm.Request) error {
	switch format := req.Format; {
	case format == nil:
	case format.Schema == "":
		b.ResponseFormat.Type = "json_object"
		// OpenAI refuses this mode unless the prompt has the word.
		if !saysJSON(req.System) && !slices.ContainsFunc(req.Messages, func(m llm.Message) bool { return saysJSON(m.Text()) }) {
			req.System = wire.JoinSystem(req.System, "Answer in JSON.")
		}
	case !jsonx.IsObject(string(format.Schema)):
		return errors.New("the schema of the response format is not a JSON object")
	default:
		schema := gjson.Parse(string(format.Schema))
		out := &b.ResponseFormat.JSONSchema
		b.ResponseFormat.Type, out.Name, out.Schema = "json_schema", cmp.Or(format.Name, "response"), format.Schema
		out.Strict = schema.Get("type").Str == "object" && openai.CheckSchema(schema, true) == openai.SchemaFaults{}
	}
	return nil
}

func saysJSON(text string) bool { return strings.Contains(strings.ToLower(text), "json") }
