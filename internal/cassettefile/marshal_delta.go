package cassettefile

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/jsonx"
)

// shortValue is the length up to which a setting is no longer than a reference to it.
const shortValue = 24

// A value is a setting or array item that has been written, with the latest
// place that holds it. The latest request of a conversation has the longest run
// in common with its next, however conversations interleave.
type value struct {
	raw   string
	in    *member
	index int
}

type valueKey struct {
	key, raw string
	isItem   bool
}

// A member is one top-level key of a request that has been written.
type member struct {
	request int
	values  []*value
}

// delta writes a JSON body, with references in place of what earlier requests hold.
func (w *writer) delta(number int, doc *jsondoc.Doc) {
	w.line("{")
	written := make(map[string]*member, len(doc.Members)) // a reference means the last of equal keys
	for _, m := range doc.Members {
		if m.Value != nil {
			written[m.Key] = &member{number, []*value{w.setting(m)}}
		} else {
			written[m.Key] = &member{number, w.array(m)}
		}
	}
	w.line("}")
	for _, m := range written {
		for i, v := range m.values {
			if v.in != m {
				v.in, v.index = m, i
			}
		}
	}
}

func (w *writer) value(key valueKey) *value {
	v := w.values[key]
	if v == nil {
		v = &value{raw: key.raw}
		w.values[key] = v
	}
	return v
}

func (w *writer) setting(m jsondoc.Member) *value {
	v := w.value(valueKey{m.Key, m.Value.Raw, false})
	if v.in != nil && len(v.raw) > shortValue {
		w.line(jsonx.Quote(m.Key), ": ", sameLabel, strconv.Itoa(v.in.request))
	} else {
		w.line(jsonx.Quote(m.Key), ": ", oneLine(v.raw))
	}
	return v
}

func (w *writer) array(m jsondoc.Member) []*value {
	values := make([]*value, 0, len(m.Items))
	key := jsonx.Quote(m.Key)
	for len(values) < len(m.Items) {
		rest := m.Items[len(values):]
		v := w.value(valueKey{m.Key, rest[0].Raw, true})
		run := v.run(rest)
		if len(values) == 0 {
			if len(run) == len(rest) && len(run) == len(v.in.values) {
				w.line(key, ": ", sameLabel, strconv.Itoa(v.in.request))
				return run
			}
			w.line(key, ": [")
		}
		if len(run) == 0 {
			w.line("  ", oneLine(v.raw))
			values = append(values, v)
			continue
		}
		w.line("  ", sameLabel, strconv.Itoa(v.in.request), itemsLabel, strconv.Itoa(v.index+1), "-", strconv.Itoa(v.index+len(run)))
		values = append(values, run...)
	}
	if len(values) == 0 {
		w.line(key, ": []")
	} else {
		w.line("]")
	}
	return values
}

// run returns the values from v's latest place on, as far as they equal items.
func (v *value) run(items []*jsondoc.Node) []*value {
	if v.in == nil {
		return nil
	}
	earlier := v.in.values[v.index:]
	n := 0
	for n < min(len(earlier), len(items)) && earlier[n].raw == items[n].Raw {
		n++
	}
	return earlier[:n]
}

func oneLine(raw string) string {
	if !strings.Contains(raw, "\n") && !strings.Contains(raw, "\r") {
		return raw
	}
	compact := jsontext.Value(raw)
	_ = compact.Compact(jsonx.Lenient) // a node is valid JSON
	return string(compact)
}
