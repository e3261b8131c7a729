package match

import (
	"cmp"
	"slices"

	"github.com/understudy/understudy/internal/traffic"
)

// A Miss says why no exchange answers a request.
type Miss struct {
	Nearest     int          // the index of the most similar exchange; -1 if the recording is empty
	Used        bool         // an earlier request took that exchange
	Differences []Difference // from that exchange; none if the request is a repeat of it
}

// A Difference is one place where a request departs from a recorded one. Its
// texts are short and safe to print.
type Difference struct {
	Place          string
	Recorded, Sent string
	Reason         string // why a value that may change may not change like this, if so
	Looks          Looks
}

// Looks is what the two values of a difference appear to be.
type Looks uint8

// The appearances.
const (
	LikeAnything Looks = iota
	LikeUUID
	LikeTimestamp
)

// mostRivals is how many equally distant exchanges get a closer look.
const mostRivals = 300

func (m *Matcher) miss(req traffic.Request, sent *form) *Miss {
	if len(m.exchanges) == 0 {
		return &Miss{Nearest: -1}
	}
	type rival struct {
		index, distance int
		*comparison
	}
	rivals := make([]rival, len(m.forms))
	for i, recorded := range m.forms {
		rivals[i] = rival{index: i, distance: distance(recorded, sent)}
		if m.used[i] && rivals[i].distance > 0 {
			rivals[i].distance += usedPenalty
		}
	}
	byDistance := func(a, b rival) int { return cmp.Compare(a.distance, b.distance) }
	least := slices.MinFunc(rivals, byDistance).distance
	rivals = slices.DeleteFunc(rivals, func(r rival) bool { return r.distance > least })
	rivals = rivals[:min(len(rivals), mostRivals)]
	for i, r := range rivals {
		c := compare(m.forms[r.index], sent, m.finder, &m.bindings)
		rivals[i] = rival{r.index, c.differingBytes(), c}
	}
	nearest := slices.MinFunc(rivals, byDistance)
	miss := &Miss{Nearest: nearest.index, Used: m.used[nearest.index]}
	labels := labeller{m.dialect(req), req, m.exchanges[nearest.index].Request, map[labelKey]string{}}
	for _, at := range nearest.mismatches {
		miss.Differences = append(miss.Differences, describe(at, labels))
	}
	return miss
}

// What each kind of difference adds to the distance between two requests.
const (
	changedItem = 2
	usedPenalty = 3 // an exchange that still waits is the likelier intent
	missingItem = 4
	otherRoute  = 1 << 20
)

// distance is a rough count of differences, from the hashes alone.
func distance(recorded, sent *form) int {
	total := 0
	for _, part := range []string{"method", "URL path"} {
		if recorded.head.get(part).sums.meaning != sent.head.get(part).sums.meaning {
			total += otherRoute
		}
	}
	if recorded.head.sums.meaning != sent.head.sums.meaning {
		total += changedItem
	}
	if recorded.body.sums.meaning == sent.body.sums.meaning {
		return total
	}
	total += changedItem
	for i, key := range recorded.body.keys {
		at, found := slices.BinarySearch(sent.body.keys, key)
		if !found {
			total += missingItem
			continue
		}
		total += memberDistance(recorded.body.items[i], sent.body.items[at])
	}
	return total + missingItem*max(len(sent.body.keys)-len(recorded.body.keys), 0)
}

func memberDistance(recorded, sent *value) int {
	if recorded.sums.meaning == sent.sums.meaning {
		return 0
	}
	if recorded.kind != list || sent.kind != list {
		return changedItem
	}
	shorter := min(len(recorded.items), len(sent.items))
	total := missingItem * (len(recorded.items) + len(sent.items) - 2*shorter)
	for i := range shorter {
		if recorded.items[i].sums.meaning != sent.items[i].sums.meaning {
			total += changedItem
		}
	}
	return total
}

func (c *comparison) differingBytes() int {
	total := 0
	for _, m := range c.mismatches {
		recorded, sent := plain(m.recorded), plain(m.sent)
		prefix, suffix := commonEnds(recorded, sent)
		total += 1 + max(len(recorded), len(sent)) - prefix - suffix
	}
	return total
}
