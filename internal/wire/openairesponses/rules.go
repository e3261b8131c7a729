package openairesponses

import (
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/openai"
	"github.com/understudy/understudy/llm"
)

var rules = []struct {
	name, says, fix string
	check           func(*request) *wire.Breach
}{
	{"required-fields", "A request needs a model, and an input that is a string or a list.",
		"Set model and input.", requiredFields},
	{"chat-style-tool", "A function tool has its name at the top level, not inside a function object as in Chat Completions.",
		"Move name, description and parameters up beside type.", chatStyleTool},
	{"tool-name-pattern", "A function's name is made of letters, digits, underscores and dashes.",
		"Rename the tool, in the history too.", toolNamePattern},
	{"assistant-input-text", "The parts of an assistant message are output_text or refusal.",
		"Send the model's earlier text as output_text, or as a plain string.", assistantInputText},
	{"call-id-too-long", "A call_id has at most 64 characters.",
		"Send back the provider's own call_id, or shorten it in both the call and its output.", callIDTooLong},
	{"item-id-prefix", "The id of a function_call item begins with fc.",
		"Put the call's id in call_id, and send the item's own id or none.", itemIDPrefix},
	{"array-schema-without-items", "Every array in a function's parameters has items.",
		"Give the array an items schema; {} allows anything.",
		schemaRule(func(f openai.SchemaFaults) *openai.SchemaFault { return f.ArrayWithoutItems })},
	{"strict-additional-properties", "With strict true, every object sets additionalProperties to false.",
		"Add additionalProperties: false to the object, or set strict to false.",
		schemaRule(func(f openai.SchemaFaults) *openai.SchemaFault { return f.OpenObject })},
	{"strict-required-incomplete", "With strict true, required lists every property of every object.",
		"List the property and let it be null, or set strict to false.",
		schemaRule(func(f openai.SchemaFaults) *openai.SchemaFault { return f.OptionalProperty })},
	{"unknown-previous-response", "previous_response_id names a response that was stored.",
		"Send the id of an earlier response that was not made with store false, or send the history itself.", unknownPreviousResponse},
	{"unstored-item-reference", "An item that is given by its id alone must have been stored.",
		"With store false, send whole items back, and reasoning with its encrypted_content.", unstoredItemReference},
	{"reasoning-without-following-item", "A reasoning item with an id is followed by the item it came with, that item's id included.",
		"Send the response's output items back together and with their ids, or leave out the reasoning.", reasoningWithoutFollowingItem},
	{"output-without-call", "A function_call_output answers a call in the input or in the stored conversation.",
		"Send the function_call item before its output, or set previous_response_id.", outputWithoutCall},
	{"call-without-output", "Every function_call has a function_call_output later in the input.",
		"Send an output for every call, even for one that failed or was not run.", callWithoutOutput},
}

func (d dialect) Rules() []wire.Rule {
	list := make([]wire.Rule, len(rules))
	for i, rule := range rules {
		list[i] = wire.Rule{ID: string(llm.OpenAIResponses) + "/" + rule.name, Says: rule.says, Fix: rule.fix, Check: wire.On(d.parse, rule.check)}
	}
	return openai.Scoped(list...)
}

func requiredFields(v *request) *wire.Breach {
	input, _ := v.Body.Member("input")
	switch template := v.Body.Has("prompt"); {
	case v.model == "" && !template:
		return openai.Missing("model")
	case !v.Body.Has("input"):
		if !template && v.previousID == "" && v.conversation == "" {
			return openai.Missing("input")
		}
	case input.Value != nil && input.Value.Raw[0] != '"':
		return openai.WrongType("input", "one of a string or array of input items", gjson.Parse(input.Value.Raw))
	}
	return nil
}

func toolPlace(index int, field string) string { return fmt.Sprintf("tools[%d].%s", index, field) }

func chatStyleTool(v *request) *wire.Breach {
	for i, t := range v.declared {
		if t.nameless {
			return openai.Missing(toolPlace(i, "name"))
		}
	}
	return nil
}

func toolNamePattern(v *request) *wire.Breach {
	azure := openai.IsAzure(v.Request)
	for i, t := range v.declared {
		if t.kind == "function" && !t.nameless && !openai.ValidName(t.Name, azure) {
			return openai.BadName(toolPlace(i, "name"), t.Name)
		}
	}
	for i, it := range v.sent {
		if it.kind == kindFunctionCall && !openai.ValidName(it.name, azure) {
			return openai.BadName(inputPlace(i)+".name", it.name)
		}
	}
	return nil
}

func schemaRule(pick func(openai.SchemaFaults) *openai.SchemaFault) func(*request) *wire.Breach {
	return func(v *request) *wire.Breach {
		for i, t := range v.declared {
			if fault := pick(t.faults); fault != nil {
				return fault.InFunction(toolPlace(i, "parameters"), t.Name)
			}
			for j, member := range t.members {
				if fault := pick(member.faults); fault != nil {
					return fault.InFunction(toolPlace(i, toolPlace(j, "parameters")), member.Name)
				}
			}
		}
		if fault := pick(v.text.faults); fault != nil {
			return fault.InFormat("text.format.schema", v.text.format.Name)
		}
		return nil
	}
}
