package redact

import (
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/rewrite"
)

// A policy says what is redacted in one part of an exchange, besides the known
// values, key shapes and patterns that are removed everywhere.
type policy struct {
	content    bool // it is the conversation, where built-in field names and project ids stay
	userFields bool // it is the user's or a tool's turn, where the user's field names apply
	fields     bool // all field names apply, and their values are learned
	echo       bool // it may repeat the request's tools, which are no part of the conversation
	report     func(t rewrite.Text, h hit)
}

// A hit is a secret within a text.
type hit struct {
	start, end int
	kind       string
}

func (r *Redactor) finder(p policy) rewrite.Finder {
	return func(t rewrite.Text) []rewrite.Edit {
		var edits []rewrite.Edit
		for _, h := range r.hits(t, p) {
			edit := rewrite.Edit{Start: h.start, End: h.end, With: Placeholder}
			if t.Kind == rewrite.Number { // a client that expects a number must still get one
				edit = rewrite.Edit{End: len(t.Value), With: "0"}
			}
			if t.Value[edit.Start:edit.End] == edit.With || h.start == h.end || inPlaceholder(t.Value, h) {
				continue
			}
			if p.report != nil {
				p.report(t, h)
			}
			edits = append(edits, edit)
		}
		return edits
	}
}

func inPlaceholder(text string, h hit) bool {
	from, to := max(h.end-len(Placeholder), 0), min(h.start+len(Placeholder), len(text))
	return from < to && strings.Contains(text[from:to], Placeholder)
}

func (r *Redactor) hits(t rewrite.Text, p policy) []hit {
	if p.echo && t.Within(func(key string) bool { return key == "tools" }) {
		p = envelope
	}
	if r.isCredential(t, p) {
		if !p.content {
			r.learnCredential(t.Value)
		}
		return []hit{{0, len(t.Value), "credential in the field " + t.Key}}
	}
	var hits []hit
	if len(t.Value) >= minShape && !isOpaque(t, p) {
		hits = findShapes(t.Value, p.content)
	}
	hits = append(hits, r.values.find(t.Value)...)
	for _, pattern := range r.patterns {
		for _, match := range pattern.FindAllStringSubmatchIndex(t.Value, -1) {
			if len(match) > 2 && match[2] >= 0 {
				match = match[2:]
			}
			hits = append(hits, hit{match[0], match[1], "match of " + pattern.String()})
		}
	}
	if t.Kind == rewrite.Plain && p.fields {
		hits = append(hits, r.formHits(t.Value)...)
	}
	return hits
}

func (r *Redactor) isCredential(t rewrite.Text, p policy) bool {
	if t.Key == "" || !p.fields && (!p.userFields || len(r.fields) == 0) {
		return false
	}
	name := fold(t.Key)
	builtIn := p.fields && t.Kind == rewrite.String && (isCredentialField(name) || t.Within(isCredentialHolder) && isCredentialHeader(name) ||
		name == "value" && t.Within(func(key string) bool { return isCredentialField(fold(key)) }))
	if !builtIn && !slices.Contains(r.fields, name) {
		return false
	}
	return p.userFields || !isModelOutput(t.Key) && !t.Within(isModelOutput)
}

// isOpaque reports whether the text is encoded bytes, in which a key's shape is chance.
func isOpaque(t rewrite.Text, p policy) bool {
	switch t.Key {
	case "signature", "thoughtSignature", "thought_signature", "encrypted_content", "encrypted_index", "redactedContent", "b64_json":
	case "data", "bytes":
		if !p.content {
			return false
		}
	default:
		return false
	}
	return !strings.ContainsAny(t.Value, " \"")
}
