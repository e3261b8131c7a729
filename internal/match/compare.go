package match

import (
	"fmt"
	"slices"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/rewrite"
)

// mostMismatches is where a comparison gives up.
const mostMismatches = 50

// A mismatch is one place where two requests differ.
type mismatch struct {
	inBody         bool
	path           []step // through the request that was sent, as far as it goes
	recorded, sent *value // nil where absent
	reason         string // why values that may change may not change like this
}

// A comparison decides whether a request means the same as a recorded one.
type comparison struct {
	finder *Finder
	known  *bindings // from earlier requests
	found  bindings  // in this one
	calls  Pairing
	// sameIDs is true if every call id is as recorded, so that none needs pairing.
	sameIDs    bool
	inBody     bool
	path       []step
	mismatches []mismatch
}

func compare(recorded, sent *form, f *Finder, known *bindings) *comparison {
	c := &comparison{finder: f, known: known, sameIDs: recorded.body.sums.ids == sent.body.sums.ids}
	if recorded.host != nil && sent.host != nil {
		c.at(fieldStep("host", sent.host), recorded.host, sent.host)
	}
	c.values(recorded.head, sent.head)
	c.inBody = true
	c.values(recorded.body, sent.body)
	// A value at a volatile path may be repeated in a place that was compared before it.
	c.mismatches = slices.DeleteFunc(c.mismatches, func(m mismatch) bool {
		return len(c.mismatches) < mostMismatches && m.reason == "" && c.isEcho(m.recorded, m.sent)
	})
	return c
}

func (c *comparison) matched() bool { return len(c.mismatches) == 0 }

func (c *comparison) fail(recorded, sent *value, reason string) {
	c.mismatches = append(c.mismatches, mismatch{c.inBody, slices.Clone(c.path), recorded, sent, reason})
}

func (c *comparison) at(s step, recorded, sent *value) {
	if len(c.mismatches) < mostMismatches && !c.plainlyEqual(recorded, sent) {
		c.path = append(c.path, s)
		c.values(recorded, sent)
		c.path = c.path[:len(c.path)-1]
	}
}

// plainlyEqual reports equal values that hold nothing to pair or bind.
func (c *comparison) plainlyEqual(recorded, sent *value) bool {
	return recorded != nil && sent != nil && recorded.sums == sent.sums && recorded.sums.values == 0 && (c.sameIDs || recorded.sums.ids == 0)
}

func (c *comparison) values(recorded, sent *value) {
	switch {
	case recorded == nil || sent == nil || recorded.kind != sent.kind || recorded.embedded != sent.embedded:
		c.fail(recorded, sent, "")
	case recorded.kind == object:
		c.objects(recorded, sent)
	case recorded.kind == list:
		c.lists(recorded, sent)
	case recorded.kind == bag:
		c.bags(recorded, sent)
	case recorded.kind == callID || recorded.kind == resultID:
		c.ids(recorded, sent)
	case recorded.sums.meaning == sent.sums.meaning && len(recorded.marks) == len(sent.marks):
		c.bind(recorded, sent)
	case !c.isEcho(recorded, sent):
		c.fail(recorded, sent, "")
	}
}

func (c *comparison) objects(recorded, sent *value) {
	for r, s := 0, 0; r < len(recorded.keys) || s < len(sent.keys); {
		switch {
		case s == len(sent.keys) || r < len(recorded.keys) && recorded.keys[r] < sent.keys[s]:
			c.at(recorded.step(r), recorded.items[r], nil)
			r++
		case r == len(recorded.keys) || sent.keys[s] < recorded.keys[r]:
			c.at(sent.step(s), nil, sent.items[s])
			s++
		default:
			c.at(sent.step(s), recorded.items[r], sent.items[s])
			r, s = r+1, s+1
		}
	}
}

// lists lines the items up from both ends, so that one inserted message is one mismatch.
func (c *comparison) lists(recorded, sent *value) {
	r, s := recorded.items, sent.items
	shorter, tail := min(len(r), len(s)), 0
	for len(r) != len(s) && tail < shorter && r[len(r)-1-tail].sums.meaning == s[len(s)-1-tail].sums.meaning {
		tail++
	}
	for i := range shorter - tail {
		c.at(sent.step(i), r[i], s[i])
	}
	for i := shorter - tail; i < len(r)-tail; i++ {
		c.at(recorded.step(i), r[i], nil)
	}
	for i := shorter - tail; i < len(s)-tail; i++ {
		c.at(sent.step(i), nil, s[i])
	}
	for ; tail > 0; tail-- {
		c.at(sent.step(len(s)-tail), r[len(r)-tail], s[len(s)-tail])
	}
}

// bags pairs the items that are alike, in ever looser senses.
func (c *comparison) bags(recorded, sent *value) {
	partners := make([]*value, len(sent.items))
	taken := make([]bool, len(recorded.items))
	for _, likeness := range []func(*value) sums{
		func(v *value) sums { return v.sums },
		func(v *value) sums { return sums{meaning: v.sums.meaning} },
		func(v *value) sums { return sums{meaning: hash(nameOf(v))} },
	} {
		waiting := map[sums][]int{}
		for r, item := range recorded.items {
			if !taken[r] {
				waiting[likeness(item)] = append(waiting[likeness(item)], r)
			}
		}
		for s, item := range sent.items {
			if queue := waiting[likeness(item)]; partners[s] == nil && len(queue) > 0 {
				partners[s], taken[queue[0]], waiting[likeness(item)] = recorded.items[queue[0]], true, queue[1:]
			}
		}
	}
	for s, item := range sent.items {
		c.at(sent.step(s), partners[s], item)
	}
	for r, item := range recorded.items {
		if !taken[r] {
			c.at(recorded.step(r), item, nil)
		}
	}
}

// nameOf returns the name of a tool, which dialects keep at the top or one level down.
func nameOf(v *value) string {
	for _, holder := range append([]*value{v}, v.items...) {
		if name := holder.get("name"); name != nil {
			return name.text
		}
	}
	return ""
}

func (c *comparison) ids(recorded, sent *value) {
	_, _, crossed := c.calls.Rival(recorded.text, sent.text)
	_, introduced := c.calls.Sent[recorded.text]
	switch {
	case c.sameIDs:
	case crossed:
		c.fail(recorded, sent, "Call ids may change, but calls and results must pair up as they did.")
	case recorded.kind == callID:
		c.calls.Tie(recorded.text, sent.text)
	case !introduced && recorded.text != sent.text: // the provider stores the call, and knows it by this id
		c.fail(recorded, sent, "The call is not in this request, so its id must be the provider's.")
	}
}

func (c *comparison) bind(recorded, sent *value) {
	for i, old := range recorded.marks {
		now := sent.marks[i]
		if recorded.kind == volatile || c.known.identities.Sent[old] != now {
			if !c.mayBind(recorded, sent, old, now) {
				return
			}
			c.found.note(old, now)
		}
	}
}

func (c *comparison) mayBind(recorded, sent *value, old, now string) bool {
	if recorded.kind == volatile || !IsIdentity(old) {
		return true
	}
	for _, identities := range []*Pairing{&c.known.identities, &c.found.identities} {
		if was, is, found := identities.Rival(old, now); found {
			c.fail(recorded, sent, fmt.Sprintf("A volatile value must change the same way everywhere, and the recorded %s became %s.", display.Quote(was), display.Quote(is)))
			return false
		}
	}
	c.found.identities.Tie(old, now)
	return true
}

// isEcho reports whether sent is recorded with its volatile values rebound. A
// value that was declared by its path comes back this way in the model's words.
func (c *comparison) isEcho(recorded, sent *value) bool {
	if recorded == nil || sent == nil || recorded.kind != sent.kind || recorded.kind != text && recorded.kind != literal {
		return false
	}
	rebind := c.rebinder()
	if rebind == nil {
		return false
	}
	rebound := rewrite.Apply(recorded.text, rebind(rewrite.Text{Value: recorded.text}))
	if rebound == recorded.text || rebound == sent.text {
		return rebound == sent.text
	}
	maskedRecorded, olds := c.finder.mask(rebound)
	maskedSent, nows := c.finder.mask(sent.text)
	return maskedRecorded == maskedSent && slices.EqualFunc(olds, nows, func(old, now string) bool {
		_, bound := c.known.identities.Recorded[old]
		return old == now || !bound
	})
}
