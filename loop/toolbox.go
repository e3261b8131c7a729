package loop

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/understudy/understudy/llm"
)

// A toolbox holds an agent's tools by name, ready to check arguments.
type toolbox map[string]readyTool

type readyTool struct {
	Tool
	validator *jsonschema.Resolved
}

func newToolbox(tools []Tool, hasApprover bool) (toolbox, error) {
	box := make(toolbox, len(tools))
	for _, tool := range tools {
		if _, taken := box[tool.Name]; taken {
			return nil, fmt.Errorf("two tools are named %q", tool.Name)
		}
		if err := tool.check(hasApprover); err != nil {
			return nil, fmt.Errorf("tool %q: %w", tool.Name, err)
		}
		validator, err := compile(tool.schema())
		if err != nil {
			return nil, fmt.Errorf("tool %q: schema: %w", tool.Name, err)
		}
		box[tool.Name] = readyTool{tool, validator}
	}
	return box, nil
}

func (t Tool) check(hasApprover bool) error {
	switch {
	case t.flaw != nil:
		return t.flaw
	case t.Name == "" || len(t.Name) > longestName || unsafeInName.MatchString(t.Name):
		return fmt.Errorf("a name has 1 to %d letters, digits, underscores and dashes", longestName)
	case t.Run == nil:
		return errors.New("it has no function to run")
	case t.Permission < Allow || t.Permission > Ask:
		return fmt.Errorf("its permission is %d, not Allow, Deny or Ask", t.Permission)
	case t.Permission == Ask && !hasApprover:
		return errors.New("its permission is Ask, but there is nobody to ask; add WithApprover")
	}
	return errors.Join(atLeast("Timeout", t.Timeout, 0), atLeast("MaxResultBytes", t.MaxResultBytes, 0))
}

// compile fetches nothing: a remote $ref is an error.
func compile(text llm.JSON) (*jsonschema.Resolved, error) {
	var schema jsonschema.Schema
	if err := json.Unmarshal([]byte(text), &schema); err != nil {
		return nil, err
	}
	if !isObject(text) || schema.Type != "" && schema.Type != "object" {
		return nil, errors.New(`providers take only a schema of "type": "object"`)
	}
	return schema.Resolve(nil)
}

// find returns the tool for a call that is fit to run.
func (b toolbox) find(call llm.ToolCall) (readyTool, error) {
	tool, ok := b[call.Name]
	if !ok {
		return tool, fmt.Errorf("%w %s; the tools are %q", ErrUnknownTool, quote(call.Name), slices.Sorted(maps.Keys(b)))
	}
	if !isObject(call.Arguments) {
		return tool, fmt.Errorf("%w: want one JSON object, got %s", ErrBadArguments, quote(string(call.Arguments)))
	}
	var arguments llm.Args
	err := json.Unmarshal([]byte(call.Arguments), &arguments)
	if err == nil {
		err = tool.validator.Validate(arguments)
	}
	if err != nil {
		return tool, badArguments(err)
	}
	return tool, nil
}

// badArguments bounds the cause, which may quote all of them.
func badArguments(cause error) error {
	return fmt.Errorf("%w: %s", ErrBadArguments, clip(cause.Error(), 500))
}
