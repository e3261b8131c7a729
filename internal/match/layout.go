package match

import (
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
)

// A layout is a [wire.Layout], ready to apply.
type layout struct {
	unordered, callIDs, resultIDs, texts, prompts, jsonTexts patterns

	textTypes, headers []string
	defaults           []defaultValue
}

type defaultValue struct {
	at    pattern
	value *value
}

func newLayout(from wire.Layout) layout {
	l := layout{
		unordered: parsePatterns(from.Unordered), callIDs: parsePatterns(from.CallIDs), resultIDs: parsePatterns(from.ResultIDs),
		texts: parsePatterns(from.Texts), prompts: parsePatterns(from.Prompts), jsonTexts: parsePatterns(from.JSONTexts),
		textTypes: from.TextTypes, headers: from.Headers,
	}
	for _, d := range from.Defaults {
		l.defaults = append(l.defaults, defaultValue{parsePattern(d.Path), parse(d.JSON)})
	}
	return l
}

// tidy rewrites v, which stands at path, in the one spelling chosen for its
// meaning. It returns nil for a field that may as well be absent.
func (l *layout) tidy(v *value, path []step) *value {
	kept := 0
	for i, item := range v.items {
		if item = l.tidy(item, append(path, v.step(i))); item == nil {
			continue
		}
		v.items[kept] = item
		if v.kind == object {
			v.keys[kept] = v.keys[i]
		}
		kept++
	}
	v.items, v.keys = v.items[:kept], v.keys[:min(kept, len(v.keys))]
	return l.tidyTop(v, path)
}

// tidyTop is tidy for a value whose items are tidy already. It leaves them alone.
func (l *layout) tidyTop(v *value, path []step) *value {
	if v.kind == list && len(v.items) == 1 {
		v = l.unwrap(v, path)
	}
	if len(path) > 0 && path[len(path)-1].index < 0 && l.isDefault(v, path) {
		return nil
	}
	switch {
	case v.kind == list && l.unordered.match(path):
		v.kind = bag
	case v.kind != text || v.text == "": // an empty id is no id, and providers refuse it
	case l.callIDs.match(path):
		v.kind = callID
	case l.resultIDs.match(path):
		v.kind = resultID
	case l.jsonTexts.match(path) && holdsJSON(v.text):
		v = parse(v.text)
		v.embedded = true
	}
	return v
}

// unwrap returns the string that a list of one item stands for, or else the list.
func (l *layout) unwrap(v *value, path []step) *value {
	only := v.items[0]
	if only.kind != object || len(only.keys) != 2 {
		return v
	}
	var inner *value
	switch {
	case slices.ContainsFunc(l.textTypes, only.get("type").isText) && l.texts.match(path):
		inner = only.get("text")
	case only.get("role").isText("user") && l.prompts.match(path):
		inner = only.get("content")
	}
	if inner == nil || inner.kind != text {
		return v
	}
	return newText(inner.text)
}

func (l *layout) isDefault(v *value, path []step) bool {
	return slices.ContainsFunc(l.defaults, func(d defaultValue) bool { return d.value.spelledLike(v) && d.at.matches(path) })
}

func holdsJSON(s string) bool {
	s = strings.TrimLeft(s, " \t\r\n")
	return s != "" && (s[0] == '{' || s[0] == '[') && jsonx.Valid(s)
}
