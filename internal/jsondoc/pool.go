package jsondoc

import (
	"bytes"
	"errors"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
)

const (
	smallPool    = 256 << 10 // the size in bytes below which a pool is not worth forgetting
	nodeOverhead = 256
)

// A Pool parses bodies into documents that share their nodes. The zero value
// is ready, and it is safe for concurrent use.
type Pool struct {
	// Window is how many of the latest documents the owner keeps, or 0 for all. The
	// pool starts afresh that often, so it holds little that the owner has let go.
	Window int

	mu        sync.Mutex
	nodes     map[string]*Node
	start     *Node // stands before the first node of every document
	documents int
	size      int
}

// Parse splits a JSON object. The document keeps no reference to body.
func (p *Pool) Parse(body []byte) (*Doc, error) { return p.ParseLike(body, nil) }

// ParseLike is Parse for a body that probably repeats like, which may be nil.
// A piece that stands where like has it is only compared, and is like's own
// node. If all of them do, the result is like itself.
func (p *Pool) ParseLike(body []byte, like *Doc) (*Doc, error) {
	s := scanner{pool: p, rest: body, last: p.begin()}
	if doc, ok := s.object(like); ok {
		return doc, nil
	}
	if err := jsonx.Check(string(body)); err != nil {
		return nil, err
	}
	return nil, errors.New("the JSON value is not an object")
}

// Parse splits one JSON object, sharing nothing.
func Parse(body []byte) (*Doc, error) { return new(Pool).Parse(body) }

func (p *Pool) begin() *Node {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.start == nil || p.Window > 0 && p.documents >= p.Window && p.size > smallPool {
		p.nodes, p.start, p.documents, p.size = map[string]*Node{}, &Node{}, 0, 0
	}
	p.documents++
	return p.start
}

func (p *Pool) intern(raw []byte) *Node {
	p.mu.Lock()
	defer p.mu.Unlock()
	node, ok := p.nodes[string(raw)]
	if !ok {
		node = &Node{Raw: string(raw)}
		p.nodes[node.Raw] = node
		p.size += len(raw) + nodeOverhead
	}
	return node
}

type scanner struct {
	pool *Pool
	rest []byte
	last *Node
}

// A validator finds where a value ends.
type validator struct {
	buffer bytes.Buffer
	dec    jsontext.Decoder
}

var validators = sync.Pool{New: func() any { return new(validator) }}

func (s *scanner) object(like *Doc) (*Doc, bool) {
	members, same := make([]Member, 0, 8), like != nil
	ok := s.take('{') && s.list('}', func() bool {
		var guess Member
		if like != nil && len(members) < len(like.Members) {
			guess = like.Members[len(members)]
		}
		member, ok := s.member(guess)
		members, same = append(members, member), same && member.is(guess)
		return ok
	})
	if s.skipSpace(); !ok || len(s.rest) > 0 {
		return nil, false
	}
	if same && len(members) == len(like.Members) {
		return like, true
	}
	return &Doc{Members: slices.Clone(members)}, true
}

func (m Member) is(other Member) bool {
	return m.Key == other.Key && m.Value == other.Value && slices.Equal(m.Items, other.Items)
}

func (s *scanner) member(guess Member) (member Member, ok bool) {
	if member.Key, ok = s.key(guess.Key); !ok || !s.take(':') {
		return member, false
	}
	if s.take('[') {
		member.Items, ok = s.items(guess.Items)
		return member, ok
	}
	member.Value = s.node(guess.Value)
	return member, member.Value != nil
}

func (s *scanner) key(guess string) (string, bool) {
	s.skipSpace()
	if n := len(guess) + 2; len(s.rest) >= n && s.rest[0] == '"' && string(s.rest[1:n-1]) == guess && s.rest[n-1] == '"' && jsonx.Escape(guess) == guess {
		s.rest = s.rest[n:]
		return guess, true
	}
	raw, ok := s.read()
	if !ok || raw[0] != '"' {
		return "", false
	}
	return gjson.ParseBytes(raw).Str, true
}

// items shares the array of guesses for as long as they are right.
func (s *scanner) items(guesses []*Node) (items []*Node, ok bool) {
	shared := true
	ok = s.list(']', func() bool {
		var guess *Node
		n := len(items)
		if n < len(guesses) {
			guess = guesses[n]
		}
		item := s.node(guess)
		if shared = shared && guess != nil && item == guess; shared {
			items = guesses[: n+1 : n+1]
		} else {
			items = append(items, item)
		}
		return item != nil
	})
	return items, ok
}

func (s *scanner) list(closer byte, element func() bool) bool {
	if s.take(closer) {
		return true
	}
	for element() {
		if !s.take(',') {
			return s.take(closer)
		}
	}
	return false
}

// node reads the next value, first trying guess and the one that came here last time.
func (s *scanner) node(guess *Node) *Node {
	s.skipSpace()
	if guess != nil && s.startsWith(guess.Raw) {
		s.rest = s.rest[len(guess.Raw):]
		return guess // not made last: another pool's node must not lead into this one
	}
	node := s.last.next.Load()
	if node != nil && s.startsWith(node.Raw) {
		s.rest = s.rest[len(node.Raw):]
	} else {
		raw, ok := s.read()
		if !ok {
			return nil
		}
		node = s.pool.intern(raw)
		s.last.next.Store(node)
	}
	s.last = node
	return node
}

func (s *scanner) startsWith(raw string) bool {
	if len(raw) >= len(s.rest) || string(s.rest[:len(raw)]) != raw {
		return false
	}
	// A number can be the start of a longer one.
	after := s.rest[len(raw)]
	return after == ',' || after == '}' || after == ']' || after <= ' '
}

func (s *scanner) read() ([]byte, bool) {
	s.skipSpace()
	v := validators.Get().(*validator)
	defer validators.Put(v)
	v.buffer = *bytes.NewBuffer(s.rest) // the decoder reads a Buffer in place
	v.dec.Reset(&v.buffer, jsonx.Lenient)
	value, err := v.dec.ReadValue()
	if err != nil {
		return nil, false
	}
	raw := s.rest[:len(value)]
	s.rest = s.rest[len(value):]
	return raw, true
}

func (s *scanner) take(c byte) bool {
	s.skipSpace()
	if len(s.rest) == 0 || s.rest[0] != c {
		return false
	}
	s.rest = s.rest[1:]
	return true
}

func (s *scanner) skipSpace() {
	if len(s.rest) > 0 && s.rest[0] <= ' ' {
		s.rest = bytes.TrimLeft(s.rest, " \t\r\n")
	}
}
