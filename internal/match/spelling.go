package match

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/understudy/understudy/internal/wire"
)

// A Speller writes the pieces of one dialect's requests so that those which
// would match, call ids aside, are the same text.
type Speller struct{ layout layout }

// NewSpeller returns the speller for a dialect's layout.
func NewSpeller(from wire.Layout) *Speller { return &Speller{newLayout(from)} }

// Member spells the valid JSON that a body holds under key. It returns "" for
// a member that may as well be absent.
func (s *Speller) Member(key, raw string) string {
	v := parse(raw)
	return settled(s.layout.tidy(v, []step{fieldStep(key, v)}))
}

// Item is [Speller.Member] for one item of the list under key.
func (s *Speller) Item(key, raw string) string {
	v := parse(raw)
	return settled(s.layout.tidy(v, []step{fieldStep(key, &value{kind: list}), {to: v}}))
}

// SpellBody spells JSON, a form or a multipart body as JSON. Other text stays
// as it is, and binary data is described by its size and hash.
func SpellBody(contentType, raw string) string {
	v := parseBody(contentType, raw)
	if v.kind == text {
		return readable(v.text)
	}
	return settled(v)
}

func settled(v *value) string {
	if v == nil {
		return ""
	}
	settle(v)
	return v.String()
}

// settle puts bags in order, and replaces the bytes that JSON would lose.
func settle(v *value) {
	v.text = readable(v.text)
	for _, item := range v.items {
		settle(item)
	}
	if v.kind == bag {
		spelled := make(map[*value]string, len(v.items))
		for _, item := range v.items {
			spelled[item] = nameOf(item) + " " + item.String()
		}
		slices.SortFunc(v.items, func(a, b *value) int { return strings.Compare(spelled[a], spelled[b]) })
	}
}

func readable(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	return fmt.Sprintf("(%d bytes, SHA-256 %x)", len(s), sha256.Sum256([]byte(s)))
}
