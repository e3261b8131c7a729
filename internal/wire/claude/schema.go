package claude

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

// InputSchema returns a tool's schema with the type that its root must state.
func InputSchema(tool llm.Tool) (llm.JSON, error) {
	schema := cmp.Or(tool.Schema, "{}")
	if !jsonx.IsObject(string(schema)) {
		return "", fmt.Errorf("the schema of tool %q is not a JSON object", tool.Name)
	}
	if gjson.Get(string(schema), "type").Exists() {
		return schema, nil
	}
	return wire.SetMember(schema, "type", `"object"`), nil
}

// OpenObjects yields the objects in a schema that leave additionalProperties
// out. Structured output refuses them.
func OpenObjects(schema gjson.Result) iter.Seq[gjson.Result] {
	return func(yield func(gjson.Result) bool) {
		for _, inner := range wire.Subschemas(schema) {
			if inner.Get("type").Str == "object" && !inner.Get("additionalProperties").Exists() && !yield(inner) {
				return
			}
		}
	}
}

// OutputSchema returns the schema of an answer with its open objects closed.
// An answer that fits it also fits the original.
func OutputSchema(schema llm.JSON) (llm.JSON, error) {
	text := strings.TrimSpace(string(schema))
	if !jsonx.IsObject(text) {
		return "", errors.New("the schema of the answer is not a JSON object")
	}
	var ends []int
	for object := range OpenObjects(gjson.Parse(text)) {
		ends = append(ends, object.Index+len(object.Raw)-len("}"))
	}
	slices.Sort(ends)
	var closed strings.Builder
	copied := 0
	for _, end := range ends {
		closed.WriteString(text[copied:end] + `,"additionalProperties":false`)
		copied = end
	}
	return llm.JSON(closed.String() + text[copied:]), nil
}
