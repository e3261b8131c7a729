package openaichat

import (
	"fmt"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/openai"
)

// inFunctions refuses the first declared function that is broken. prefix is
// the place of its fields.
func inFunctions(r *request, broken func(*tool) bool, refuse func(t *tool, prefix string) *wire.Breach) *wire.Breach {
	for i, t := range r.tools {
		if t.isFunction && broken(t) {
			return refuse(t, fmt.Sprintf("tools[%d].function.", i))
		}
	}
	for i, t := range r.functions {
		if broken(t) {
			return refuse(t, fmt.Sprintf("functions[%d].", i))
		}
	}
	return nil
}

func toolNamePattern(r *request) *wire.Breach {
	azure := openai.IsAzure(r.Request)
	declared := inFunctions(r,
		func(t *tool) bool { return !openai.ValidName(t.Name, azure) },
		func(t *tool, prefix string) *wire.Breach { return openai.BadName(prefix+"name", t.Name) })
	if declared != nil {
		return declared
	}
	return inCalls(r, func(call *pastCall, at callPlace) *wire.Breach {
		if call.custom || openai.ValidName(call.name, azure) {
			return nil
		}
		return openai.BadName(at.field("function.name"), call.name)
	})
}

type faultKind func(openai.SchemaFaults) *openai.SchemaFault

func inParameters(r *request, fault faultKind) *wire.Breach {
	return inFunctions(r,
		func(t *tool) bool { return fault(t.faults) != nil },
		func(t *tool, prefix string) *wire.Breach {
			return fault(t.faults).InFunction(prefix+"parameters", t.Name)
		})
}

func inStrictSchemas(r *request, fault faultKind) *wire.Breach {
	if breach := inParameters(r, fault); breach != nil {
		return breach
	}
	return fault(r.format.faults).InFormat("response_format", r.format.Name)
}

func arrayWithoutItems(r *request) *wire.Breach {
	return inParameters(r, func(f openai.SchemaFaults) *openai.SchemaFault { return f.ArrayWithoutItems })
}

func strictOpenObject(r *request) *wire.Breach {
	return inStrictSchemas(r, func(f openai.SchemaFaults) *openai.SchemaFault { return f.OpenObject })
}

func strictOptionalProperty(r *request) *wire.Breach {
	return inStrictSchemas(r, func(f openai.SchemaFaults) *openai.SchemaFault { return f.OptionalProperty })
}
