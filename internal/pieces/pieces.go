// Package pieces holds a body as the pieces in which it is delivered.
//
// Most events of a stream differ only in a few bytes. A [Run] keeps the rest
// once, so the whole body exists only in the buffer of whoever reads it.
package pieces

import "strings"

// A Run is one piece for each of its middles, between the same prefix and suffix.
type Run struct {
	Prefix, Suffix string
	Middles        []string
}

// A List is the pieces of a body, in order. Nothing changes it once it is built.
type List []Run

// Of returns a list of these pieces.
func Of(texts ...string) List {
	if len(texts) == 0 {
		return nil
	}
	return List{{Middles: texts}}
}

// Count returns the number of pieces.
func (l List) Count() (count int) {
	for _, run := range l {
		count += len(run.Middles)
	}
	return count
}

// Size returns the length of the body.
func (l List) Size() (size int) {
	for _, run := range l {
		size += run.size()
	}
	return size
}

func (r Run) size() int {
	size := len(r.Middles) * (len(r.Prefix) + len(r.Suffix))
	for _, middle := range r.Middles {
		size += len(middle)
	}
	return size
}

// Texts returns each piece.
func (l List) Texts() []string {
	if len(l) == 0 {
		return nil
	}
	texts := make([]string, 0, l.Count())
	for _, run := range l {
		texts = run.appendTexts(texts)
	}
	return texts
}

func (r Run) appendTexts(texts []string) []string {
	if r.Prefix == "" && r.Suffix == "" {
		return append(texts, r.Middles...)
	}
	var all strings.Builder
	all.Grow(r.size())
	for _, middle := range r.Middles {
		start := all.Len()
		all.WriteString(r.Prefix)
		all.WriteString(middle)
		all.WriteString(r.Suffix)
		texts = append(texts, all.String()[start:])
	}
	return texts
}

// String returns the body.
func (l List) String() string { return strings.Join(l.Texts(), "") }
