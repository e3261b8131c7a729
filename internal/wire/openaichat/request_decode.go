package openaichat

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/openai"
	"github.com/understudy/understudy/llm"
)

// A request is the reading that the decoder and the rules share.
type request struct {
	*wire.Request
	messages  []*message
	tools     []*tool
	functions []*tool // the older way to declare tools
	format    *format

	pairing *pairing // nil until a rule asks
}

func parse(r *wire.Request) *request {
	view := &request{
		Request:   r,
		messages:  jsondoc.MemoAll(r.Body.Items("messages"), readMessage),
		tools:     jsondoc.MemoAll(r.Body.Items("tools"), readTool),
		functions: jsondoc.MemoAll(r.Body.Items("functions"), readTool),
		format:    &format{},
	}
	if member, _ := r.Body.Member("response_format"); member.Value != nil {
		view.format = jsondoc.Memo(member.Value, readFormat)
	}
	return view
}

func (dialect) DecodeRequest(r *wire.Request) llm.Request {
	view := wire.Parsed(r, parse)
	reasoning := r.Body.Get("reasoning")
	req := llm.Request{
		Model:      openai.Model(r),
		ToolChoice: readToolChoice(r.Body),
		MaxTokens:  int(cmp.Or(r.Body.Get("max_completion_tokens").Int(), r.Body.Get("max_tokens").Int())),
		ThinkingBudget: cmp.Or(int(reasoning.Get("max_tokens").Int()),
			openai.Budget(cmp.Or(r.Body.Get("reasoning_effort").Str, reasoning.Get("effort").Str))),
	}
	if temperature := r.Body.Get("temperature"); temperature.Type == gjson.Number {
		req.Temperature = new(temperature.Num)
	}
	if view.format.wantsJSON {
		req.Format = new(view.format.Format)
	}
	req.Messages = slices.Grow(req.Messages, len(view.messages))
	for _, m := range view.messages {
		req.Messages = append(req.Messages, m.Message)
	}
	req.Tools = slices.Grow(req.Tools, len(view.tools))
	for _, t := range slices.Concat(view.tools, view.functions) {
		req.Tools = append(req.Tools, t.Tool)
	}
	wire.LiftSystem(&req)
	return req
}

var roles = map[string]llm.Role{
	"system":    llm.RoleSystem,
	"developer": llm.RoleSystem,
	"user":      llm.RoleUser,
	"assistant": llm.RoleAssistant,
	"tool":      llm.RoleTool,
	"function":  llm.RoleTool,
}

// A message is an item of messages, with the facts that rules need.
type message struct {
	llm.Message
	role         string
	answers      gjson.Result // tool_call_id
	calls        []pastCall
	emptyCalls   bool
	lacksContent bool // and has nothing that may stand in for it
}

type pastCall struct {
	id, name  string
	hasID     bool
	custom    bool
	arguments gjson.Result
}

func readMessage(raw string) *message {
	root := membersOf(gjson.Parse(raw))
	content := root.get("content")
	m := &message{role: root.get("role").Str, lacksContent: !jsonx.Present(content)}
	switch m.Role = cmp.Or(roles[m.role], llm.RoleUser); m.role {
	case "assistant":
		m.readAssistant(root)
	case "tool":
		m.answers = root.get("tool_call_id")
		m.Parts = []llm.Part{readResult(m.answers.Str, "", content)}
	case "function":
		m.lacksContent = false // its content is documented as nullable
		m.Parts = []llm.Part{readResult("", root.get("name").Str, content)}
	default:
		m.Parts = readContent(content)
	}
	m.Parts = slices.Clip(m.Parts) // an append must not reach the shared array
	return m
}

func (m *message) readAssistant(root members) {
	reader := assembler{into: wire.NewBuilder(nil)}
	reader.add(root)
	m.Parts = reader.into.Response().Message.Parts
	calls := root.get("tool_calls")
	for _, call := range list(calls) {
		id := call.Get("id")
		m.calls = append(m.calls, pastCall{
			id: id.Str, hasID: id.Exists(), name: call.Get("function.name").Str,
			custom: call.Get("type").Str == "custom", arguments: call.Get("function.arguments"),
		})
	}
	m.emptyCalls = calls.IsArray() && len(m.calls) == 0
	m.lacksContent = m.lacksContent && !slices.ContainsFunc([]string{"tool_calls", "function_call", "audio", "refusal"},
		func(key string) bool { return jsonx.Present(root.get(key)) })
}

func readResult(callID, name string, content gjson.Result) llm.ToolResult {
	body := llm.Message{Parts: readContent(content)}
	result := wire.UnflaggedResult(callID, name, body.Text())
	result.Media = llm.PartsOf[llm.Media](body)
	return result
}

type tool struct {
	llm.Tool
	isFunction bool
	nested     bool // its definition stands under "function"
	faults     openai.SchemaFaults
}

func readTool(raw string) *tool {
	definition := gjson.Parse(raw)
	kind := definition.Get("type").Str
	t := &tool{isFunction: kind == "function" || kind == ""}
	t.Server = !t.isFunction && kind != "custom"
	for _, key := range []string{"function", "custom"} {
		if inner := definition.Get(key); inner.IsObject() {
			definition, t.nested = inner, true
			break
		}
	}
	t.Name, t.Description = definition.Get("name").Str, definition.Get("description").Str
	if t.Server {
		t.Name = cmp.Or(t.Name, kind)
	}
	if kind == "custom" {
		t.Schema = wire.CustomSchema
	}
	if schema := definition.Get("parameters"); schema.IsObject() && t.isFunction {
		t.Schema = llm.JSON(schema.Raw)
		t.faults = openai.CheckSchema(schema, definition.Get("strict").Type == gjson.True)
	}
	return t
}

type format struct {
	llm.Format
	wantsJSON bool
	faults    openai.SchemaFaults
}

func readFormat(raw string) *format {
	root := gjson.Parse(raw)
	kind, definition := root.Get("type").Str, root.Get("json_schema")
	f := &format{wantsJSON: kind == "json_object" || kind == "json_schema"}
	f.Name = definition.Get("name").Str
	if schema := definition.Get("schema"); schema.IsObject() && kind == "json_schema" {
		f.Schema = llm.JSON(schema.Raw)
		f.faults = openai.CheckSchema(schema, definition.Get("strict").Type == gjson.True)
	}
	return f
}

func readToolChoice(body *jsondoc.Doc) llm.ToolChoice {
	choice := llm.ToolChoice{OneCall: body.Get("parallel_tool_calls").Type == gjson.False || declaresFunctions(body)}
	value := body.Get("tool_choice", "function_call")
	mode := value.Str
	if name := chosenName(value); name != "" {
		mode, choice.Names = "required", []string{name}
	} else if allowed := value.Get("allowed_tools"); allowed.IsObject() {
		mode = allowed.Get("mode").Str
		for _, item := range list(allowed.Get("tools")) {
			choice.Names = append(choice.Names, chosenName(item))
		}
	}
	switch mode {
	case "none":
		choice.Mode = llm.ChoiceNone
	case "required", "any": // the second is Mistral's word
		choice.Mode = llm.ChoiceRequired
	}
	return choice
}

// declaresFunctions reports whether the request has the older form, whose reply has room for one call.
func declaresFunctions(body *jsondoc.Doc) bool { return body.Has("functions") && !body.Has("tools") }

func chosenName(choice gjson.Result) string {
	return cmp.Or(choice.Get("function.name").Str, choice.Get("custom.name").Str, choice.Get("name").Str)
}
