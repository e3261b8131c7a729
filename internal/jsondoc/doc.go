// Package jsondoc splits a request body into its top-level members and their
// array items, and shares the pieces between requests.
//
// An agent resends its whole history with every request. A [Pool] recognises
// the pieces it has met by comparing bytes, so each message is validated,
// stored and decoded once, however often it is sent.
package jsondoc

import (
	"hash/crc32"
	"strings"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
)

// A Doc is a JSON object. It is immutable, and a nil Doc has no members.
type Doc struct {
	Members []Member
}

// A Member is one top-level key with either a Value or, for an array, Items.
type Member struct {
	Key   string
	Value *Node // nil for an array
	Items []*Node
}

// A Node is one valid JSON value. Within a pool, equal text mostly means the
// same node.
type Node struct {
	Raw  string
	next atomic.Pointer[Node] // what followed it last time
	memo atomic.Pointer[memo]
}

type memo struct {
	value any
	older *memo
}

// Memo returns decode(n.Raw), calling it about once per node and type T. T must
// therefore be a type of the caller's own, and the value must not be changed.
func Memo[T any](n *Node, decode func(raw string) T) T {
	for m := n.memo.Load(); m != nil; m = m.older {
		if value, ok := m.value.(T); ok {
			return value
		}
	}
	value := decode(n.Raw)
	n.memo.Store(&memo{value, n.memo.Load()}) // a lost race only costs another decode
	return value
}

// MemoAll returns [Memo] of each node.
func MemoAll[T any](nodes []*Node, decode func(raw string) T) []T {
	values := make([]T, len(nodes))
	for i, node := range nodes {
		values[i] = Memo(node, decode)
	}
	return values
}

// Member returns the last member with the first of the keys that is present.
func (d *Doc) Member(keys ...string) (Member, bool) {
	if d == nil {
		return Member{}, false
	}
	for _, key := range keys {
		for i := len(d.Members) - 1; i >= 0; i-- {
			if d.Members[i].Key == key {
				return d.Members[i], true
			}
		}
	}
	return Member{}, false
}

// Has reports whether one of the keys is present and not null.
func (d *Doc) Has(keys ...string) bool {
	m, ok := d.Member(keys...)
	return ok && (m.Value == nil || m.Value.Raw != "null")
}

// Get returns a member's value. It copies an array, so use Items for long ones.
func (d *Doc) Get(keys ...string) gjson.Result {
	m, ok := d.Member(keys...)
	if !ok {
		return gjson.Result{}
	}
	return gjson.Parse(m.Raw())
}

// Items returns the items of an array member, or nil for anything else.
func (d *Doc) Items(keys ...string) []*Node {
	m, _ := d.Member(keys...)
	return m.Items
}

// Raw returns the member's value as JSON.
func (m Member) Raw() string {
	if m.Value != nil {
		return m.Value.Raw
	}
	items := make([]string, len(m.Items))
	for i, item := range m.Items {
		items[i] = item.Raw
	}
	return "[" + strings.Join(items, ",") + "]"
}

// String returns the object as JSON, without the white space that stood
// between its pieces.
func (d *Doc) String() string {
	if d == nil {
		return ""
	}
	members := make([]string, len(d.Members))
	for i, m := range d.Members {
		members[i] = jsonx.Quote(m.Key) + ":" + m.Raw()
	}
	return "{" + strings.Join(members, ",") + "}"
}

type checksum uint64

// Sum returns a hash that is the same on every run. The order of members and
// items does not affect it, since agents often list tools from a map.
func (d *Doc) Sum() uint64 {
	if d == nil {
		return 0
	}
	var sum checksum
	for _, m := range d.Members {
		if m.Value != nil {
			sum += Memo(m.Value, checksumOf)
		}
		for _, item := range m.Items {
			sum += Memo(item, checksumOf)
		}
	}
	return uint64(sum)
}

// checksumOf joins two CRCs that processors compute. With the 32 bits of one, some
// of a server's conversations would share their ids, and so their stored history.
func checksumOf(raw string) checksum {
	data := jsonx.ReadOnly(raw)
	return checksum(crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)))<<32 | checksum(crc32.ChecksumIEEE(data))
}
