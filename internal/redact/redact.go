// Package redact removes secrets from HTTP traffic and from text.
//
// Every secret becomes the same [Placeholder], so traffic sent with a dummy key
// matches traffic recorded with the real one. Redacting twice changes nothing.
package redact

import (
	"regexp"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/rewrite"
)

// Placeholder stands for any secret. It needs no escaping anywhere.
const Placeholder = "REDACTED"

// minLearned is the length from which a credential is surely no ordinary word.
const minLearned = 16

// Options are a user's additions to what is redacted and kept.
type Options struct {
	Values      []string         // removed wherever they appear, whatever their length
	Patterns    []*regexp.Regexp // the first group is removed, or else the whole match
	Fields      []string         // names of JSON members, form fields and query parameters
	KeepHeaders []string         // stored besides the allow-list; a credential's value is still removed
}

// NameSecrets reports whether the options remove more than the defaults do.
func (o Options) NameSecrets() bool { return len(o.Values)+len(o.Patterns)+len(o.Fields) > 0 }

// A Redactor removes secrets, and remembers the credentials it has met so as to
// remove them elsewhere too. It is safe for concurrent use.
type Redactor struct {
	patterns []*regexp.Regexp
	fields   []string // in the form that fold gives
	headers  []string // in lower case
	values   valueSet
}

// New returns a redactor that has met no credentials yet.
func New(options Options) *Redactor {
	r := &Redactor{patterns: slices.Clone(options.Patterns)}
	for _, field := range options.Fields {
		r.fields = append(r.fields, fold(field))
	}
	for _, name := range options.KeepHeaders {
		r.headers = append(r.headers, strings.ToLower(name))
	}
	for _, value := range options.Values {
		r.values.add(value)
	}
	return r
}

// Text redacts text of any kind, such as a message for a log.
func (r *Redactor) Text(text string) string { return rewrite.Prose(text, r.finder(policy{})) }

// MayHoldValue is false for JSON that surely holds none of the values known by now.
func (r *Redactor) MayHoldValue(json string) bool { return mayHold(json, r.values.list()) }

// LearnValue notes a credential, unless it is short enough to be an ordinary word.
func (r *Redactor) LearnValue(value string) {
	if len(value) >= minLearned && !strings.Contains(value, Placeholder) {
		r.values.add(value)
	}
}
