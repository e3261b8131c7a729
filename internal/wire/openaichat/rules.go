package openaichat

import (
	"fmt"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/openai"
	"github.com/understudy/understudy/llm"
)

func (dialect) Rules() []wire.Rule { return rules }

var rule = wire.RuleMaker(llm.OpenAIChat, parse)

var rules = append([]wire.Rule{
	rule("required-fields", requiredFields,
		"A request needs a model and a list of messages, each with a known role, and its calls, results and tools need their ids and definitions.",
		"Send the field that the message names."),
}, openai.Scoped(
	rule("empty-tool-calls", emptyToolCalls,
		"An assistant message may not carry an empty tool_calls list.",
		"Leave tool_calls out when there are no calls."),
	rule("arguments-not-string", argumentsNotString,
		"The arguments of a past call travel as a string of JSON, not as a JSON value.",
		"Send the arguments back as the string that the model wrote."),
	rule("tool-call-id-too-long", callIDTooLong,
		"A call id has at most 64 characters.",
		"Send the model's own id back, or shorten ids that came from another provider."),
	rule("tool-name-pattern", toolNamePattern,
		"A function name holds only letters, digits, underscores and dashes, in tools and in past calls.",
		"Rename the tool, say by turning other characters into underscores."),
	rule("null-content", nullContent,
		"Every message needs content, except an assistant message that holds calls or audio.",
		`Send "" for empty content; in Go, check for an omitempty that drops it.`),
	rule("array-schema-without-items", arrayWithoutItems,
		"An array in a function's parameters must say what its items are.",
		`Add "items" to the array's schema; {} allows anything.`),
	rule("strict-additional-properties", strictOpenObject,
		"In a strict schema, every object sets additionalProperties to false.",
		`Add "additionalProperties": false to each object, or turn strict off.`),
	rule("strict-required-incomplete", strictOptionalProperty,
		"In a strict schema, every property is listed in required.",
		"List the property and let its type allow null, or turn strict off."),
	rule("max-tokens-on-reasoning-model", maxTokensOnReasoningModel,
		"The o-series and gpt-5 models do not take max_tokens.",
		"Send max_completion_tokens instead."),
	rule("tool-choice-without-tools", needsTools("tool_choice"),
		"A request without tools may not set tool_choice.",
		"Leave tool_choice out when there are no tools."),
	rule("parallel-tool-calls-without-tools", needsTools("parallel_tool_calls"),
		"A request without tools may not set parallel_tool_calls.",
		"Leave parallel_tool_calls out when there are no tools."),
	rule("stream-options-without-stream", streamOptionsWithoutStream,
		"A request that does not stream may not set stream_options.",
		"Set stream_options only on streaming calls."),
	rule("tool-result-not-adjacent", func(r *request) *wire.Breach { return r.paired().late },
		"The results of an assistant message's calls follow it directly.",
		"Append all tool messages first, and any other message after them."),
	rule("tool-call-without-result", func(r *request) *wire.Breach { return r.paired().unanswered },
		"Every call is answered by a tool message with its id.",
		"Append a tool message for each call, also for one that failed or was skipped."),
	rule("tool-result-without-call", func(r *request) *wire.Breach { return r.paired().orphan },
		"A tool message answers a call of the assistant message before it.",
		"Append the assistant message with its tool_calls before the results, and trim them only together."),
)...)

func requiredFields(r *request) *wire.Breach {
	scoped := openai.InScope(r.Request)
	switch member, ok := r.Body.Member("messages"); {
	case scoped && openai.Model(r.Request) == "":
		return openai.Refuse("model", "", "", "you must provide a model parameter")
	case !ok:
		return openai.Missing("messages")
	case member.Value != nil:
		return openai.WrongType("messages", "an array of objects", r.Body.Get("messages"))
	case !scoped:
		return nil
	case len(r.messages) == 0:
		return emptyArray("messages")
	}
	for i, t := range r.tools {
		if t.isFunction && !t.nested {
			return openai.Missing(fmt.Sprintf("tools[%d].function", i))
		}
	}
	if breach := inMessages(r, requiredInMessage); breach != nil {
		return breach
	}
	return inCalls(r, func(call *pastCall, at callPlace) *wire.Breach {
		if !call.hasID {
			return openai.Missing(at.field("id"))
		}
		return nil
	})
}

func requiredInMessage(m *message, at messagePlace) *wire.Breach {
	switch {
	case m.role == "":
		return openai.Missing(at.field("role"))
	case roles[m.role] == "":
		return openai.Refuse(at.field("role"), at.field("role"), "invalid_value",
			"Invalid value: '"+m.role+"'. Supported values are: 'system', 'assistant', 'user', 'function', 'tool', and 'developer'.")
	case m.role == "tool" && !m.answers.Exists():
		return openai.Missing(at.field("tool_call_id"))
	}
	return nil
}

func emptyArray(place string) *wire.Breach {
	return openai.Refuse(place, place, "empty_array",
		"Invalid '"+place+"': empty array. Expected an array with minimum length 1, but got an empty array instead.")
}

func maxTokensOnReasoningModel(r *request) *wire.Breach {
	model := openai.Deployment(r.Request) // where there is one, Azure ignores the body's model
	if model == "" {
		model = openai.Model(r.Request)
	}
	if !r.Body.Has("max_tokens") || !openai.IsReasoningModel(model) {
		return nil
	}
	return openai.Refuse("max_tokens", "max_tokens", "unsupported_parameter",
		"Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.")
}

func needsTools(field string) func(*request) *wire.Breach {
	return func(r *request) *wire.Breach {
		if len(r.tools) > 0 || !r.Body.Has(field) {
			return nil
		}
		return openai.Refuse(field, field, "", fmt.Sprintf("Invalid value for '%s': '%[1]s' is only allowed when 'tools' are specified.", field))
	}
}

func streamOptionsWithoutStream(r *request) *wire.Breach {
	if !r.Body.Has("stream_options") || streams(r.Request) {
		return nil
	}
	return openai.Refuse("stream_options", "stream_options", "", "The 'stream_options' parameter is only allowed when 'stream' is enabled.")
}
