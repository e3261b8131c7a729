package schema

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/llm"
)

// checkRefs refuses a $ref that comes back to itself without entering a
// property or an item, on which the library would overflow the stack.
func checkRefs(text llm.JSON) error {
	if !strings.Contains(string(text), "$") && !strings.Contains(string(text), `\u`) {
		return nil
	}
	var root any
	if err := text.Decode(&root); err != nil {
		return err
	}
	graph := refGraph{}
	graph.add(&url.URL{}, "#", root)
	onPath := map[string]bool{} // false once a place is known to lead nowhere bad
	var circles func(place string) bool
	circles = func(place string) bool {
		if again, seen := onPath[place]; seen {
			return again
		}
		onPath[place] = true
		onPath[place] = slices.ContainsFunc(graph[place], circles)
		return onPath[place]
	}
	for _, place := range slices.Sorted(maps.Keys(graph)) {
		if circles(place) {
			return fmt.Errorf("%s leads to a circle of $ref", display.Quote(place))
		}
	}
	return nil
}

// A refGraph maps each place in a schema to those that apply to the same value.
type refGraph map[string][]string

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

func (g refGraph) add(base *url.URL, place string, node any) {
	switch node := node.(type) {
	case []any:
		for i, item := range node {
			inner := place + "/" + strconv.Itoa(i)
			g[place] = append(g[place], inner)
			g.add(base, inner, item)
		}
	case map[string]any:
		if id, name := resolve(base, node["$id"]); id != nil && name != place {
			g[place] = append(g[place], name)
			base, place = id, name
		}
		for key, value := range node {
			inner := place + "/" + pointerEscapes.Replace(key)
			g.link(base, place, inner, key, value)
			g.add(base, inner, value)
		}
	}
}

// link adds the edge that one keyword of the schema at place makes, if any.
func (g refGraph) link(base *url.URL, place, inner, keyword string, value any) {
	switch keyword {
	case "$ref", "$dynamicRef":
		if target, name := resolve(base, value); target != nil {
			g[place] = append(g[place], name)
		}
	case "$anchor", "$dynamicAnchor":
		_, name := resolve(base, fmt.Sprint("#", value))
		g[name] = append(g[name], place)
	case "allOf", "anyOf", "oneOf", "not", "if", "then", "else":
		g[place] = append(g[place], inner)
	case "dependentSchemas", "dependencies":
		dependents, _ := value.(map[string]any)
		for property := range dependents {
			g[place] = append(g[place], inner+"/"+pointerEscapes.Replace(property))
		}
	}
}

// resolve returns the document that a reference names, and the place in it.
func resolve(base *url.URL, reference any) (document *url.URL, place string) {
	text, _ := reference.(string)
	document, err := base.Parse(text)
	if text == "" || err != nil {
		return nil, ""
	}
	fragment := document.Fragment
	document.Fragment, document.RawFragment = "", ""
	return document, document.String() + "#" + fragment
}
