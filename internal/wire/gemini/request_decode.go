package gemini

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

// A request is one reading of a model call, shared by the decoder and the rules.
type request struct {
	model    string
	vertex   bool
	cached   bool // the history starts in a cache that the provider holds
	contents []content
	tools    []toolGroup
	config   gjson.Result
}

// A content is one entry of contents, with the facts that the rules need.
type content struct {
	message        llm.Message
	isObject       bool
	calls, results int
	firstCall      int // index of the part, or -1
	namelessResult int // index of the part, or -1
}

func (c content) fromModel() bool { return c.message.Role == llm.RoleAssistant }

// A toolGroup is one entry of tools.
type toolGroup struct {
	functions []function
	builtIn   []llm.Tool
}

type function struct {
	llm.Tool
	schemaFaults
}

func parseRequest(r *wire.Request) *request {
	model, _ := target(r.URL)
	if model == "" {
		model = strings.TrimPrefix(r.Body.Get("model").Str, "models/")
	}
	return &request{
		model:    model,
		vertex:   onVertex(r.URL),
		cached:   r.Body.Get("cachedContent", "cached_content").Str != "",
		contents: jsondoc.MemoAll(repeated(r.Body, "contents"), decodeContent),
		tools:    jsondoc.MemoAll(repeated(r.Body, "tools"), decodeToolGroup),
		config:   r.Body.Get("generationConfig", "generation_config"),
	}
}

// repeated returns a list's items, or the lone object that stands for the list.
func repeated(body *jsondoc.Doc, key string) []*jsondoc.Node {
	m, _ := body.Member(key)
	if m.Value != nil && m.Value.Raw[0] == '{' {
		return []*jsondoc.Node{m.Value}
	}
	return m.Items
}

// functions yields each declaration with its place.
func (r *request) functions(yield func(place func() string, f function) bool) {
	for i, group := range r.tools {
		for j, f := range group.functions {
			if !yield(func() string { return fmt.Sprintf("tools[%d].function_declarations[%d]", i, j) }, f) {
				return
			}
		}
	}
}

func decodeContent(raw string) content {
	value := gjson.Parse(raw)
	c := content{isObject: value.IsObject(), firstCall: -1, namelessResult: -1}
	for i, item := range field(value, "parts").Array() {
		part := decodePart(item)
		switch part := part.(type) {
		case llm.ToolCall:
			if c.calls++; c.firstCall < 0 {
				c.firstCall = i
			}
		case llm.ToolResult:
			if c.results++; part.Name == "" && c.namelessResult < 0 {
				c.namelessResult = i
			}
		}
		c.message.Parts = append(c.message.Parts, part)
	}
	c.message.Role = wire.InputRole(c.message.Parts)
	switch role := strings.ToLower(field(value, "role").Str); {
	case c.message.Role == llm.RoleTool: // results are the agent's, whatever role it gave them
	case role == "model" || role == "assistant" || role == "" && c.calls > 0:
		c.message.Role = llm.RoleAssistant
	case role == "system":
		c.message.Role = llm.RoleSystem
	}
	return c
}

func decodeToolGroup(raw string) (group toolGroup) {
	eachField(gjson.Parse(raw), func(name string, value gjson.Result) {
		if name != "functionDeclarations" {
			group.builtIn = append(group.builtIn, llm.Tool{Name: name, Server: true})
			return
		}
		for _, declaration := range value.Array() {
			parameters := field(declaration, "parameters")
			group.functions = append(group.functions, function{llm.Tool{
				Name:        declaration.Get("name").Str,
				Description: declaration.Get("description").Str,
				Schema:      decodeSchema(field(declaration, "parametersJsonSchema"), parameters),
			}, findSchemaFaults(parameters)})
		}
	})
	return group
}

func (dialect) DecodeRequest(r *wire.Request) llm.Request {
	parsed := wire.Parsed(r, parseRequest)
	req := llm.Request{
		Model:      parsed.model,
		Messages:   make([]llm.Message, len(parsed.contents)),
		ToolChoice: decodeToolChoice(r.Body.Get("toolConfig", "tool_config")),
	}
	req.UnlistedTools = parsed.cached
	if m, _ := r.Body.Member("systemInstruction", "system_instruction"); m.Value != nil {
		req.System = string(jsondoc.Memo(m.Value, decodeSystem))
	}
	for i, c := range parsed.contents {
		req.Messages[i] = c.message
	}
	for _, group := range parsed.tools {
		for _, f := range group.functions {
			req.Tools = append(req.Tools, f.Tool)
		}
		req.Tools = append(req.Tools, group.builtIn...)
	}
	decodeConfig(parsed.config, &req)
	wire.LiftSystem(&req)
	return req
}

type systemPrompt string

func decodeSystem(raw string) systemPrompt {
	instruction := gjson.Parse(raw)
	texts := []string{}
	if instruction.Str != "" {
		texts = append(texts, instruction.Str)
	}
	for _, part := range field(instruction, "parts").Array() {
		if text := part.Get("text").Str; text != "" {
			texts = append(texts, text)
		}
	}
	return systemPrompt(strings.Join(texts, "\n\n"))
}

func decodeToolChoice(toolConfig gjson.Result) (choice llm.ToolChoice) {
	config := field(toolConfig, "functionCallingConfig")
	switch callingModes.read(field(config, "mode")) {
	case "ANY":
		choice.Mode = llm.ChoiceRequired
	case "NONE":
		choice.Mode = llm.ChoiceNone
	}
	for _, name := range field(config, "allowedFunctionNames").Array() {
		choice.Names = append(choice.Names, name.Str)
	}
	return choice
}

func decodeConfig(config gjson.Result, req *llm.Request) {
	eachField(config, func(name string, value gjson.Result) {
		switch name {
		case "temperature":
			req.Temperature = new(value.Float())
		case "maxOutputTokens":
			req.MaxTokens = int(value.Int())
		case "thinkingConfig":
			req.ThinkingBudget = max(int(field(value, "thinkingBudget").Int()), 0) // -1 leaves it to the model
		}
	})
	if wantsJSON(config) {
		req.Format = &llm.Format{Schema: decodeSchema(field(config, "responseJsonSchema"), field(config, "responseSchema"))}
	}
}

func wantsJSON(config gjson.Result) bool {
	return field(config, "responseMimeType").Str == "application/json"
}
