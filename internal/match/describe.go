package match

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/traffic"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

const (
	shownBefore = 50  // bytes of a long value before its first difference
	shownBytes  = 160 // of a value or a place
	resultLabel = "result of "
)

func describe(m mismatch, labels labeller) Difference {
	d := Difference{Reason: m.reason}
	recorded, sent := plain(m.recorded), plain(m.sent)
	prefix, _ := commonEnds(recorded, sent)
	if max(len(recorded), len(sent)) <= shownBytes {
		prefix = 0
	}
	d.Recorded, d.Sent = excerpt(m.recorded, recorded, prefix), excerpt(m.sent, sent, prefix)
	d.Place = display.Line(placeOf(m, labels), 2*shownBytes)
	if m.reason != "" || m.recorded == nil || m.sent == nil {
		return d
	}
	switch {
	case namesVersion(m.path):
	case differsIn(Volatile{UUIDs: true}, recorded, sent):
		d.Looks = LikeUUID
	case differsIn(Volatile{Timestamps: true}, recorded, sent):
		d.Looks = LikeTimestamp
	}
	return d
}

func differsIn(values Volatile, recorded, sent string) bool {
	_, olds := NewFinder(values).mask(recorded)
	_, nows := NewFinder(values).mask(sent)
	return len(olds) == len(nows) && !slices.Equal(olds, nows)
}

// plain returns a scalar's text, and the JSON of anything else.
func plain(v *value) string {
	switch {
	case v == nil:
		return ""
	case v.isContainer():
		return v.String()
	}
	return v.text
}

func commonEnds(a, b string) (prefix, suffix int) {
	shorter := min(len(a), len(b))
	for prefix < shorter && a[prefix] == b[prefix] {
		prefix++
	}
	for suffix < shorter-prefix && a[len(a)-1-suffix] == b[len(b)-1-suffix] {
		suffix++
	}
	return prefix, suffix
}

// excerpt shows the part of v's plain text around an offset.
func excerpt(v *value, s string, offset int) string {
	if v == nil {
		return "(absent)"
	}
	if start := offset - shownBefore; start > 0 {
		for start < offset && !utf8.RuneStart(s[start]) {
			start++
		}
		s = "…" + s[start:]
	}
	switch {
	case v.embedded:
		return display.Line(s, shownBytes) + " (in a string)"
	case v.isContainer() || v.kind == literal:
		return display.Line(s, shownBytes)
	}
	return strconv.Quote(display.Clip(s, shownBytes))
}

// placeOf writes a path such as `messages[3] (result of resolve_customer) .customer_id`.
func placeOf(m mismatch, labels labeller) string {
	if len(m.path) == 0 {
		return "body"
	}
	if !m.inBody {
		return m.path[0].key
	}
	item := slices.IndexFunc(m.path, func(s step) bool { return s.index >= 0 })
	if item < 0 {
		return strings.TrimPrefix(spell(m.path), ".")
	}
	label := ""
	if item == 1 {
		label = labels.message(m.path[0].key, m.path[1].index, m.sent == nil && len(m.path) == 2)
	}
	if label == "" { // a tool, perhaps in a list within the list
		if named := slices.IndexFunc(m.path, func(s step) bool { return s.index >= 0 && nameOf(s.to) != "" }); named >= 0 {
			item, label = named, nameOf(m.path[named].to)
		}
	}
	if label == "" {
		return strings.TrimPrefix(spell(m.path), ".")
	}
	rest := m.path[item+1:]
	// The way down to a lone result's JSON is the dialect's business, not the reader's.
	if inner := slices.IndexFunc(rest, func(s step) bool { return s.to.embedded }); inner >= 0 && strings.HasPrefix(label, resultLabel) {
		rest = rest[inner+1:]
	}
	return strings.TrimSpace(fmt.Sprintf("%s (%s) %s", strings.TrimPrefix(spell(m.path[:item+1]), "."), label, spell(rest)))
}

func spell(path []step) string {
	var b strings.Builder
	for _, s := range path {
		if s.index >= 0 {
			fmt.Fprintf(&b, "[%d]", s.index)
		} else {
			b.WriteString("." + s.key)
		}
	}
	return b.String()
}

// A labeller says what a message of a request is.
type labeller struct {
	dialect        wire.Dialect // nil if the request is no model call
	sent, recorded traffic.Request
	known          map[labelKey]string
}

type labelKey struct {
	member   string
	index    int
	recorded bool
}

// message describes an item of a member, or returns "" if it is no message.
func (l labeller) message(member string, index int, recorded bool) string {
	req := l.sent
	if recorded {
		req = l.recorded
	}
	items := req.JSON.Items(member)
	if l.dialect == nil || index >= len(items) {
		return ""
	}
	key := labelKey{member, index, recorded}
	if _, ok := l.known[key]; !ok {
		req.JSON = &jsondoc.Doc{Members: []jsondoc.Member{{Key: member, Items: items[index : index+1]}}}
		only := l.dialect.DecodeRequest(traffic.Wire(req)).Messages
		req.JSON = &jsondoc.Doc{Members: []jsondoc.Member{{Key: member, Items: items[:index]}}}
		l.known[key] = labelOf(only, l.dialect.DecodeRequest(traffic.Wire(req)).Messages)
	}
	return l.known[key]
}

func labelOf(only, earlier []llm.Message) string {
	var names []string
	for _, result := range llm.PartsOf[llm.ToolResult](only...) {
		name := result.Name
		for _, call := range llm.PartsOf[llm.ToolCall](earlier...) {
			if call.ID == result.CallID && result.Name == "" {
				name = call.Name
			}
		}
		if name == "" {
			name = "a tool"
		}
		names = append(names, name)
	}
	switch {
	case len(names) == 1:
		return resultLabel + names[0]
	case len(names) > 1:
		return "results of " + display.List(names)
	case len(only) == 0:
		return ""
	}
	return string(only[0].Role)
}
