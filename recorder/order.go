package recorder

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"hash/maphash"
	"io"
	"slices"

	"github.com/understudy/understudy/internal/cassettefile"
	"github.com/understudy/understudy/internal/match"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/recorder/cassette"
)

// A span is the exchanges from start up to end, in order of arrival.
type span struct{ start, end int }

// races returns, for each request that was still waiting for its response when
// others came, the span of them all. Their order was chance.
func (r *Recorder) races() []span {
	r.mu.Lock()
	defer r.mu.Unlock()
	var races []span
	for i, e := range r.exchanges {
		if e.arrivedByAnswer > i+1 {
			races = append(races, span{i, e.arrivedByAnswer})
		}
	}
	return races
}

// A rank places an exchange by its content: a conversation's steps together and
// in order, and other traffic before them.
type rank struct {
	opening  string // the model's name and the first message; empty for other traffic
	messages int
	digest   [sha256.Size]byte
}

func (a rank) compare(b rank) int {
	return cmp.Or(cmp.Compare(a.opening, b.opening), a.messages-b.messages, bytes.Compare(a.digest[:], b.digest[:]))
}

// ranks gives requests that mean the same one rank, since replay answers them in recorded order.
func (r *Recorder) ranks(run *cassette.Cassette) []rank {
	meanings, steps := match.New(run.Exchanges, r.volatile).Meanings(), run.Transcript().Steps
	ranks, known := make([]rank, len(steps)), map[uint64]rank{}
	for i, e := range run.Exchanges {
		if _, ok := known[meanings[i]]; !ok {
			text := e.Request.Method + " " + e.Request.URL.String() + " " + e.Request.Body()
			known[meanings[i]] = rank{opening(steps[i].Request), len(steps[i].Request.Messages), sha256.Sum256([]byte(text))}
		}
		ranks[i] = known[meanings[i]]
	}
	return ranks
}

func opening(req llm.Request) string {
	if len(req.Messages) == 0 {
		return ""
	}
	return req.Model + "\n" + req.Messages[0].Text()
}

// sorted returns the run with each race sorted by rank. The rest stays in place.
func (r *Recorder) sorted(run *cassette.Cassette, races []span) *cassette.Cassette {
	if len(races) == 0 {
		return run
	}
	ranks := r.ranks(run)
	order := make([]int, len(ranks))
	for i := range order {
		order[i] = i
	}
	for _, s := range widen(races, ranks) {
		slices.SortStableFunc(order[s.start:s.end], func(a, b int) int { return ranks[a].compare(ranks[b]) })
	}
	sorted := &cassette.Cassette{Source: run.Source}
	for _, i := range order {
		sorted.Exchanges = append(sorted.Exchanges, run.Exchanges[i])
	}
	return sorted
}

// widen joins races that overlap, and adds the whole of each conversation that
// took part, since which of its steps raced was chance too.
func widen(races []span, ranks []rank) []span {
	conversations := map[string]span{}
	for i, rank := range ranks {
		if whole, ok := conversations[rank.opening]; ok {
			conversations[rank.opening] = span{whole.start, i + 1}
		} else if rank.opening != "" {
			conversations[rank.opening] = span{i, i + 1}
		}
	}
	spans := join(races)
	for _, race := range spans {
		for _, rank := range ranks[race.start:race.end] {
			if whole, ok := conversations[rank.opening]; ok {
				spans = append(spans, whole)
			}
		}
	}
	return join(spans)
}

func join(spans []span) []span {
	var joined []span
	for _, s := range slices.SortedFunc(slices.Values(spans), func(a, b span) int { return a.start - b.start }) {
		if last := len(joined) - 1; last >= 0 && s.start < joined[last].end {
			joined[last].end = max(joined[last].end, s.end)
		} else {
			joined = append(joined, s)
		}
	}
	return joined
}

// isChain reports whether each step follows the one before, so that there is no other order.
func isChain(outline llm.Outline) bool {
	return !slices.ContainsFunc(outline, func(e llm.Entry) bool { return e.Kind == llm.EntryStep && e.Previous != e.Step-1 })
}

// inOrder returns the run in an order that owes nothing to chance. Goroutines
// that happen not to overlap look like a sequence, so a cassette that holds the
// same exchanges, in any order that replays alike, keeps its order.
func (r *Recorder) inOrder(run *cassette.Cassette) *cassette.Cassette {
	run = r.sorted(run, r.races())
	if file, err := cassettefile.LoadOwn(r.file); err != nil || !mayBeShuffled(file, cassettefile.Of(run.Exchanges)) {
		return run
	}
	old, err := cassette.Load(r.file)
	if err != nil {
		return run
	}
	fresh, err := cassette.Parse(r.path, run.Marshal()) // spelt as the old one is
	all := []span{{0, len(old.Exchanges)}}
	if err != nil || !bytes.Equal(r.sorted(old, all).Marshal(), r.sorted(fresh, all).Marshal()) {
		return run
	}
	return old
}

// mayBeShuffled reports whether b could be a's exchanges in another order, going by
// their responses alone. That spares most recordings the full comparison.
func mayBeShuffled(a, b *cassettefile.File) bool {
	var hash maphash.Hash
	buffer := make([]byte, 1<<10)
	sums := func(f *cassettefile.File) []uint64 {
		sums := make([]uint64, len(f.Bodies))
		for i, body := range f.Bodies {
			hash.Reset()
			_, _ = io.CopyBuffer(&hash, new(body.Reader()), buffer) // neither fails
			sums[i] = hash.Sum64()
		}
		return sums
	}
	if len(a.Bodies) != len(b.Bodies) {
		return false
	}
	ofA, ofB := sums(a), sums(b)
	moved := !slices.Equal(ofA, ofB)
	slices.Sort(ofA)
	slices.Sort(ofB)
	return slices.Equal(ofA, ofB) && (moved || len(slices.Compact(ofA)) < len(ofB))
}
