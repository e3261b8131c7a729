package schema

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/understudy/understudy/llm"
)

// refersToItself reports whether a chain of references returns to its start
// without descending into the value. The validator would follow it until the
// stack overflows, which cannot be recovered from.
func refersToItself(text llm.JSON) bool {
	var root any
	if !strings.Contains(string(text), `ef"`) || text.Decode(&root) != nil { // $ref or $dynamicRef
		return false
	}
	g := graph{edges: map[string][]string{}, names: map[string]string{}, state: map[string]visit{}}
	g.collect("#", root)
	for pointer := range g.edges {
		if g.loops(pointer) {
			return true
		}
	}
	return false
}

type visit uint8

const (
	entered visit = iota + 1
	left
)

// A graph links each schema, by its JSON pointer, to those that apply to the same value.
type graph struct {
	edges map[string][]string
	names map[string]string // from an anchor or id to its pointer
	state map[string]visit
}

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

func (g graph) collect(pointer string, value any) (children []string) {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			children = append(children, pointer+"/"+strconv.Itoa(i))
			g.collect(children[i], item)
		}
	case map[string]any:
		for key, member := range value {
			child := pointer + "/" + pointerEscaper.Replace(key)
			children = append(children, child)
			g.link(pointer, key, member, g.collect(child, member))
		}
	}
	return children
}

func (g graph) link(pointer, keyword string, value any, children []string) {
	text, _ := value.(string)
	switch keyword {
	case "$ref", "$dynamicRef":
		if target, err := url.PathUnescape(text); err == nil && text != "" {
			g.edges[pointer] = append(g.edges[pointer], target)
		}
	case "$anchor", "$dynamicAnchor":
		g.names["#"+text] = pointer
	case "$id":
		g.names[text] = pointer
	case "not", "if", "then", "else":
		g.edges[pointer] = append(g.edges[pointer], pointer+"/"+keyword)
	case "allOf", "anyOf", "oneOf", "dependentSchemas", "dependencies":
		g.edges[pointer] = append(g.edges[pointer], children...)
	}
}

func (g graph) loops(pointer string) bool {
	if named, ok := g.names[pointer]; ok {
		pointer = named
	}
	if state, seen := g.state[pointer]; seen {
		return state == entered
	}
	g.state[pointer] = entered
	for _, next := range g.edges[pointer] {
		if g.loops(next) {
			return true
		}
	}
	g.state[pointer] = left
	return false
}
