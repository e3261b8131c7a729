package loop

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/understudy/understudy/llm"
)

// A Tool is a function that the model may call. Make one from a typed function
// with [NewTool], or write the fields out to give a raw schema.
type Tool struct {
	Name        string   // up to 64 letters, digits, underscores and dashes
	Description string   // tells the model when to call it
	Schema      llm.JSON // JSON Schema of the arguments; empty for any object
	// Run gets arguments that fit Schema. It may run beside other calls, and
	// should return once ctx is done.
	Run func(ctx context.Context, arguments llm.JSON) (string, error)

	Permission     Permission
	Timeout        time.Duration // for each call; 0 for none
	MaxResultBytes int           // a longer result is cut, with a note that says so; 0 for no cap

	flaw error // from NewTool, for New to report
}

// A Permission says whether the model's calls to a tool are run.
type Permission int

// The permissions. A refused call goes back to the model as an error.
const (
	Allow Permission = iota
	Deny
	Ask // the function given to [WithApprover] decides, call by call
)

// Why a call did not run, or did not finish. [Call.Err] wraps them.
var (
	ErrUnknownTool  = errors.New("unknown tool")
	ErrBadArguments = errors.New("invalid arguments")
	ErrDenied       = errors.New("permission denied")
	ErrToolPanic    = errors.New("the tool panicked")
)

// NewTool makes a tool of a typed function. The schema comes from the struct A:
// a field is required unless its json tag has omitempty or omitzero, and a
// jsonschema tag describes it. A string result is sent as it is, and any other
// as JSON. If A has no schema, [New] says so.
func NewTool[A, R any](name, description string, run func(context.Context, A) (R, error)) Tool {
	tool := Tool{Name: name, Description: description}
	tool.Schema, tool.flaw = schemaFor[A]()
	if run == nil {
		return tool
	}
	tool.Run = func(ctx context.Context, arguments llm.JSON) (string, error) {
		var args A
		if err := arguments.Decode(&args); err != nil {
			return "", badArguments(err)
		}
		result, err := run(ctx, args)
		if err != nil {
			return "", err
		}
		return resultText(result)
	}
	return tool
}

func schemaFor[A any]() (llm.JSON, error) {
	schema, err := jsonschema.For[A](nil)
	if err != nil {
		return "", err
	}
	if schema.Type != "object" {
		return "", fmt.Errorf("its arguments must be a struct or a map, not %T", *new(A))
	}
	if schema.Properties == nil {
		schema.Properties = map[string]*jsonschema.Schema{} // OpenAI wants the key
	}
	text, err := json.Marshal(schema)
	return llm.JSON(text), err
}

func resultText[R any](result R) (string, error) {
	if text, ok := any(result).(string); ok {
		return text, nil
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // escapes cost tokens, and no browser reads this
	if err := encoder.Encode(result); err != nil {
		return "", fmt.Errorf("the tool ran, but its result cannot be written as JSON: %w", err)
	}
	return strings.TrimSuffix(text.String(), "\n"), nil
}

func (t Tool) schema() llm.JSON {
	if t.Schema == "" {
		return `{"type":"object","properties":{}}`
	}
	return t.Schema
}
