// Package schema validates JSON text against a JSON Schema. A remote $ref is
// never fetched.
package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/llm"
)

// ErrUnusable marks a fault in the schema rather than in the value.
var ErrUnusable = errors.New("the schema cannot be used")

// A Schema is ready to validate values, and safe for concurrent use.
type Schema struct{ resolved *jsonschema.Resolved }

// Compile reads a schema. Its errors wrap [ErrUnusable].
func Compile(text llm.JSON) (*Schema, error) {
	var root jsonschema.Schema
	if err := json.Unmarshal([]byte(text), &root); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnusable, err)
	}
	// The library refuses drafts it does not know, although tool schemas use the
	// keywords that all drafts share.
	if strings.Contains(root.Schema, "draft-0") {
		root.Schema = "http://json-schema.org/draft-07/schema#"
	} else {
		root.Schema = ""
	}
	resolved, err := root.Resolve(nil)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnusable, err)
	}
	if refersToItself(text) {
		return nil, fmt.Errorf("%w: a $ref leads back to itself", ErrUnusable)
	}
	return &Schema{resolved}, nil
}

// Validate returns why value does not fit the schema, or nil.
func (s *Schema) Validate(value llm.JSON) error {
	var instance any
	if err := json.Unmarshal([]byte(value), &instance); err != nil {
		return fmt.Errorf("not valid JSON: %w", err)
	}
	if err := s.resolved.Validate(instance); err != nil {
		return errors.New(display.Line(innermost(err.Error()), 400))
	}
	return nil
}

// innermost drops all but the last of the library's "validating X: " prefixes.
func innermost(message string) string {
	place := ""
	for strings.HasPrefix(message, "validating ") {
		place, message, _ = strings.Cut(strings.TrimPrefix(message, "validating "), ": ")
	}
	if place == "" || place == "root" {
		return message
	}
	return place + ": " + message
}

// Validate compiles the schema and validates value.
func Validate(schema, value llm.JSON) error {
	compiled, err := Compile(schema)
	if err != nil {
		return err
	}
	return compiled.Validate(value)
}
