package ollama

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/openai"
	"github.com/understudy/understudy/llm"
)

// A request is the reading that the decoder and the rules share.
type request struct {
	*wire.Request
	messages []*message
}

func parse(r *wire.Request) *request {
	return &request{r, jsondoc.MemoAll(r.Body.Items("messages"), readMessage)}
}

func (dialect) DecodeRequest(r *wire.Request) llm.Request {
	options := r.Body.Get("options")
	req := llm.Request{
		Model:          r.Body.Get("model").Str,
		MaxTokens:      max(int(options.Get("num_predict").Int()), 0), // negative means no limit
		Format:         readFormat(r.Body.Get("format")),
		ThinkingBudget: readThink(r.Body.Get("think")),
	}
	if temperature := options.Get("temperature"); temperature.Type == gjson.Number {
		req.Temperature = new(temperature.Num)
	}
	messages := wire.Parsed(r, parse).messages
	req.Messages = slices.Grow(req.Messages, len(messages))
	for _, m := range messages {
		req.Messages = append(req.Messages, m.Message)
	}
	for _, t := range jsondoc.MemoAll(r.Body.Items("tools"), readTool) {
		req.Tools = append(req.Tools, llm.Tool(t))
	}
	wire.LiftSystem(&req)
	return req
}

func readFormat(format gjson.Result) *llm.Format {
	switch {
	case format.IsObject():
		return &llm.Format{Schema: llm.JSON(format.Raw)}
	case format.Str == "json":
		return &llm.Format{}
	}
	return nil
}

// readThink reads true, or a level with the names that OpenAI uses.
func readThink(think gjson.Result) int {
	if think.Type == gjson.True {
		return openai.Budget("medium")
	}
	return openai.Budget(think.Str)
}

type message struct {
	llm.Message
	faults messageFaults
}

func readMessage(raw string) *message {
	root := gjson.Parse(raw)
	m := &message{faults: findFaults(root)}
	content := root.Get("content").String()
	switch m.Role = llm.Role(strings.ToLower(root.Get("role").Str)); m.Role {
	case llm.RoleAssistant:
		builder := wire.NewBuilder(nil)
		addAssistant(builder, root)
		m.Parts = builder.Response().Message.Parts
	case llm.RoleTool:
		result := wire.UnflaggedResult(root.Get("tool_call_id").Str, cmp.Or(root.Get("tool_name").Str, root.Get("name").Str), content)
		result.Media = readImages(root)
		m.Parts = []llm.Part{result}
	default:
		if m.Role != llm.RoleSystem {
			m.Role = llm.RoleUser
		}
		if content != "" {
			m.Parts = []llm.Part{llm.Text{Text: content}}
		}
		for _, image := range readImages(root) {
			m.Parts = append(m.Parts, image)
		}
	}
	m.Parts = slices.Clip(m.Parts) // an append must not reach the shared array
	return m
}

type tool llm.Tool

func readTool(raw string) tool {
	function := gjson.Get(raw, "function")
	t := tool{Name: function.Get("name").Str, Description: function.Get("description").Str}
	if schema := function.Get("parameters"); schema.IsObject() {
		t.Schema = standardSchema(schema)
	}
	return t
}

// standardSchema drops the "type":"" and "properties":null that Ollama's own
// client writes for fields left unset, and that no JSON Schema may hold.
func standardSchema(schema gjson.Result) llm.JSON {
	var kept []string
	dropped := false
	for key, value := range schema.ForEach {
		if value.Type == gjson.Null || key.Str == "type" && value.Raw == `""` {
			dropped = true
		} else {
			kept = append(kept, key.Raw+":"+value.Raw)
		}
	}
	if !dropped {
		return llm.JSON(schema.Raw)
	}
	return llm.JSON("{" + strings.Join(kept, ",") + "}")
}
