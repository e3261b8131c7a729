package anthropic

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

const (
	roleUser      = "user"
	roleAssistant = "assistant"
	roleSystem    = "system"
)

// A request is the reading that the decoder and the rules share.
type request struct {
	endpoint
	body     *jsondoc.Doc
	version  string
	system   []systemText
	messages []*message
	tools    []*tool
	pairing  *pairing // nil until a rule needs it
}

type systemText struct {
	text       string
	cacheMarks int
}

type message struct {
	value      llm.Message
	role       string
	blocks     []block
	added      []*tool // offered from this message on
	hasContent bool    // content is a string or a list
	cacheMarks int
}

// A block holds what the rules ask about one content block.
type block struct {
	kind string
	id   string // of a call, or of the call that a result answers
	// flawed marks empty text, input that is no object, or a wrong signature,
	// whichever the kind can have.
	flawed bool
	cited  bool
	oddID  bool // the id of a call has characters that the API refuses
}

type tool struct {
	value      llm.Tool
	kind       string
	custom     bool
	toolset    string // the family, if it stands for tools that the agent runs and the request does not list
	combinator bool   // the schema's root has oneOf, allOf or anyOf
	cacheMarks int
}

func parse(r *wire.Request) *request {
	req := &request{
		endpoint: endpointOf(r),
		body:     r.Body,
		version:  cmp.Or(r.Body.Get("anthropic_version").Str, r.Header.Get(versionHeader)),
		messages: jsondoc.MemoAll(r.Body.Items("messages"), decodeMessage),
		tools:    jsondoc.MemoAll(r.Body.Items("tools"), decodeTool),
	}
	req.model = cmp.Or(req.model, r.Body.Get("model").Str)
	system, _ := r.Body.Member("system")
	if system.Value != nil {
		system.Items = []*jsondoc.Node{system.Value}
	}
	req.system = jsondoc.MemoAll(system.Items, decodeSystem)
	return req
}

func decodeSystem(raw string) systemText {
	value := gjson.Parse(raw)
	if !value.IsObject() {
		return systemText{text: value.Str}
	}
	return systemText{value.Get("text").Str, cacheMarks(value)}
}

func decodeMessage(raw string) *message {
	content := gjson.Get(raw, "content")
	m := &message{role: gjson.Get(raw, "role").Str, hasContent: content.Type == gjson.String || content.IsArray()}
	if content.Str != "" {
		m.value.Parts, m.blocks = []llm.Part{llm.Text{Text: content.Str}}, []block{{kind: "text"}}
	} else if content.IsArray() {
		for _, item := range content.Array() {
			part := decodePart(item)
			m.value.Parts, m.blocks = append(m.value.Parts, part), append(m.blocks, describe(item, part))
			m.cacheMarks += cacheMarks(item)
			if m.blocks[len(m.blocks)-1].kind == "tool_addition" && item.Get("tool.definition").IsObject() {
				m.added = append(m.added, decodeTool(item.Get("tool.definition").Raw))
			}
		}
	}
	switch m.role {
	case roleAssistant:
		m.value.Role = llm.RoleAssistant
	case roleSystem:
		m.value.Role = llm.RoleSystem
	default:
		m.value.Role = wire.InputRole(m.value.Parts)
	}
	m.value.Parts = slices.Clip(m.value.Parts)
	return m
}

func describe(content gjson.Result, part llm.Part) block {
	b := block{kind: content.Get("type").Str}
	switch part := part.(type) {
	case llm.Text:
		b.flawed, b.cited = part.Text == "", part.Native.Data != ""
	case llm.Thinking:
		b.flawed = part.Signature == "" || wire.Tampered(part.Text, part.Signature)
	case llm.ToolCall:
		b.id, b.oddID, b.flawed = part.ID, !wire.IsPlainName(part.ID, ""), !content.Get("input").IsObject()
	case llm.ToolResult:
		b.id = part.CallID
	}
	return b
}

// clientTools start the types of the built-in tools that the agent runs itself.
var clientTools = []string{"bash_", "browser_", "computer_", "memory_", "text_editor_"}

func decodeTool(raw string) *tool {
	value := gjson.Parse(raw)
	kind, schema := value.Get("type").Str, value.Get("input_schema")
	t := &tool{
		value:      llm.Tool{Name: value.Get("name").Str, Description: value.Get("description").Str},
		kind:       kind,
		custom:     kind == "" || kind == "custom",
		combinator: schema.Get("oneOf").Exists() || schema.Get("allOf").Exists() || schema.Get("anyOf").Exists(),
		cacheMarks: cacheMarks(value),
	}
	if schema.IsObject() {
		t.value.Schema = llm.JSON(schema.Raw)
	}
	t.value.Server = !t.custom && !slices.ContainsFunc(clientTools, func(prefix string) bool { return strings.HasPrefix(kind, prefix) })
	if family, _, ok := strings.Cut(kind, "_toolset"); ok && !t.value.Server {
		t.toolset = family
	}
	return t
}

// offered returns the declared tools, and those that messages add.
func (r *request) offered() []*tool {
	tools := slices.Clip(r.tools)
	for _, m := range r.messages {
		tools = append(tools, m.added...)
	}
	return tools
}

func (dialect) DecodeRequest(r *wire.Request) llm.Request {
	read := wire.Parsed(r, parse)
	req := llm.Request{
		Model:      read.model,
		Messages:   make([]llm.Message, len(read.messages)),
		ToolChoice: decodeChoice(r.Body.Get("tool_choice")),
		MaxTokens:  int(r.Body.Get("max_tokens").Int()),
	}
	var system []string
	for _, piece := range read.system {
		if piece.text != "" {
			system = append(system, piece.text)
		}
	}
	req.System = strings.Join(system, "\n\n")
	for i, m := range read.messages {
		req.Messages[i] = m.value
	}
	req.Tools = slices.Grow(req.Tools, len(read.tools))
	for _, t := range read.offered() {
		switch {
		case t.value.Name != "":
			req.Tools = append(req.Tools, t.value)
		case t.toolset != "":
			req.UnlistedTools = true
		case t.value.Server:
			req.Tools = append(req.Tools, llm.Tool{Name: t.kind, Server: true})
		}
	}
	if temperature := r.Body.Get("temperature"); temperature.Type == gjson.Number {
		req.Temperature = new(temperature.Num)
	}
	if thinking := r.Body.Get("thinking"); thinking.Get("type").Str == "enabled" {
		req.ThinkingBudget = int(thinking.Get("budget_tokens").Int())
	}
	if _, format := read.format(); format.IsObject() {
		req.Format = &llm.Format{Schema: llm.JSON(format.Get("schema").Raw)}
	}
	wire.LiftSystem(&req)
	return req
}

// format returns the requested output format, and the field that holds it.
func (r *request) format() (field string, format gjson.Result) {
	if format := r.body.Get("output_config").Get("format"); format.IsObject() {
		return "output_config.format", format
	}
	return "output_format", r.body.Get("output_format")
}

func decodeChoice(value gjson.Result) llm.ToolChoice {
	choice := llm.ToolChoice{OneCall: value.Get("disable_parallel_tool_use").Bool()}
	switch value.Get("type").Str {
	case "none":
		choice.Mode = llm.ChoiceNone
	case "any":
		choice.Mode = llm.ChoiceRequired
	case "tool":
		choice.Mode, choice.Names = llm.ChoiceRequired, []string{value.Get("name").Str}
	}
	return choice
}
