package redact

import (
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/understudy/understudy/internal/rewrite"
)

// headSize is how many bytes of a value index it.
const headSize = 3

// A valueSet finds all its values in one pass, since a provider that sets new
// cookies on every response makes them as many as the exchanges.
type valueSet struct {
	mu      sync.RWMutex
	cores   []string                   // of each value, a part that no escaping changes; only ever appended to
	heads   [1 << hashBits / 64]uint64 // a bit for the hash of each value's head
	added   map[string]bool
	known   map[string]bool  // with their escaped forms
	lengths map[string][]int // of the values with that head
	tiny    []string         // the values that are shorter than a head
}

func (s *valueSet) add(value string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known == nil {
		s.added, s.known, s.lengths = map[string]bool{}, map[string]bool{"": true}, map[string][]int{}
	}
	if s.added[value] {
		return
	}
	s.added[strings.Clone(value)] = true
	for _, form := range []string{value, url.QueryEscape(value), url.PathEscape(value)} {
		if s.known[form] {
			continue
		}
		form = strings.Clone(form) // or it would keep a whole body alive
		s.known[form], s.cores = true, append(s.cores, longestWord(form))
		if len(form) < headSize {
			s.tiny = append(s.tiny, form)
			continue
		}
		if head := form[:headSize]; !slices.Contains(s.lengths[head], len(form)) {
			s.lengths[head] = append(s.lengths[head], len(form))
		}
		hash := hashHead(form)
		s.heads[hash/64] |= 1 << (hash % 64)
	}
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
	for _, value := range s.tiny {
		for _, edit := range rewrite.Occurrences(text, value, "") {
			hits = append(hits, hit{edit.Start, edit.End, kind})
		}
	}
	for i := 0; len(s.lengths) > 0 && i+headSize <= len(text); i++ {
		if hash := hashHead(text[i:]); s.heads[hash/64]&(1<<(hash%64)) == 0 {
			continue
		}
		for _, n := range s.lengths[text[i:i+headSize]] {
			if i+n <= len(text) && s.known[text[i:i+n]] {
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
