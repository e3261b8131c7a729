package foreign

import (
	"errors"
	"iter"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/understudy/understudy/internal/jsonx"
)

// Aliases may make a file this many times larger, plus a flat allowance.
// Recorders use them for repeated schemas and headers, which is far less.
const (
	aliasFactor    = 10
	aliasAllowance = 16 << 20
	maxDepth       = 10_000
)

func loadYAML(data []byte) (*yaml.Node, error) {
	var doc yaml.Node
	if err := yaml.Unmarshal(data, &doc); err != nil {
		if fault, ok := errors.AsType[*yaml.LoadError](err); ok && fault.Mark.Line > 0 {
			return nil, errorAt(fault.Mark.Line, "invalid YAML: %s", fault.Message)
		}
		return nil, err
	}
	if len(doc.Content) == 0 {
		return nil, ErrUnknown
	}
	budget := aliasFactor*int64(len(data)) + aliasAllowance
	return doc.Content[0], checkExpansion(&doc, &budget, 0)
}

// checkExpansion walks n as its aliases expand it, until the budget is spent.
func checkExpansion(n *yaml.Node, budget *int64, depth int) error {
	if *budget -= int64(len(n.Value)) + 2; *budget < 0 {
		return errorAt(n.Line, "aliases expand the file past the limit of %d times its size plus %d MiB", aliasFactor, aliasAllowance>>20)
	}
	if depth > maxDepth {
		return errorAt(n.Line, "the YAML is nested more than %d deep, or an alias holds itself", maxDepth)
	}
	if n.Kind == yaml.AliasNode {
		return checkExpansion(n.Alias, budget, depth+1)
	}
	for _, child := range n.Content {
		if err := checkExpansion(child, budget, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func resolve(n *yaml.Node) *yaml.Node {
	if n != nil && n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// members yields a mapping's members in order, and nothing for anything else.
func members(n *yaml.Node) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		n := resolve(n)
		if n == nil || n.Kind != yaml.MappingNode {
			return
		}
		for i := 0; i+1 < len(n.Content); i += 2 {
			if !yield(resolve(n.Content[i]).Value, resolve(n.Content[i+1])) {
				return
			}
		}
	}
}

// get follows a path of keys, or returns nil.
func get(n *yaml.Node, path ...string) *yaml.Node {
	if len(path) == 0 {
		return n
	}
	for key, value := range members(n) {
		if key == path[0] {
			return get(value, path[1:]...)
		}
	}
	return nil
}

// appendJSON writes a parsed body back as JSON, with its order and every digit kept.
func (r *vcrReader) appendJSON(out []byte, n *yaml.Node) []byte {
	switch n = resolve(n); n.Kind {
	case yaml.MappingNode:
		out = append(out, '{')
		for key, value := range members(n) {
			out = r.appendJSON(append(jsonx.AppendQuote(separate(out), key), ':'), value)
		}
		return append(out, '}')
	case yaml.SequenceNode:
		out = append(out, '[')
		for _, item := range n.Content {
			out = r.appendJSON(separate(out), item)
		}
		return append(out, ']')
	}
	switch tag := n.ShortTag(); {
	case tag == "!!null":
		return append(out, "null"...)
	case tag == "!!bool":
		return append(out, strings.ToLower(n.Value)...)
	case (tag == "!!int" || tag == "!!float") && isPythonNumber(n.Value):
		return append(out, n.Value...)
	}
	return jsonx.AppendQuote(out, r.text(n))
}

// isPythonNumber follows PyYAML, which writes the string "1e5" without quotes.
func isPythonNumber(s string) bool {
	return jsonx.Valid(s) && (!strings.ContainsAny(s, "eE") || strings.Contains(s, ".") && strings.ContainsAny(s[1:], "+-"))
}

func separate(out []byte) []byte {
	if last := out[len(out)-1]; last != '{' && last != '[' {
		return append(out, ',')
	}
	return out
}
