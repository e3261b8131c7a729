// Package yamldoc reads YAML and JSON within limits, keeping each value's line
// and its text as it was typed.
package yamldoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"go.yaml.in/yaml/v4"

	"github.com/understudy/understudy/internal/display"
)

// Aliases may make a file this many times larger, plus a flat allowance.
// Recorders use them for repeated schemas and headers, which is far less.
const (
	aliasFactor    = 10
	aliasAllowance = 16 << 20
)

// An Error is a fault at a line of a file. It prints as "line: cause".
type Error struct {
	Line  int
	Cause string
}

func (e *Error) Error() string { return fmt.Sprintf("%d: %s", e.Line, display.Safe(e.Cause)) }

// ErrorAt returns an [*Error].
func ErrorAt(line int, format string, args ...any) error {
	return &Error{line, fmt.Sprintf(format, args...)}
}

// InFile puts a file's name before err.
func InFile(name string, err error) error {
	if _, hasLine := errors.AsType[*Error](err); hasLine {
		return fmt.Errorf("%s:%w", name, err)
	}
	return fmt.Errorf("%s: %w", name, err)
}

// LineAt returns the number of the line that holds a byte of data.
func LineAt(data []byte, offset int) int {
	return 1 + bytes.Count(data[:min(offset, len(data))], []byte("\n"))
}

// BlameConflict returns the merge conflict in data if there is one, and else err.
func BlameConflict(data []byte, err error) error {
	if at := regexp.MustCompile(`(?m)^<<<<<<< `).FindIndex(data); at != nil {
		return ErrorAt(LineAt(data, at[0]), "unresolved merge conflict")
	}
	return err
}

// ParseYAML returns the root of the one document in data, or nil if it is empty.
func ParseYAML(data []byte, maxDepth int) (*yaml.Node, error) {
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var doc yaml.Node
		err := decoder.Decode(&doc)
		fault, _ := errors.AsType[*yaml.LoadError](err)
		switch {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, nil
		case errors.Is(err, io.EOF):
			return root, checkLimits(root, len(data), maxDepth)
		case fault != nil && fault.Mark.Line > 0:
			return nil, syntaxError(fault)
		case err != nil:
			return nil, err
		case len(doc.Content) == 0 || isBlank(doc.Content[0]):
		case root != nil:
			return nil, ErrorAt(doc.Content[0].Line, "a second YAML document starts here; a file holds only one")
		default:
			root = doc.Content[0]
		}
	}
}

func syntaxError(fault *yaml.LoadError) error {
	if from := fault.ContextMark.Line; from > 0 && from != fault.Mark.Line {
		return ErrorAt(fault.Mark.Line, "invalid YAML: %s (%s that starts on line %d)", fault.Message, fault.ContextMsg, from)
	}
	return ErrorAt(fault.Mark.Line, "invalid YAML: %s", fault.Message)
}

func checkLimits(root *yaml.Node, size, maxDepth int) error {
	budget := aliasFactor*int64(size) + aliasAllowance
	return checkExpansion(root, &budget, 0, maxDepth)
}

// checkExpansion walks n as its aliases expand it, until the budget is spent.
func checkExpansion(n *yaml.Node, budget *int64, depth, maxDepth int) error {
	if *budget -= int64(len(n.Value)) + 2; *budget < 0 {
		return ErrorAt(n.Line, "aliases expand the file past the limit of %d times its size plus %d MiB", aliasFactor, aliasAllowance>>20)
	}
	if depth > maxDepth {
		return ErrorAt(n.Line, "the YAML is nested more than %d deep, or an alias holds itself", maxDepth)
	}
	if n.Kind == yaml.AliasNode {
		return checkExpansion(n.Alias, budget, depth+1, maxDepth)
	}
	for _, child := range n.Content {
		if err := checkExpansion(child, budget, depth+1, maxDepth); err != nil {
			return err
		}
	}
	return nil
}

// Resolve returns the node that an alias stands for, and any other as it is.
func Resolve(n *yaml.Node) *yaml.Node {
	if n != nil && n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func isPlain(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Style == 0 }

// isBlank reports whether nothing at all was written.
func isBlank(n *yaml.Node) bool { return isPlain(n) && n.Value == "" }
