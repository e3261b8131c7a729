package behaviour

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/llm"
)

// A messageShape says where the events of a response hold the model's message,
// and which of its fields need no further look. Any other field counts.
type messageShape struct {
	holders []string // the first that an event has
	within  []string // fields that are read, but may hold others that are not
	read    []string // fields that are read whole, or say nothing
}

var messageShapes = map[llm.Dialect]messageShape{
	llm.OpenAIChat: {
		[]string{"choices.#(index==0).delta", "choices.#(index==0).message", "choices.#(index!=~*).delta", "choices.#(index!=~*).message"},
		[]string{"content", "tool_calls", "function", "reasoning_details"},
		[]string{
			"refusal", "reasoning", "reasoning_content", "function_call", "custom", "audio", "extra_content", "executed_tools", "name", "arguments",
			"closed", "channel", "token_id", "provider_metadata", // the last holds a gateway's costs and timings
		},
	},
	llm.OpenAIResponses: {
		[]string{"output", `[@this].#(type=="response.output_item.done").item`},
		[]string{"content", "summary"},
		[]string{"refusal", "name", "arguments", "input", "status", "logprobs"},
	},
	llm.Anthropic: {
		[]string{"content", "content_block", `[@this].#(type=="content_block_delta").delta`},
		nil,
		[]string{"thinking", "name", "input", "partial_json", "citation", "text", "caller"},
	},
	llm.Gemini: {
		[]string{"candidates.#(index==0).content", "candidates.#(index!=~*).content"},
		[]string{"parts", "functionCall", "inlineData", "fileData"},
		[]string{"thought", "name", "args", "partialArgs", "willContinue", "mimeType", "data", "fileUri"},
	},
	llm.BedrockConverse: {
		[]string{"output.message", "start", "delta"},
		[]string{"content", "toolUse", "reasoningContent", "reasoningText"},
		[]string{"name", "input", "text", "citation", "image", "document", "video"},
	},
	llm.Ollama: {
		[]string{"message"},
		[]string{"tool_calls", "function"},
		[]string{"content", "thinking", "name", "arguments"},
	},
}

// unreadFields returns the fields of the model's message that no other fact
// covers, such as a vendor's own field for reasoning or images.
func unreadFields(dialect llm.Dialect, events []gjson.Result, known []Fact) []Fact {
	search := fieldSearch{shape: messageShapes[dialect], found: map[string][]string{}}
	for _, event := range events {
		for _, path := range search.shape.holders {
			if holder := event.Get(path); holder.Exists() {
				search.visit(holder, false)
				break
			}
		}
	}
	var facts []Fact
	for _, name := range slices.Sorted(maps.Keys(search.found)) {
		quoted := jsonx.Quote(name) + ":"
		if slices.ContainsFunc(known, func(f Fact) bool { return f.Label() == string(KindDetails) && strings.Contains(f.Text, quoted) }) {
			continue
		}
		pieces := search.found[name]
		if !slices.ContainsFunc(pieces, func(piece string) bool { return piece != pieces[0] }) {
			pieces = pieces[:1] // a label on every chunk
		}
		facts = append(facts, newFact(KindDetails, name, strings.Join(pieces, "")))
	}
	return facts
}

type fieldSearch struct {
	shape messageShape
	found map[string][]string // each field's values, in the pieces that they came in
}

// visit searches a message or, if nested, a value inside one.
func (s fieldSearch) visit(v gjson.Result, nested bool) {
	if v.IsArray() {
		for _, item := range v.Array() {
			s.visit(item, true)
		}
	}
	if !v.IsObject() {
		return
	}
	for key, field := range v.ForEach {
		switch name := key.Str; {
		case slices.Contains(s.shape.within, name):
			s.visit(field, true)
		case name == "role", name == "type", slices.Contains(s.shape.read, name), slices.Contains(incidentalInMessage, name):
		case name == "data" && slices.Contains(sealedBlocks, any(v.Get("type").Str)):
		case nested && slices.Contains(readInParts, name):
		default:
			s.add(name, field)
		}
	}
}

// readInParts are read in a part of a message, and mean nothing known on the message itself.
var readInParts = []string{"text", "thinking", "summary", "format", "image_url"}

// add takes a list item by item, since a stream may send it so.
func (s fieldSearch) add(name string, field gjson.Result) {
	for _, item := range field.Array() {
		switch value := essence(decode(item.Raw)).(type) {
		case nil:
		case string:
			s.found[name] = append(s.found[name], value)
		default:
			s.found[name] = append(s.found[name], encode(value))
		}
	}
}
