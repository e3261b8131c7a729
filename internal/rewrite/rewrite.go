// Package rewrite replaces parts of the text that a body carries, and keeps
// every other byte.
//
// Text is what a client reads: JSON strings without their escapes, JSON within
// them (tool arguments), and a stream's deltas joined. So a value is found
// however it is escaped, framed or split across events.
package rewrite

import (
	"cmp"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/jsonx"
)

// An Edit replaces the bytes from Start up to End, of which there is at least one.
type Edit struct {
	Start, End int
	With       string
}

// A Kind is the role that a text plays in its document.
type Kind uint8

// The kinds of text.
const (
	Plain  Kind = iota // not JSON
	String             // a JSON string, or the deltas of one
	Key                // the name of a JSON member
	Number             // edits that leave no number make it a string
)

// A Text is one value that a [Finder] is asked about.
type Text struct {
	Value string
	Kind  Kind
	Key   string // of the member that holds it, or that holds its array
	Event int    // the index of the stream event in which it starts
	scope *scope
}

// Within reports whether is accepts the key of any member around the text,
// apart from the text's own Key.
func (t Text) Within(is func(key string) bool) bool {
	for s := t.scope; s != nil; s = s.parent {
		if s.key != "" && is(s.key) {
			return true
		}
	}
	return false
}

// A Finder returns the edits for one text, in any order. Edits that overlap are
// merged into the first. A string that holds JSON, and a body that only starts
// like JSON, are offered both whole and in parts.
type Finder func(Text) []Edit

// Value rewrites one JSON value, which belongs to the member key if that is not empty.
func Value(raw, key string, find Finder) string {
	return Apply(raw, documentEdits(raw, Text{Key: key}, find, 0))
}

// Prose rewrites text of any kind, and the JSON in it if it is JSON.
func Prose(text string, find Finder) string {
	return Apply(text, textEdits(Text{Value: text}, find, 0))
}

// maxNesting is how often JSON may be encoded within a JSON string.
const maxNesting = 3

func textEdits(t Text, find Finder, nesting int) []Edit {
	var edits []Edit
	if t.Kind != Key && nesting < maxNesting && opensJSON(t.Value) {
		edits = documentEdits(t.Value, t, find, nesting+1)
		if t.Kind == Plain && jsonx.Valid(t.Value) {
			return edits
		}
	}
	return merge(append(edits, find(t)...))
}

// documentEdits returns the edits to raw, which is JSON found in outer.
func documentEdits(raw string, outer Text, find Finder, nesting int) []Edit {
	var edits []Edit
	scan(raw, outer.Key, outer.scope, func(tok token) {
		tok.Event = outer.Event
		edits = append(edits, tok.encode(raw, textEdits(tok.Text, find, nesting))...)
	})
	return edits
}

func opensJSON(s string) bool {
	first := firstNonSpace(s)
	return first == '{' || first == '['
}

// merge sorts edits and leaves no two that overlap.
func merge(edits []Edit) []Edit {
	if len(edits) < 2 {
		return edits
	}
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	merged := edits[:1]
	for _, edit := range edits[1:] {
		if last := &merged[len(merged)-1]; edit.Start < last.End {
			last.End = max(last.End, edit.End)
		} else {
			merged = append(merged, edit)
		}
	}
	return merged
}

// Apply returns s with the edits made.
func Apply(s string, edits []Edit) string {
	if len(edits) == 0 {
		return s
	}
	var b strings.Builder
	b.Grow(len(s))
	done := 0
	for _, edit := range merge(edits) {
		b.WriteString(s[done:edit.Start])
		b.WriteString(edit.With)
		done = edit.End
	}
	b.WriteString(s[done:])
	return b.String()
}

// distribute turns sorted edits to the joined parts into edits to each part. A
// replacement goes whole into the part where the old text starts.
func distribute(parts []string, edits []Edit, each func(part int, edits []Edit)) {
	start := 0
	for i := 0; i < len(parts) && len(edits) > 0; i++ {
		end := start + len(parts[i])
		var own []Edit
		for start < end && len(edits) > 0 && edits[0].Start < end {
			edit := Edit{Start: max(edits[0].Start-start, 0), End: min(edits[0].End, end) - start}
			if edits[0].Start >= start {
				edit.With = edits[0].With
			}
			own = append(own, edit)
			if edits[0].End > end {
				break
			}
			edits = edits[1:]
		}
		if own != nil {
			each(i, own)
		}
		start = end
	}
}
