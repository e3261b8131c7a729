// Package schema validates JSON text against a JSON Schema. A remote $ref is
// never fetched.
package schema

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/understudy/understudy/internal/cache"
	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/llm"
)

// ErrUnusable marks a fault in the schema rather than in the value.
var ErrUnusable = errors.New("the schema cannot be used")

// A Schema is ready to validate values, and safe for concurrent use.
type Schema struct {
	resolved   *jsonschema.Resolved
	ordered    func() *jsonschema.Resolved
	forObjects func() bool
}

// ForObjects reports whether the schema is an object whose type is "object" or left out.
func (s *Schema) ForObjects() bool { return s.forObjects() }

func forObjects(text llm.JSON) bool {
	var root *struct{ Type llm.JSON }
	return json.Unmarshal([]byte(text), &root) == nil && root != nil && (root.Type == "" || root.Type == `"object"`)
}

type compilation struct {
	schema *Schema
	err    error
}

// compilations lets the tests of a package, and the runs of a sweep, share their tools' schemas.
var compilations = cache.Of[compilation]{MaxBytes: 1 << 20}

// Compile reads a schema. Its errors wrap [ErrUnusable].
func Compile(text llm.JSON) (*Schema, error) {
	c := compilations.Get(string(text), func(text string) compilation {
		schema, err := compile(llm.JSON(text))
		return compilation{schema, err}
	})
	return c.schema, c.err
}

func compile(text llm.JSON) (*Schema, error) {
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
	if err := checkRefs(text); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnusable, err)
	}
	return &Schema{
		resolved:   resolved,
		ordered:    sync.OnceValue(func() *jsonschema.Resolved { return inOrder(&root) }),
		forObjects: sync.OnceValue(func() bool { return forObjects(text) }),
	}, nil
}

// Validate returns why value does not fit the schema, or nil.
func (s *Schema) Validate(value llm.JSON) error {
	var instance any
	if err := json.Unmarshal([]byte(value), &instance); err != nil {
		return fmt.Errorf("not valid JSON: %w", err)
	}
	fault := s.resolved.Validate(instance)
	if fault == nil {
		return nil
	}
	if ordered := s.ordered(); ordered != nil {
		fault = cmp.Or(ordered.Validate(instance), fault) // a $ref into properties finds nothing there
	}
	return errors.New(display.Line(tidy(fault.Error()), 400))
}

// Validate compiles the schema and validates value.
func Validate(schema, value llm.JSON) error {
	compiled, err := Compile(schema)
	if err != nil {
		return err
	}
	return compiled.Validate(value)
}
