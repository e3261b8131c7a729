package gemini

import (
	"fmt"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

// Gemini merges neighbouring contents of one side into a turn, so these rules
// judge turns.

func contentPlace(i int) string { return fmt.Sprintf("contents[%d]", i) }

func refuseField(place, problem string) *wire.Breach {
	return wire.Refuse(place, "* GenerateContentRequest."+place+": "+problem+"\n")
}

func requiredFields(r *request) *wire.Breach {
	if len(r.contents) == 0 && !r.cached {
		return refuseField("contents", "contents is not specified")
	}
	for i, c := range r.contents {
		if !c.isObject {
			return wire.Refuse(contentPlace(i), fmt.Sprintf("Invalid value at '%s' (Content)", contentPlace(i)))
		}
	}
	return nil
}

func emptyParts(r *request) *wire.Breach {
	for i, c := range r.contents {
		if len(c.message.Parts) == 0 {
			return refuseField(contentPlace(i)+".parts", "contents.parts must not be empty.")
		}
	}
	return nil
}

func namelessResponse(r *request) *wire.Breach {
	for i, c := range r.contents {
		if c.namelessResult >= 0 {
			return refuseField(fmt.Sprintf("%s.parts[%d].function_response.name", contentPlace(i), c.namelessResult), "Name cannot be empty.")
		}
	}
	return nil
}

func callWithoutUserTurn(r *request) *wire.Breach {
	for i, c := range r.contents {
		if r.cached || !c.fromModel() {
			break
		}
		if c.calls > 0 {
			return wire.Refuse(contentPlace(i), "Please ensure that function call turn comes immediately after a user turn or after a function response turn.")
		}
	}
	return nil
}

func responseWithoutCall(r *request) *wire.Breach {
	called := r.cached // the cache may end in a call
	for i, c := range r.contents {
		if c.fromModel() && (i == 0 || !r.contents[i-1].fromModel()) {
			called = r.cached && i == 0
		}
		called = called || c.calls > 0
		if c.results > 0 && !called {
			return wire.Refuse(contentPlace(i), "Please ensure that function response turn comes immediately after a function call turn.")
		}
	}
	return nil
}

func responseCountMismatch(r *request) *wire.Breach {
	if !r.vertex {
		return nil
	}
	calls := 0
	for i, c := range r.contents {
		switch {
		case c.fromModel():
			calls += c.calls - c.results
		case calls > 0 && c.results != calls:
			return wire.Refuse(contentPlace(i), "Please ensure that the number of function response parts is equal to the number of function call parts of the function call turn.")
		default:
			calls = 0
		}
	}
	return nil
}

func missingSignature(r *request) *wire.Breach {
	if versionOf(r.model) < 3 {
		return nil
	}
	start := len(r.contents)
	for start > 0 && r.contents[start-1].message.Role != llm.RoleUser {
		start--
	}
	stepIsSigned := false
	for i := start; i < len(r.contents); i++ {
		switch c := r.contents[i]; {
		case !c.fromModel():
			stepIsSigned = false
		case c.calls > 0 && !stepIsSigned:
			call := c.message.Parts[c.firstCall].(llm.ToolCall)
			if stepIsSigned = call.Native.Data != ""; !stepIsSigned {
				return wire.Refuse(fmt.Sprintf("%s.parts[%d]", contentPlace(i), c.firstCall), fmt.Sprintf(
					"Function call is missing a thought_signature in functionCall parts. This is required for tools to work correctly, "+
						"and missing thought_signature may lead to degraded model performance. Additional data, function call `default_api:%s` , position %d. "+
						"Please refer to https://ai.google.dev/gemini-api/docs/thought-signatures for more details.", call.Name, i+1))
			}
		}
	}
	return nil
}
