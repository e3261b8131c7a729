package loop

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/understudy/understudy/llm"
)

// A validator checks a call's arguments against its tool's schema.
type validator struct{ whole *jsonschema.Resolved }

// newValidator fetches nothing: a remote $ref is an error.
func newValidator(text llm.JSON) (validator, error) {
	var schema jsonschema.Schema
	if err := json.Unmarshal([]byte(text), &schema); err != nil {
		return validator{}, err
	}
	if !isObject(text) || schema.Type != "" && schema.Type != "object" {
		return validator{}, errors.New(`providers take only a schema of "type": "object"`)
	}
	if err := checkRefs(text); err != nil {
		return validator{}, err
	}
	// The library knows two drafts, each by one spelling, and would fail every call otherwise.
	if strings.Contains(schema.Schema, "/draft-0") {
		schema.Schema = "http://json-schema.org/draft-07/schema#"
	} else {
		schema.Schema = ""
	}
	whole, err := schema.Resolve(nil)
	return validator{whole}, err
}

func (v validator) check(text llm.JSON) error {
	if !isObject(text) {
		return fmt.Errorf("%w: want one JSON object, got %s", ErrBadArguments, quote(string(text)))
	}
	var arguments llm.Args
	if err := json.Unmarshal([]byte(text), &arguments); err != nil {
		return badArguments(err)
	}
	if err := v.whole.Validate(arguments); err != nil {
		return badArguments(v.explain(arguments, err))
	}
	return nil
}

// explain names each wrong argument, in order. The library names whichever it
// meets first in a map, and a result that varies would not match a cassette.
func (v validator) explain(arguments llm.Args, fault error) error {
	whole := v.whole.Schema().CloneSchemas()
	perArgument := jsonschema.Schema{
		Schema: whole.Schema, Defs: whole.Defs, Definitions: whole.Definitions,
		Properties: whole.Properties, PatternProperties: whole.PatternProperties, AdditionalProperties: whole.AdditionalProperties,
	}
	resolved, err := perArgument.Resolve(nil)
	if err != nil {
		return fault
	}
	var faults []error
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		faults = append(faults, resolved.Validate(llm.Args{name: arguments[name]}))
	}
	if err := errors.Join(faults...); err != nil {
		return err
	}
	return fault
}

// badArguments bounds the cause, which may quote all of them.
func badArguments(cause error) error {
	return fmt.Errorf("%w: %s", ErrBadArguments, clip(strings.ReplaceAll(cause.Error(), "validating root: ", ""), 500))
}
