package openairesponses

import (
	"cmp"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/openai"
	"github.com/understudy/understudy/llm"
)

// A tool is one entry of a list of tools. It is immutable.
type tool struct {
	llm.Tool
	kind      string
	namespace string
	members   []*tool // of a namespace
	nameless  bool    // a function with no name at its top level
	faults    openai.SchemaFaults
}

func readTool(raw string) *tool { return readToolIn(gjson.Parse(raw), "") }

func readTools(list gjson.Result, namespace string) []*tool {
	var tools []*tool
	for _, entry := range list.Array() {
		tools = append(tools, readToolIn(entry, namespace))
	}
	return tools
}

func readToolIn(value gjson.Result, namespace string) *tool {
	t := &tool{kind: value.Get("type").Str, namespace: namespace}
	t.nameless = t.kind == "function" && !value.Get("name").Exists()
	if nested := value.Get("function"); t.nameless && nested.IsObject() {
		value = nested // some vendors take Chat's shape
	}
	t.Name, t.Description = value.Get("name").Str, value.Get("description").Str
	switch {
	case t.kind == "function":
		if schema := value.Get("parameters"); schema.IsObject() {
			t.Schema, t.faults = llm.JSON(schema.Raw), openai.CheckSchema(schema, value.Get("strict").Type == gjson.True)
		}
	case t.kind == "custom":
		t.Schema = wire.CustomSchema
	case t.kind == "namespace" && namespace == "" && t.Name != "":
		t.members = readTools(value.Get("tools"), t.Name)
	default:
		t.Name, t.Server = cmp.Or(t.Name, t.kind), true
	}
	return t
}

// flatten appends the tools to all, each namespace replaced by its members.
func flatten(all, tools []*tool) []*tool {
	for _, t := range tools {
		if t.kind == "namespace" {
			all = append(all, t.members...)
		} else {
			all = append(all, t)
		}
	}
	return all
}

func readChoice(value gjson.Result) llm.ToolChoice {
	var choice llm.ToolChoice
	mode := value.Str
	switch kind := value.Get("type").Str; kind {
	case "":
	case "allowed_tools":
		mode = value.Get("mode").Str
		for _, allowed := range value.Get("tools").Array() {
			choice.Names = append(choice.Names, cmp.Or(allowed.Get("name").Str, allowed.Get("type").Str))
		}
	case "function", "custom":
		mode, choice.Names = "required", []string{cmp.Or(value.Get("name").Str, value.Get("function.name").Str)}
	default: // the provider runs the forced tool itself, and the model is then free
	}
	if mode == "none" || mode == "required" {
		choice.Mode = llm.ChoiceMode(mode)
	}
	return choice
}

// A textSetting is the request's "text" field.
type textSetting struct {
	format *llm.Format
	faults openai.SchemaFaults
}

func readTextSetting(raw string) textSetting {
	format := gjson.Get(raw, "format")
	switch format.Get("type").Str {
	case "json_object":
		return textSetting{format: &llm.Format{}}
	case "json_schema":
		schema := format.Get("schema")
		setting := textSetting{format: &llm.Format{Name: format.Get("name").Str, Schema: llm.JSON(schema.Raw)}}
		if format.Get("strict").Type == gjson.True {
			setting.faults = openai.CheckSchema(schema, true)
		}
		return setting
	}
	return textSetting{}
}
