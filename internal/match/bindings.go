package match

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// A pairing ties recorded values to those of this run, one to one.
type pairing struct{ sent, recorded map[string]string }

// rival returns what recorded or sent is already tied to, if not to each other.
func (p *pairing) rival(recorded, sent string) (wasRecorded, wasSent string, found bool) {
	if other, ok := p.sent[recorded]; ok && other != sent {
		return recorded, other, true
	}
	if other, ok := p.recorded[sent]; ok && other != recorded {
		return other, sent, true
	}
	return "", "", false
}

func (p *pairing) tie(recorded, sent string) {
	if p.sent == nil {
		p.sent, p.recorded = map[string]string{}, map[string]string{}
	}
	p.sent[recorded], p.recorded[sent] = sent, recorded
}

// bindings say what each volatile value of the recording has become.
type bindings struct {
	identities pairing
	changed    map[string]string // recorded to sent, where they differ
}

// shortestRebound keeps a value such as 7 from being replaced all over a reply.
const shortestRebound = 3

func (b *bindings) note(recorded, sent string) {
	if len(recorded) < shortestRebound {
		return
	}
	if b.changed == nil {
		b.changed = map[string]string{}
	}
	b.changed[recorded] = sent
}

// adopt adds the bindings of a request that matched.
func (b *bindings) adopt(more *bindings) {
	for recorded, sent := range more.identities.sent {
		b.identities.tie(recorded, sent)
	}
	for recorded, sent := range more.changed {
		if recorded == sent {
			delete(b.changed, recorded)
		} else {
			b.note(recorded, sent)
		}
	}
}

// rebind returns recorded text as this run would write it. Later bindings win.
func rebind(recorded string, all ...*bindings) string {
	present := map[string]string{}
	for _, b := range all {
		for old, now := range b.changed {
			if strings.Contains(recorded, old) {
				present[old] = now
			}
		}
	}
	if len(present) == 0 {
		return recorded
	}
	var pairs []string
	for _, old := range slices.SortedFunc(maps.Keys(present), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		pairs = append(pairs, old, present[old])
	}
	return strings.NewReplacer(pairs...).Replace(recorded)
}
