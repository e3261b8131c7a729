package yamldoc

import (
	"fmt"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"
)

// NewText returns a node that reads back as exactly this text.
func NewText(text string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: strings.ToValidUTF8(text, "\uFFFD")}
	_, isLiteral := plainLiteral(text)
	unprintable := strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) })
	switch {
	case isLiteral || unprintable || text == "" || text == mergeKey || strings.TrimSpace(text) != text:
		n.Style = yaml.DoubleQuotedStyle
	case strings.Contains(text, "\n"):
		n.Style = yaml.LiteralStyle
	}
	return n
}

// NewLiteral returns a node for a number or a truth value.
func NewLiteral[T int | bool](value T) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(value)}
}

// NewList returns a node for a list.
func NewList(items ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.SequenceNode, Content: items}
}

// A Mapping is a mapping node that is being built.
type Mapping struct{ *yaml.Node }

// NewMapping returns an empty mapping.
func NewMapping() Mapping { return Mapping{&yaml.Node{Kind: yaml.MappingNode}} }

// Add appends a member, unless value is nil.
func (m Mapping) Add(key string, value *yaml.Node) Mapping {
	if value != nil {
		m.Content = append(m.Content, NewText(key), value)
	}
	return m
}

// AddText appends a member, unless text is empty.
func (m Mapping) AddText(key, text string) Mapping {
	if text == "" {
		return m
	}
	return m.Add(key, NewText(text))
}

// AddFlag appends a member that is true, if on.
func (m Mapping) AddFlag(key string, on bool) Mapping {
	if !on {
		return m
	}
	return m.Add(key, NewLiteral(true))
}

// Marshal writes the node as YAML, with no line folded.
func Marshal(n *yaml.Node) ([]byte, error) {
	return yaml.Dump(n, yaml.WithIndent(2), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1))
}
