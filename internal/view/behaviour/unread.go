package behaviour

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
)

// A fieldSearch finds the fields of a response that no other fact covers, such
// as a vendor's own field for reasoning, images or sources.
type fieldSearch struct {
	shape    responseShape
	found    map[fieldPlace][]gjson.Result // each field's values, as the events gave them
	gotItems bool                          // a stream has sent its output item by item

	// Of the latest event:
	noted  bool         // it holds something that a decoder does not report
	passed []jsonx.Span // its values that need no look
}

type fieldPlace struct {
	choice  int
	outside bool // of the message
	name    string
}

func (s *fieldSearch) event(v gjson.Result) {
	s.noted, s.passed = false, s.passed[:0]
	// An item's last event repeats all that its others said.
	if kind := v.Get("type").Str; strings.HasPrefix(kind, "response.") && kind != "response.output_item.done" &&
		(v.Get("output_index").Exists() || v.Get("item_id").Exists()) {
		for key, field := range v.ForEach {
			s.pass(key.Str, field)
		}
		return
	}
	s.outside(v, 0)
}

// outside searches what lies around a message.
func (s *fieldSearch) outside(v gjson.Result, choice int) {
	if !v.IsObject() {
		return
	}
	for key, field := range v.ForEach {
		switch name := key.Str; {
		case name == "choices", name == "candidates":
			for index, one := range choicesIn(field) {
				s.noted = s.noted || index > 0
				s.outside(one, index)
			}
		case name == "error", slices.Contains(s.shape.wrappers, name), name == "delta" && v.Get("type").Str == "message_delta":
			s.outside(field, choice)
		case name == "message" && v.Get("delta").Exists(), name == "output" && s.gotItems: // the deltas so far, again
		case slices.Contains(s.shape.holders, name):
			s.gotItems = s.gotItems || name == "item"
			s.message(field, choice, false)
		case slices.Contains(outsideAnywhere, name), slices.Contains(s.shape.outside, name):
			s.pass(name, field)
		default:
			s.add(fieldPlace{choice, true, name}, field)
		}
	}
}

// message searches a message or, if nested, a value inside one.
func (s *fieldSearch) message(v gjson.Result, choice int, nested bool) {
	switch {
	case v.IsArray():
		for _, item := range v.ForEach {
			s.message(item, choice, true)
		}
		return
	case !v.IsObject():
		s.pass("", v)
		return
	}
	for key, field := range v.ForEach {
		switch name := key.Str; {
		case slices.Contains(s.shape.within, name):
			s.message(field, choice, true)
		case name == "role", name == "type", slices.Contains(s.shape.read, name), slices.Contains(incidentalInMessage, name),
			name == "data" && slices.Contains(sealedBlocks, any(v.Get("type").Str)),
			nested && slices.Contains(readInParts, name):
			s.pass(name, field)
		default:
			s.add(fieldPlace{choice, false, name}, field)
		}
	}
}

func (s *fieldSearch) pass(name string, v gjson.Result) {
	if !slices.Contains(steering, name) && v.Raw != "" && jsonx.ScalarLength(v.Raw) == len(v.Raw) {
		s.passed = append(s.passed, jsonx.Span{Start: v.Index, End: v.Index + len(v.Raw)})
	}
}

func (s *fieldSearch) add(place fieldPlace, v gjson.Result) {
	if v.Type != gjson.Null {
		s.noted, s.found[place] = true, append(s.found[place], v)
	}
}

// facts returns what was found, except what the step's other facts show.
func (s *fieldSearch) facts(step *Step) []Fact {
	var facts []Fact
	for _, place := range slices.SortedFunc(maps.Keys(s.found), fieldPlace.compare) {
		quoted := jsonx.Quote(place.name) + ":"
		isShown := func(f Fact) bool { return f.Label() == string(KindDetails) && strings.Contains(f.Text, quoted) }
		name, text := place.name, joinValues(s.found[place])
		if place.choice > 0 {
			name = fmt.Sprintf("%s of alternative %d", name, place.choice+1)
		}
		switch failed := place.outside && step.Error != nil; {
		case text == "", place.choice == 0 && !place.outside && slices.ContainsFunc(step.Reply, isShown):
		case failed && strings.Contains(step.Error.Error(), text):
		case failed:
			facts = append(facts, newFact(KindDetails, name, text).meaning(withoutIncidentals(text)))
		default:
			facts = append(facts, newFact(KindDetails, name, text))
		}
	}
	return facts
}

func (p fieldPlace) compare(q fieldPlace) int {
	if order := cmp.Or(p.choice-q.choice, strings.Compare(p.name, q.name)); order != 0 || p.outside == q.outside {
		return order
	}
	if p.outside {
		return 1
	}
	return -1
}

// joinValues puts together a field that a stream may have sent in pieces, whole
// in every event, or as a list that grows.
func joinValues(values []gjson.Result) string {
	var pieces []string
	var items []any
	isList := false
	for i, v := range values {
		if v.Type == gjson.String {
			if v.Str != "" {
				pieces = append(pieces, v.Str)
			}
			continue
		}
		if i+1 < len(values) && restates(values[i+1], v) {
			continue
		}
		switch kept := essence(decode(v.Raw)).(type) {
		case nil:
		case []any:
			items, isList = append(items, kept...), true
		default:
			items = append(items, kept)
		}
	}
	if len(pieces) > 1 && !slices.ContainsFunc(pieces, func(piece string) bool { return piece != pieces[0] }) {
		pieces = pieces[:1] // a label on every chunk
	}
	switch text := strings.Join(pieces, ""); {
	case len(items) == 0:
		return text
	case len(items) == 1 && !isList:
		return text + encode(items[0])
	default:
		return text + encode(items)
	}
}

// restates reports whether next is v again, or the list v with more items.
func restates(next, v gjson.Result) bool {
	return next.Raw == v.Raw || v.IsArray() && strings.HasPrefix(next.Raw, strings.TrimSuffix(v.Raw, "]")+",")
}
