// Package match finds the recorded exchange that answers a request.
//
// A request that repeats the next recorded one byte for byte costs only that
// comparison. Any other is put into canonical form, each message once however
// often it is sent, and looked up by its hashes. The hashes only propose
// candidates: one comparison decides, binds volatile values and explains a miss.
package match

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/rewrite"
	"github.com/understudy/understudy/internal/traffic"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/dialects"
	"github.com/understudy/understudy/llm"
)

// A Matcher hands out each exchange of a recording once. It is safe for
// concurrent use.
type Matcher struct {
	exchanges []traffic.Exchange
	volatile  Volatile
	finder    *Finder
	dialects  dialects.Set

	mu       sync.Mutex
	used     []bool
	next     int // the first unused exchange
	twins    map[string][]twin
	readers  map[llm.Dialect]*reader
	forms    []*form       // of the exchanges; nil until a request's bytes differ
	index    map[key][]int // exchanges in recorded order
	bindings bindings
}

// New returns a matcher for the exchanges, which it does not change.
func New(exchanges []traffic.Exchange, volatile Volatile) *Matcher {
	return &Matcher{
		exchanges: exchanges, volatile: volatile, finder: NewFinder(volatile), dialects: dialects.New(),
		used: make([]bool, len(exchanges)), twins: map[string][]twin{}, readers: map[llm.Dialect]*reader{},
	}
}

// A Match is the exchange that answers a request.
type Match struct {
	Index int
	// Rebind replaces the recording's volatile values with those of this run. It
	// is nil if none has changed.
	Rebind rewrite.Finder
}

// Take returns the earliest unused exchange whose request means the same as
// req, or says why there is none.
func (m *Matcher) Take(req traffic.Request) (Match, *Miss) {
	m.mu.Lock()
	defer m.mu.Unlock()
	// Equal bytes prove nothing where a volatile value ought to have changed.
	if !m.volatile.Declared() && m.next < len(m.exchanges) && m.sameBytes(m.exchanges[m.next].Request, req) {
		return Match{Index: m.use(m.next)}, nil
	}
	m.buildIndex()
	sent := m.form(req)
	for _, k := range m.keys(sent) {
		queue := m.index[k]
		for len(queue) > 0 && m.used[queue[0]] {
			queue = queue[1:]
			m.index[k] = queue
		}
		for _, i := range queue {
			if m.used[i] {
				continue
			}
			if c := compare(m.forms[i], sent, m.finder, &m.bindings); c.matched() {
				m.bindings.adopt(&c.found)
				return Match{m.use(i), c.rebinder()}, nil
			}
		}
	}
	return Match{}, m.miss(req, sent)
}

// Expected returns what the next request will probably be, or the zero request.
func (m *Matcher) Expected() traffic.Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.volatile.Declared() || m.next == len(m.exchanges) {
		return traffic.Request{}
	}
	return m.exchanges[m.next].Request
}

func (m *Matcher) use(i int) int {
	m.used[i] = true
	for m.next < len(m.used) && m.used[m.next] {
		m.next++
	}
	return i
}

// Unused returns the indexes of the exchanges that were not taken.
func (m *Matcher) Unused() []int {
	m.mu.Lock()
	defer m.mu.Unlock()
	var unused []int
	for i, used := range m.used {
		if !used {
			unused = append(unused, i)
		}
	}
	return unused
}

// Meanings returns a number for each exchange, equal where the requests differ
// at most in call ids, volatile values or the host. It differs between processes.
func (m *Matcher) Meanings() []uint64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.buildIndex()
	meanings := make([]uint64, len(m.forms))
	for i, f := range m.forms {
		meanings[i] = f.meaning()
	}
	return meanings
}

func (m *Matcher) sameBytes(recorded, sent traffic.Request) bool {
	if recorded.Method != sent.Method || recorded.URL.Host != sent.URL.Host && !isLocal(recorded.URL) || recorded.URL.Path != sent.URL.Path ||
		recorded.URL.RawQuery != sent.URL.RawQuery || recorded.Raw != sent.Raw || !m.sameFeatures(recorded, sent) {
		return false
	}
	if recorded.JSON == nil || sent.JSON == nil || recorded.JSON == sent.JSON {
		return recorded.JSON == sent.JSON
	}
	return slices.EqualFunc(recorded.JSON.Members, sent.JSON.Members, m.sameMember)
}

func (m *Matcher) sameFeatures(recorded, sent traffic.Request) bool {
	if maps.EqualFunc(recorded.Header, sent.Header, slices.Equal) {
		return true
	}
	return !slices.ContainsFunc(m.reader(sent).headers, func(name string) bool {
		return !slices.Equal(recorded.Header.Values(name), sent.Header.Values(name))
	})
}

// A twin is a pair of nodes known to hold the same bytes.
type twin struct{ recorded, sent *jsondoc.Node }

func (m *Matcher) sameMember(recorded, sent jsondoc.Member) bool {
	if recorded.Key != sent.Key || len(recorded.Items) != len(sent.Items) {
		return false
	}
	if recorded.Value != nil || sent.Value != nil {
		return recorded.Value != nil && sent.Value != nil && recorded.Value.Raw == sent.Value.Raw
	}
	twins := m.twins[sent.Key]
	if missing := len(sent.Items) - len(twins); missing > 0 {
		twins = append(twins, make([]twin, missing)...)
		m.twins[sent.Key] = twins
	}
	for i, item := range sent.Items {
		pair := twin{recorded.Items[i], item}
		if twins[i] != pair && pair.recorded.Raw != item.Raw {
			return false
		}
		twins[i] = pair
	}
	return true
}

// A key is what some recorded requests have in common.
type key struct {
	sense uint8
	sum   uint64
}

// keys returns the groups in which to look for f, the closest likeness first.
// Where requests differ only in ids, each thus gets the answer that was its own.
func (m *Matcher) keys(f *form) []key {
	meaning := f.meaning()
	withIDs := mix(meaning, f.body.sums.ids)
	if !m.volatile.Declared() {
		return []key{{1, withIDs}, {2, meaning}}
	}
	// The echo of a volatile value changes the meaning's hash, but not the outline.
	outline := f.head.get("method").sums.meaning
	for _, member := range f.body.items {
		outline = mix(outline, uint64(len(member.items)))
	}
	return []key{
		{0, mix(withIDs, mix(f.head.sums.values, f.body.sums.values))}, {1, withIDs}, {2, meaning},
		{3, mix(outline, f.body.sums.ids)}, {4, outline},
	}
}

func (m *Matcher) buildIndex() {
	if m.index != nil {
		return
	}
	m.forms, m.index = make([]*form, len(m.exchanges)), map[key][]int{}
	for i, e := range m.exchanges {
		m.forms[i] = m.form(e.Request)
		for _, k := range m.keys(m.forms[i]) {
			m.index[k] = append(m.index[k], i)
		}
	}
}

func (m *Matcher) form(req traffic.Request) *form { return m.reader(req).form(req) }

// operationHeaders say what another API is to do. DynamoDB's GetItem and
// DeleteItem differ in nothing else.
var operationHeaders = []string{"X-Amz-Target", "Soapaction", "X-Http-Method-Override", "X-Goog-Upload-Command", "Range"}

func (m *Matcher) reader(req traffic.Request) *reader {
	name, d := llm.Other, m.dialect(req)
	if d != nil {
		name = d.Name()
	}
	if m.readers[name] == nil {
		r := &reader{Finder: m.finder, name: fmt.Sprintf("%s %t %t %q %q", name, m.volatile.UUIDs, m.volatile.Timestamps, m.volatile.Patterns, m.volatile.Paths)}
		if d != nil {
			r.layout = newLayout(d.Layout())
		} else {
			r.headers = operationHeaders
		}
		m.readers[name] = r
	}
	return m.readers[name]
}

// dialect returns the dialect of a model call, or of a call with the body of
// one, such as a token count. It returns nil for any other request.
func (m *Matcher) dialect(req traffic.Request) wire.Dialect {
	r := traffic.Wire(req)
	for _, claims := range []func(wire.Dialect, *wire.Request) bool{wire.Dialect.Routes, wire.Dialect.Recognises} {
		if i := slices.IndexFunc(m.dialects, func(d wire.Dialect) bool { return claims(d, r) }); i >= 0 {
			return m.dialects[i]
		}
	}
	return nil
}
