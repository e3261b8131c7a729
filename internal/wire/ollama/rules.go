package ollama

import (
	"encoding/base64"
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
)

func (dialect) Rules() []wire.Rule { return rules }

// Ollama does not check how a conversation hangs together. It refuses only
// what it cannot unmarshal or hand to the model.
var rules = []wire.Rule{{
	ID:    "ollama/required-fields",
	Says:  "A request needs a model, and its messages are a list.",
	Fix:   "Send the field that the message names.",
	Check: requiredFields,
}, {
	ID:    "ollama/content-not-string",
	Says:  "A message's content is a string, never a list of parts or an object.",
	Fix:   "Send the text as one string, and images under images.",
	Check: inMessages(func(f *messageFaults) *wire.Breach { return f.content }),
}, {
	ID:    "ollama/arguments-not-object",
	Says:  "The arguments of a past call travel as a JSON object, not as a string.",
	Fix:   "Parse the arguments before sending them back.",
	Check: inMessages(func(f *messageFaults) *wire.Breach { return f.arguments }),
}, {
	ID:    "ollama/image-not-base64",
	Says:  "An image is plain base64, not a data URL, an address or a file name.",
	Fix:   "Send the image's bytes in base64, with no prefix.",
	Check: inMessages(func(f *messageFaults) *wire.Breach { return f.image }),
}, {
	ID:    "ollama/invalid-format",
	Says:  `format is "json" or a JSON Schema object.`,
	Fix:   "Send the schema as an object, not as a string.",
	Check: invalidFormat,
}}

func requiredFields(r *wire.Request) *wire.Breach {
	if member, _ := r.Body.Member("messages"); member.Value != nil && r.Body.Has("messages") {
		return wrongType("messages", r.Body.Get("messages"), "messages", "[]api.Message")
	}
	if r.Body.Get("model").Str == "" {
		return wire.Refuse("model", "model is required")
	}
	return nil
}

func invalidFormat(r *wire.Request) *wire.Breach {
	format := r.Body.Get("format")
	if !jsonx.Present(format) || format.Raw == `""` || readFormat(format) != nil {
		return nil
	}
	return wire.Refuse("format", fmt.Sprintf(`invalid format: %q; expected "json" or a valid JSON Schema object`, format.Raw))
}

// messageFaults holds the first fault of each kind, with its place inside the message.
type messageFaults struct{ content, arguments, image *wire.Breach }

func findFaults(message gjson.Result) messageFaults {
	var faults messageFaults
	if content := message.Get("content"); jsonx.Present(content) && content.Type != gjson.String {
		faults.content = wrongType("content", content, "messages.content", "string")
	}
	for i, call := range message.Get("tool_calls").Array() {
		if arguments := call.Get("function.arguments"); jsonx.Present(arguments) && !arguments.IsObject() {
			faults.arguments = wrongType(fmt.Sprintf("tool_calls[%d].function.arguments", i), arguments,
				"messages.tool_calls.function.arguments", "api.ToolCallFunctionArguments")
			break
		}
	}
	for i, image := range message.Get("images").Array() {
		if _, err := base64.StdEncoding.DecodeString(image.Str); err != nil {
			faults.image = wire.Refuse(fmt.Sprintf("images[%d]", i), err.Error())
			break
		}
	}
	return faults
}

func inMessages(kind func(*messageFaults) *wire.Breach) func(*wire.Request) *wire.Breach {
	return wire.On(parse, func(r *request) *wire.Breach {
		for i, m := range r.messages {
			if fault := kind(&m.faults); fault != nil {
				return &wire.Breach{Place: fmt.Sprintf("messages[%d].%s", i, fault.Place), Error: fault.Error}
			}
		}
		return nil
	})
}

// wrongType has the wording of encoding/json, which Ollama passes on.
func wrongType(place string, got gjson.Result, field, goType string) *wire.Breach {
	name := "string"
	switch {
	case got.IsObject():
		name = "object"
	case got.IsArray():
		name = "array"
	case got.IsBool():
		name = "bool"
	case got.Type == gjson.Number:
		name = "number"
	}
	return wire.Refuse(place, "json: cannot unmarshal "+name+" into Go struct field ChatRequest."+field+" of type "+goType)
}
