package wire

import (
	"iter"
	"strconv"

	"github.com/tidwall/gjson"
)

// schemaDepth bounds the walk, whose cost is the schema's size times its depth.
const schemaDepth = 64

// Subschemas yields a JSON Schema and every schema inside it, each with the
// keys that lead to it. The path is only valid during the call. A property
// that is merely named like a keyword is not taken for one.
func Subschemas(schema gjson.Result) iter.Seq2[[]string, gjson.Result] {
	return func(yield func([]string, gjson.Result) bool) { walkSchema(nil, schema, yield) }
}

func walkSchema(path []string, schema gjson.Result, yield func([]string, gjson.Result) bool) bool {
	if !schema.IsObject() || len(path) > schemaDepth {
		return true
	}
	more := yield(path, schema)
	schema.ForEach(func(keyword, value gjson.Result) bool {
		if !more {
			return false
		}
		switch keyword.Str {
		case "properties", "patternProperties", "$defs", "definitions":
			value.ForEach(func(name, inner gjson.Result) bool {
				more = walkSchema(append(path, keyword.Str, name.Str), inner, yield)
				return more
			})
		case "items", "prefixItems", "additionalProperties", "not", "anyOf", "any_of", "oneOf", "allOf":
			if !value.IsArray() {
				more = walkSchema(append(path, keyword.Str), value, yield)
				break
			}
			for i, inner := range value.Array() {
				more = more && walkSchema(append(path, keyword.Str, strconv.Itoa(i)), inner, yield)
			}
		}
		return more
	})
	return more
}
