package gemini

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

// Deeper schemas are left unconstrained, as converting costs size times depth.
const schemaDepth = 32

// decodeSchema prefers full JSON Schema to the field in Gemini's own form.
func decodeSchema(full, own gjson.Result) llm.JSON {
	switch {
	case full.Exists():
		return lowerTypes(full.Raw)
	case own.IsObject():
		return llm.JSON(standardSchema(own, 0))
	}
	return ""
}

// lowerTypes respells type names, which Gemini takes in either case.
func lowerTypes(schema string) llm.JSON {
	text := []byte(schema)
	for _, inner := range wire.Subschemas(gjson.Parse(schema)) {
		kind := inner.Get("type")
		if lower := strings.ToLower(kind.Raw); len(lower) == len(kind.Raw) {
			copy(text[kind.Index:], lower)
		}
	}
	return llm.JSON(text)
}

// standardSchema turns Gemini's subset of OpenAPI into JSON Schema.
func standardSchema(own gjson.Result, depth int) jsontext.Value {
	if !own.IsObject() || depth > schemaDepth {
		return jsontext.Value("{}")
	}
	kind := strings.ToLower(schemaTypes.read(field(own, "type")))
	nullable := field(own, "nullable").Bool()
	schema := map[string]any{}
	eachField(own, func(keyword string, value gjson.Result) {
		switch keyword {
		case "type":
			switch {
			case value.IsArray():
				schema[keyword] = jsontext.Value(strings.ToLower(value.Raw))
			case kind != "" && kind != "null" && nullable:
				schema[keyword] = []string{kind, "null"}
			case kind != "":
				schema[keyword] = kind
			}
		case "properties", "defs", "$defs":
			named := map[string]jsontext.Value{}
			for name, inner := range value.Map() {
				named[name] = standardSchema(inner, depth+1)
			}
			schema[strings.Replace(strings.TrimPrefix(keyword, "$"), "defs", "$defs", 1)] = named
		case "items", "not", "additionalProperties":
			schema[keyword] = jsontext.Value(value.Raw)
			if value.IsObject() {
				schema[keyword] = standardSchema(value, depth+1)
			}
		case "anyOf", "oneOf", "allOf":
			var options []jsontext.Value
			for _, inner := range value.Array() {
				options = append(options, standardSchema(inner, depth+1))
			}
			setChoices(schema, keyword, options, nullable && keyword == "anyOf", `{"type":"null"}`)
		case "enum":
			setChoices(schema, keyword, enumValues(value, kind), nullable, "null")
		case "minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties":
			// Protobuf writes 64-bit integers as strings, and 0 for unset.
			if value.Int() > 0 {
				schema[keyword] = value.Int()
			}
		case "ref", "$ref":
			schema["$ref"] = strings.Replace(value.Str, "#/defs/", "#/$defs/", 1)
		case "example":
			schema["examples"] = []jsontext.Value{jsontext.Value(value.Raw)}
		case "nullable", "propertyOrdering":
		default:
			schema[keyword] = jsontext.Value(value.Raw)
		}
	})
	return jsontext.Value(jsonx.MustMarshal(schema))
}

func setChoices(schema map[string]any, keyword string, choices []jsontext.Value, nullable bool, null string) {
	if len(choices) == 0 {
		return // an empty list is an unset one, and would match nothing
	}
	if nullable {
		choices = append(choices, jsontext.Value(null))
	}
	schema[keyword] = choices
}

// enumValues undoes the quoting of numbers, since Gemini's enums hold only strings.
func enumValues(enum gjson.Result, kind string) []jsontext.Value {
	var values []jsontext.Value
	for _, value := range enum.Array() {
		if (kind == "integer" || kind == "number" || kind == "boolean") && jsonx.Valid(value.Str) {
			values = append(values, jsontext.Value(value.Str))
		} else {
			values = append(values, jsontext.Value(value.Raw))
		}
	}
	return values
}

var ownKeywords = []string{
	"anyOf", "default", "description", "enum", "example", "format", "items", "maxItems", "maxLength", "maxProperties", "maximum",
	"minItems", "minLength", "minProperties", "minimum", "nullable", "pattern", "properties", "propertyOrdering", "required", "title", "type",
	// Undocumented or Vertex's, and not known to be refused.
	"allOf", "defs", "not", "oneOf", "prefixItems", "ref",
}

// schemaFaults are the first places in a schema that the Developer API refuses.
type schemaFaults struct {
	unknownKeyword, unknownAt string
	arrayWithoutItems         string
}

func findSchemaFaults(parameters gjson.Result) (faults schemaFaults) {
	for path, schema := range wire.Subschemas(parameters) {
		for _, keyword := range slices.Sorted(maps.Keys(schema.Map())) {
			if faults.unknownAt == "" && !slices.Contains(ownKeywords, camelCase(keyword)) {
				faults.unknownKeyword, faults.unknownAt = keyword, schemaPlace(path)
			}
		}
		if faults.arrayWithoutItems == "" && schemaTypes.read(field(schema, "type")) == "ARRAY" && !field(schema, "items").Exists() {
			faults.arrayWithoutItems = schemaPlace(path)
		}
	}
	return faults
}

func schemaPlace(path []string) string {
	place := "parameters"
	for i := 0; i < len(path); i++ {
		place += "." + path[i]
		if path[i] != "items" && path[i] != "not" && i+1 < len(path) {
			i++
			place += fmt.Sprintf("[%s]", path[i])
		}
	}
	return place
}
