package jsondoc

import (
	"bytes"
	"errors"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
)

const (
	// poolBytes is about how much a pool holds before it starts afresh, which
	// bounds the memory of a long-running server.
	poolBytes    = 16 << 20
	nodeOverhead = 256
)

// A Pool parses bodies into documents that share their nodes. The zero value
// is ready, and it is safe for concurrent use.
type Pool struct {
	mu    sync.Mutex
	nodes map[string]*Node
	start *Node // stands before the first node of every document
	size  int
}

// Parse splits a JSON object. The document keeps no reference to body.
func (p *Pool) Parse(body []byte) (*Doc, error) {
	s := scanner{pool: p, rest: body, last: p.begin(len(body))}
	if doc, ok := s.object(); ok {
		return doc, nil
	}
	if err := jsonx.Check(string(body)); err != nil {
		return nil, err
	}
	return nil, errors.New("the JSON value is not an object")
}

// Parse splits one JSON object, sharing nothing.
func Parse(body []byte) (*Doc, error) { return new(Pool).Parse(body) }

func (p *Pool) begin(bodySize int) *Node {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.nodes == nil || p.size > max(poolBytes, 8*bodySize) {
		p.nodes, p.start, p.size = map[string]*Node{}, &Node{}, 0
	}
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
	pool   *Pool
	rest   []byte
	last   *Node
	buffer bytes.Buffer
	dec    jsontext.Decoder
}

func (s *scanner) object() (*Doc, bool) {
	doc := &Doc{Members: make([]Member, 0, 8)}
	ok := s.take('{') && s.list('}', func() bool {
		key, ok := s.read()
		if !ok || key[0] != '"' {
			return false
		}
		member := Member{Key: gjson.ParseBytes(key).Str}
		if !s.take(':') {
			return false
		}
		if s.take('[') {
			ok = s.list(']', func() bool {
				item := s.node()
				member.Items = append(member.Items, item)
				return item != nil
			})
		} else {
			member.Value = s.node()
			ok = member.Value != nil
		}
		doc.Members = append(doc.Members, member)
		return ok
	})
	s.skipSpace()
	return doc, ok && len(s.rest) == 0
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

// node reads the next value, first trying the one that came here last time.
func (s *scanner) node() *Node {
	s.skipSpace()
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
	// A number is the only value that can be the start of a longer one.
	isNumber := raw[0] == '-' || '0' <= raw[0] && raw[0] <= '9'
	return !isNumber && len(raw) <= len(s.rest) && string(s.rest[:len(raw)]) == raw
}

func (s *scanner) read() ([]byte, bool) {
	s.skipSpace()
	s.buffer = *bytes.NewBuffer(s.rest) // the decoder reads a Buffer in place
	s.dec.Reset(&s.buffer, jsonx.Lenient)
	value, err := s.dec.ReadValue()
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
