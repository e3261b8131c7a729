package bedrock

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/amazon"
	"github.com/understudy/understudy/llm"
)

// A request is the reading that the decoder and the rules share.
type request struct {
	body     *jsondoc.Doc
	model    string
	messages []*message
}

type message struct {
	value   llm.Message
	role    llm.Role // as it was written
	calls   []string // the ids of the calls that the agent must run
	results []string // the ids of the calls that it answers
	// unflagged replaces the parts for a model that takes no status; nil without results.
	unflagged []llm.Part
	// serverCalls counts the calls that the provider ran itself.
	serverCalls int
	flaws       map[flaw]string // the path of each flaw's first instance, below content
}

type toolConfig struct {
	tools  []llm.Tool
	choice llm.ToolChoice
}

type systemText string

func parse(r *wire.Request) *request {
	model, _ := amazon.Operation(r)
	return &request{r.Body, cmp.Or(model, r.Body.Get("modelId").Str), jsondoc.MemoAll(r.Body.Items("messages"), decodeMessage)}
}

// storedPrompt reports whether the model is a prompt that brings its own messages and tools.
func (r *request) storedPrompt() bool { return strings.Contains(r.model, ":prompt/") }

func decodeMessage(raw string) *message {
	m := &message{role: llm.Role(gjson.Get(raw, "role").Str)}
	content := gjson.Get(raw, "content")
	if !content.IsArray() {
		m.note(notBlocks, "")
	}
	for i, item := range content.Array() {
		part := decodePart(item, m.role == llm.RoleAssistant)
		m.inspect(i, item, part)
		switch p := part.(type) {
		case llm.ToolCall:
			p.Arguments = wire.Arguments(string(p.Arguments))
			part, m.calls = p, append(m.calls, p.ID)
		case llm.ToolResult:
			m.results = append(m.results, p.CallID)
		case llm.Opaque:
			if p.Kind == "cachePoint" { // a mark on what precedes it, not content
				continue
			}
			if p.Kind == "toolUse" {
				m.serverCalls++
			}
		}
		m.value.Parts = append(m.value.Parts, part)
	}
	m.value.Role, m.value.Parts = m.role, slices.Clip(m.value.Parts)
	if m.role != llm.RoleAssistant && m.role != llm.RoleSystem {
		m.value.Role = wire.InputRole(m.value.Parts)
	}
	if len(m.results) > 0 {
		m.unflagged = judgedByContent(m.value.Parts)
	}
	return m
}

func judgedByContent(parts []llm.Part) []llm.Part {
	judged := slices.Clip(slices.Clone(parts))
	for i, part := range parts {
		if result, ok := part.(llm.ToolResult); ok && !result.IsError {
			result.IsError = wire.ReportsError(result.Content)
			result.Unflagged = !result.IsError
			judged[i] = result
		}
	}
	return judged
}

func decodeSystem(raw string) systemText {
	text, _ := decodePart(gjson.Parse(raw), false).(llm.Text)
	return systemText(text.Text)
}

func decodeToolConfig(raw string) toolConfig {
	var config toolConfig
	for _, item := range gjson.Get(raw, "tools").Array() {
		if kind, spec := variant(item); kind == "toolSpec" || kind == "systemTool" {
			config.tools = append(config.tools, llm.Tool{
				Name: spec.Get("name").Str, Description: spec.Get("description").Str,
				Schema: llm.JSON(spec.Get("inputSchema.json").Raw), Server: kind == "systemTool",
			})
		}
	}
	switch kind, choice := variant(gjson.Get(raw, "toolChoice")); kind {
	case "any":
		config.choice.Mode = llm.ChoiceRequired
	case "tool":
		config.choice = llm.ToolChoice{Mode: llm.ChoiceRequired, Names: []string{choice.Get("name").Str}}
	}
	return config
}

func (dialect) DecodeRequest(r *wire.Request) llm.Request {
	read, inference := wire.Parsed(r, parse), r.Body.Get("inferenceConfig")
	req := llm.Request{Model: read.model, Messages: make([]llm.Message, len(read.messages)), MaxTokens: int(inference.Get("maxTokens").Int())}
	req.UnlistedTools = read.storedPrompt()
	flagged := takesStatus(read.model)
	for i, m := range read.messages {
		req.Messages[i] = m.value
		if !flagged && m.unflagged != nil {
			req.Messages[i].Parts = m.unflagged
		}
	}
	var system []string
	for _, text := range jsondoc.MemoAll(r.Body.Items("system"), decodeSystem) {
		if text != "" {
			system = append(system, string(text))
		}
	}
	req.System = strings.Join(system, "\n\n")
	if member, _ := r.Body.Member("toolConfig"); member.Value != nil {
		config := jsondoc.Memo(member.Value, decodeToolConfig)
		req.Tools, req.ToolChoice = slices.Clone(config.tools), config.choice
	}
	if temperature := inference.Get("temperature"); temperature.Type == gjson.Number {
		req.Temperature = new(temperature.Num)
	}
	req.ThinkingBudget = decodeBudget(r.Body.Get("additionalModelRequestFields"))
	if format := r.Body.Get("outputConfig").Get("textFormat.structure.jsonSchema"); format.IsObject() {
		req.Format = &llm.Format{Name: format.Get("name").Str, Schema: llm.JSON(format.Get("schema").String())}
	}
	wire.LiftSystem(&req)
	return req
}
