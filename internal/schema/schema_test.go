package schema_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/understudy/understudy/internal/schema"
	"github.com/understudy/understudy/llm"
)

func TestTheSameFaultAlwaysReadsTheSame(t *testing.T) {
	const nested = `{"properties":{"list":{"items":{"additionalProperties":false,
		"properties":{"a":{"type":"string"},"b":{"type":"string"},"c":{"type":"string"}}}}}}`
	for value, want := range map[llm.JSON]string{
		`{"list":[{"c":1,"b":2,"a":"ok"}]}`: `/properties/list/items/properties/b: type: 2 has type "integer", want "string"`,
		`{"list":[{"z":1,"x":1,"y":1}]}`:    `/properties/list/items: unexpected additional properties "x", "y", "z"`,
	} {
		for range 30 {
			assert.EqualError(t, schema.Validate(nested, value), want)
		}
	}
	assert.NoError(t, schema.Validate(nested, `{"list":[{"a":"ok"}]}`))
}

func TestAReferenceToAPropertyStillHolds(t *testing.T) {
	const alias = `{"properties":{"a":{"type":"string"},"b":{"$ref":"#/properties/a"}}}`
	assert.ErrorContains(t, schema.Validate(alias, `{"b":1}`), `want "string"`)
}

func TestSchemasThatCannotBeUsed(t *testing.T) {
	for _, text := range []llm.JSON{
		`{`, `{"$ref":"#"}`, `{"$ref":"https://schemas.invalid/s"}`, `{"$id":"http://example.com/s","allOf":[{"$ref":"s"}]}`,
		`{"$defs":{"a":{"$anchor":"x","not":{"$ref":"#x"}}}}`,
	} {
		assert.ErrorIs(t, schema.Validate(text, `{}`), schema.ErrUnusable, text)
	}
}
