package loop

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/understudy/understudy/llm"
)

// A toolbox holds an agent's tools by name, ready to check arguments.
type toolbox map[string]readyTool

type readyTool struct {
	Tool
	validator validator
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
		validator, err := newValidator(tool.schema())
		if err != nil {
			return nil, fmt.Errorf("tool %q: %w", tool.Name, err)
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

// find returns the tool for a call that is fit to run.
func (b toolbox) find(call llm.ToolCall) (readyTool, error) {
	tool, ok := b[call.Name]
	if !ok {
		return tool, fmt.Errorf("%w %s; the tools are %q", ErrUnknownTool, quote(call.Name), slices.Sorted(maps.Keys(b)))
	}
	return tool, tool.validator.check(call.Arguments)
}
