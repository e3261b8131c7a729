package match

import (
	"sync"

	"github.com/understudy/understudy/internal/rewrite"
)

// A Pairing ties recorded values to those of this run, one to one.
type Pairing struct {
	Sent     map[string]string // by the recorded value
	Recorded map[string]string // by the sent value
}

// Rival returns what recorded or sent is already tied to, if not to each other.
func (p *Pairing) Rival(recorded, sent string) (wasRecorded, wasSent string, found bool) {
	if other, ok := p.Sent[recorded]; ok && other != sent {
		return recorded, other, true
	}
	if other, ok := p.Recorded[sent]; ok && other != recorded {
		return other, sent, true
	}
	return "", "", false
}

// Tie pairs recorded with sent.
func (p *Pairing) Tie(recorded, sent string) {
	if p.Sent == nil {
		p.Sent, p.Recorded = map[string]string{}, map[string]string{}
	}
	p.Sent[recorded], p.Recorded[sent] = sent, recorded
}

// bindings say what each volatile value of the recording has become.
type bindings struct {
	identities Pairing

	mu      sync.RWMutex      // replies are rebound outside the matcher's lock
	values  map[string]string // recorded to sent
	lengths []int             // of the recorded values that have changed
}

// IsCommon reports a value such as 7 or true, which a reply may well hold for
// reasons of its own. It may change, but is not rebound.
func IsCommon(value string) bool {
	return len(value) < 3 || value == "true" || value == "false" || value == "null"
}

func (b *bindings) note(recorded, sent string) {
	if IsCommon(recorded) {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.values == nil {
		b.values = map[string]string{}
	}
	if b.values[recorded] = sent; recorded != sent {
		b.lengths = rewrite.WithLength(b.lengths, len(recorded))
	}
}

func (b *bindings) lookup(recorded string) (string, bool) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	sent, ok := b.values[recorded]
	return sent, ok
}

// adopt adds the bindings of a request that matched.
func (b *bindings) adopt(more *bindings) {
	for recorded, sent := range more.identities.Sent {
		b.identities.Tie(recorded, sent)
	}
	for recorded, sent := range more.values {
		b.note(recorded, sent)
	}
}

// rebinder returns what writes recorded text as this run would, or nil if no
// value has changed. The request's own bindings outrank those of earlier ones.
func (c *comparison) rebinder() rewrite.Finder {
	lengths := c.known.lengths
	for _, length := range c.found.lengths {
		lengths = rewrite.WithLength(lengths, length)
	}
	if len(lengths) == 0 {
		return nil
	}
	return rewrite.Lookup(lengths, func(recorded string) (string, bool) {
		sent, ok := c.found.values[recorded]
		if !ok {
			sent, ok = c.known.lookup(recorded)
		}
		return sent, ok && sent != recorded
	})
}
