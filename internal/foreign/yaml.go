package foreign

import (
	"iter"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/yamldoc"
)

const maxDepth = 10_000

func loadYAML(data []byte) (*yaml.Node, error) {
	root, err := parseYAML(data)
	if err == nil && root == nil {
		return nil, ErrUnknown
	}
	return root, err
}

func parseYAML(data []byte) (*yaml.Node, error) {
	if l, ok := lift(data); ok {
		if root, err := yamldoc.ParseYAML(l.rest, maxDepth); err == nil && l.restore(root) {
			return root, nil
		}
	}
	return yamldoc.ParseYAML(data, maxDepth)
}

// members yields a mapping's members in order, and nothing for anything else.
func members(n *yaml.Node) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		n := yamldoc.Resolve(n)
		if n == nil || n.Kind != yaml.MappingNode {
			return
		}
		for i := 0; i+1 < len(n.Content); i += 2 {
			if !yield(yamldoc.Resolve(n.Content[i]).Value, yamldoc.Resolve(n.Content[i+1])) {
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
	switch n = yamldoc.Resolve(n); n.Kind {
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
