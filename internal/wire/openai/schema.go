package openai

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/wire"
)

// SchemaFaults holds the first fault of each kind in one schema, or nil where
// there is none. It is immutable, so it can be memoised with its tool.
type SchemaFaults struct {
	ArrayWithoutItems *SchemaFault
	OpenObject        *SchemaFault // strict, and additionalProperties is not false
	OptionalProperty  *SchemaFault // strict, and required leaves out a property
}

// A SchemaFault is a place in a schema that OpenAI refuses.
type SchemaFault struct {
	path    []string
	problem string
}

// CheckSchema looks for faults in a function's parameters or a response format.
func CheckSchema(schema gjson.Result, strict bool) SchemaFaults {
	var faults SchemaFaults
	for path, inner := range wire.Subschemas(schema) {
		note := func(first **SchemaFault, problem string) {
			if *first == nil {
				*first = &SchemaFault{slices.Clone(path), problem}
			}
		}
		types := inner.Get("type")
		if allows(types, "array") && !inner.Get("items").Exists() {
			note(&faults.ArrayWithoutItems, "array schema missing items.")
		}
		if !strict || !allows(types, "object") {
			continue
		}
		if inner.Get("additionalProperties").Type != gjson.False {
			note(&faults.OpenObject, "'additionalProperties' is required to be supplied and to be false.")
		}
		if name, ok := optionalProperty(inner); ok {
			note(&faults.OptionalProperty,
				"'required' is required to be supplied and to be an array including every key in properties. Missing '"+name+"'.")
		}
	}
	return faults
}

func allows(types gjson.Result, name string) bool {
	return slices.ContainsFunc(types.Array(), func(t gjson.Result) bool { return t.Str == name })
}

func optionalProperty(object gjson.Result) (name string, found bool) {
	properties := object.Get("properties")
	if !properties.IsObject() {
		return "", false
	}
	required := map[string]bool{}
	for _, key := range object.Get("required").Array() {
		required[key.Str] = true
	}
	properties.ForEach(func(key, _ gjson.Result) bool {
		name, found = key.Str, !required[key.Str]
		return !found
	})
	return name, found
}

// InFunction returns the breach for a fault in the parameters of the named
// function, which stand at param. It returns nil for a nil fault.
func (f *SchemaFault) InFunction(param, name string) *wire.Breach {
	return f.breach(param, "invalid_function_parameters", "function '"+name+"'")
}

// InFormat is [SchemaFault.InFunction] for a response format.
func (f *SchemaFault) InFormat(param, name string) *wire.Breach {
	return f.breach(param, "invalid_json_schema", "response_format '"+name+"'")
}

func (f *SchemaFault) breach(param, code, owner string) *wire.Breach {
	if f == nil {
		return nil
	}
	place := strings.Join(append([]string{param}, f.path...), ".")
	return Refuse(place, param, code, "Invalid schema for "+owner+": In context="+pythonTuple(f.path)+", "+f.problem)
}

func pythonTuple(keys []string) string {
	switch len(keys) {
	case 0:
		return "()"
	case 1:
		return "('" + keys[0] + "',)"
	}
	return "('" + strings.Join(keys, "', '") + "')"
}
