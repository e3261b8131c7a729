package redact

import (
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/understudy/understudy/internal/rewrite"
)

const (
	headSize = 3 // how many bytes of a value index it
	// fewValues is how many are quicker to look for one by one than through the index.
	fewValues = 8
)

// A valueSet finds its values in a text. Past the first few it indexes them, since a
// provider that sets new cookies on every response makes them as many as the exchanges.
type valueSet struct {
	mu    sync.RWMutex
	cores []string // of each value, a part that no escaping changes; only ever appended to
	added map[string]bool
	few   []string    // and those that are shorter than a head
	index *valueIndex // nil until it is needed
}

type valueIndex struct {
	heads   [1 << hashBits / 64]uint64 // a bit for the hash of each value's head
	lengths map[string][]int           // of the values with that head
	known   map[string]bool
}

func (s *valueSet) add(value string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if value == "" || s.added[value] {
		return
	}
	if s.added == nil {
		s.added = map[string]bool{}
	}
	value = strings.Clone(value) // or it would keep a whole body alive
	s.added[value] = true
	for _, form := range slices.Compact([]string{value, url.PathEscape(value), url.QueryEscape(value)}) {
		s.cores = append(s.cores, longestWord(form))
		if len(s.few) < fewValues || len(form) < headSize {
			s.few = append(s.few, form)
			continue
		}
		if s.index == nil {
			s.index = &valueIndex{lengths: map[string][]int{}, known: map[string]bool{}}
		}
		s.index.add(form)
	}
}

func (x *valueIndex) add(value string) {
	x.known[value] = true
	if head := value[:headSize]; !slices.Contains(x.lengths[head], len(value)) {
		x.lengths[head] = append(x.lengths[head], len(value))
	}
	hash := hashHead(value)
	x.heads[hash/64] |= 1 << (hash % 64)
}

// list returns the values' cores, oldest first.
func (s *valueSet) list() []string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.cores
}

func (s *valueSet) find(text string) []hit {
	const kind = "known credential"
	s.mu.RLock()
	defer s.mu.RUnlock()
	var hits []hit
	for _, value := range s.few {
		for from := 0; ; from++ { // occurrences may overlap, as the index finds them
			i := strings.Index(text[from:], value)
			if i < 0 {
				break
			}
			from += i
			hits = append(hits, hit{from, from + len(value), kind})
		}
	}
	for i, x := 0, s.index; x != nil && i+headSize <= len(text); i++ {
		if hash := hashHead(text[i:]); x.heads[hash/64]&(1<<(hash%64)) == 0 {
			continue
		}
		for _, n := range x.lengths[text[i:i+headSize]] {
			if i+n <= len(text) && x.known[text[i:i+n]] {
				hits = append(hits, hit{i, i + n, kind})
			}
		}
	}
	return hits
}

const hashBits = 14

// hashHead hashes the first three bytes of s.
func hashHead(s string) uint32 {
	return (uint32(s[2])<<24 | uint32(s[1])<<16 | uint32(s[0])<<8) * 0x9E3779B1 >> (32 - hashBits)
}

func longestWord(s string) (longest string) {
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return r > 'z' || !rewrite.IsWord(byte(r)) }) {
		if len(word) > len(longest) {
			longest = word
		}
	}
	return longest
}
