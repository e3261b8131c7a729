// Package redact removes secrets from HTTP traffic and from text.
//
// Every secret becomes the same [Placeholder], so traffic sent with a dummy key
// matches traffic recorded with the real one. Redacting twice changes nothing.
package redact

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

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

// A Redactor removes secrets, and remembers the credentials it has met so as to
// remove them elsewhere too. It is safe for concurrent use.
type Redactor struct {
	patterns []*regexp.Regexp
	fields   []string // in the form that fold gives
	headers  []string // in lower case

	mu     sync.Mutex
	known  map[string]bool
	values atomic.Pointer[[]secret] // only ever appended to
}

// A secret is a value to remove wherever it appears.
type secret struct {
	value string
	core  string // a part that stays the same however the value is escaped
}

// New returns a redactor that has met no credentials yet.
func New(options Options) *Redactor {
	r := &Redactor{patterns: slices.Clone(options.Patterns), known: map[string]bool{}}
	r.values.Store(new([]secret))
	for _, field := range options.Fields {
		r.fields = append(r.fields, fold(field))
	}
	for _, name := range options.KeepHeaders {
		r.headers = append(r.headers, strings.ToLower(name))
	}
	for _, value := range options.Values {
		r.add(value)
	}
	return r
}

// Text redacts text of any kind, such as a message for a log.
func (r *Redactor) Text(text string) string { return rewrite.Prose(text, r.finder(policy{})) }

// LearnValue notes a credential, unless it is short enough to be an ordinary word.
func (r *Redactor) LearnValue(value string) {
	if len(value) >= minLearned && !strings.Contains(value, Placeholder) {
		r.add(value)
	}
}

func (r *Redactor) add(value string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if value == "" || r.known[value] {
		return
	}
	values := r.secrets()
	for _, form := range []string{value, url.QueryEscape(value), url.PathEscape(value)} {
		if !r.known[form] {
			r.known[form] = true
			values = append(values, secret{strings.Clone(form), longestWord(form)})
		}
	}
	r.values.Store(&values)
}

func (r *Redactor) secrets() []secret { return *r.values.Load() }

func longestWord(s string) (longest string) {
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return r > 'z' || !isWord(byte(r)) }) {
		if len(word) > len(longest) {
			longest = word
		}
	}
	return longest
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
func isWord(c byte) bool  { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' }
