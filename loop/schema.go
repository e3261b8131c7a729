package loop

import (
	"errors"
	"fmt"

	"github.com/understudy/understudy/internal/schema"
	"github.com/understudy/understudy/llm"
)

// A validator checks a call's arguments against its tool's schema.
type validator struct{ schema *schema.Schema }

// newValidator fetches nothing: a remote $ref is an error.
func newValidator(text llm.JSON) (validator, error) {
	compiled, err := schema.Compile(text)
	if err != nil {
		return validator{}, err
	}
	if !compiled.ForObjects() {
		return validator{}, errors.New(`providers take only a schema of "type": "object"`)
	}
	return validator{compiled}, nil
}

func (v validator) check(text llm.JSON) error {
	if !isObject(text) {
		return fmt.Errorf("%w: want one JSON object, got %s", ErrBadArguments, quote(string(text)))
	}
	if err := v.schema.Validate(text); err != nil {
		return badArguments(err)
	}
	return nil
}

// badArguments bounds the cause, which may quote all of them.
func badArguments(cause error) error {
	return fmt.Errorf("%w: %s", ErrBadArguments, clip(cause.Error(), 500))
}
