// Package dialects lists the wire formats, and does what takes all of them:
// telling which one a request speaks, calling a provider, and reading a
// transcript out of HTTP exchanges.
package dialects

import (
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

// A Set is every dialect, with the state of one mock or one transcript.
type Set []wire.Dialect

// New returns a fresh set. Where two dialects could claim a request, the
// earlier one gets it.
func New() Set {
	set := make(Set, len(constructors))
	for i, construct := range constructors {
		set[i] = construct()
	}
	return set
}

// Named returns the dialect with that name, or nil.
func (s Set) Named(name llm.Dialect) wire.Dialect {
	for _, d := range s {
		if d.Name() == name {
			return d
		}
	}
	return nil
}

// Names returns the dialects' names.
func (s Set) Names() []string {
	names := make([]string, len(s))
	for i, d := range s {
		names[i] = string(d.Name())
	}
	return names
}

// Detect returns the dialect of a model call, by its path or else its body.
// It returns nil for any other request.
func (s Set) Detect(r *wire.Request) wire.Dialect {
	for _, d := range s {
		if d.Routes(r) {
			return d
		}
	}
	for _, d := range s {
		if d.Recognises(r) {
			// A token count has the body of a model call.
			if owner, _ := s.Side(r); owner != nil {
				return nil
			}
			return d
		}
	}
	return nil
}

// Side answers a call beside the conversation, such as a model list. The dialect
// is the one that answered, or nil if none knows the call.
func (s Set) Side(r *wire.Request) (wire.Dialect, wire.Reply) {
	for _, d := range s {
		if reply, ok := d.Side(r); ok {
			return d, reply
		}
	}
	return nil, wire.Reply{}
}
