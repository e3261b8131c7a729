package behaviour

import (
	"fmt"
	"slices"

	"github.com/understudy/understudy/internal/match"
	"github.com/understudy/understudy/llm"
)

// Compare returns every step of both runs, conversation by conversation.
// Afterwards the runs' facts stay without the volatile values.
func Compare(a, b *Run, volatile match.Volatile) []Row {
	masker := maskRuns(volatile, a, b)
	history := newHistoryReader(masker)
	var rows []Row
	diverged := false
	for _, pair := range pairThreads(threadsOf(a, history), threadsOf(b, history)) {
		c := comparison{history: history}
		for _, row := range rowsOf(pair[0], pair[1]) {
			rows = append(rows, c.complete(row))
		}
		diverged = diverged || c.diverged
	}
	if !diverged {
		checkOrigins(rows)
	}
	if masker != nil {
		checkVolatile(rows)
	}
	return rows
}

// A comparison goes through one pair of threads.
type comparison struct {
	history  *historyReader
	settings [2]digest          // of the last steps compared
	standing map[[2]digest]bool // the settings that differed there
	diverged bool               // more than tokens has differed
}

// complete adds to a row the differences that its prompts and replies do not show.
func (c *comparison) complete(row Row) Row {
	if row.A == nil || row.B == nil {
		c.diverged = true
		return row
	}
	settings := c.newSettings(row.A, row.B)
	newSystem := slices.ContainsFunc(settings, func(p Pair) bool { return p.Either().Kind == llm.EntrySystem })
	if row.replies && !newSystem && comparableHistories(row.A, row.B) {
		// Once the runs have parted, what they trim may have been reported already.
		was, is := c.history.describe(row.A, c.diverged), c.history.describe(row.B, c.diverged)
		if sameMeaning(was, is) {
			row.history = []Pair{{&was, &is}}
		} else {
			settings = append(settings, Pair{&was, &is})
		}
	}
	row.Pairs = append(settings, row.Pairs...)
	// An earlier change shifts the count of every later step, which the totals show.
	countsTell := !c.diverged || row.Changed()
	c.diverged = c.diverged || row.Changed()
	// A stream may report no usage at all.
	if was, is := row.A.Tokens(), row.B.Tokens(); row.replies && countsTell && was != is && was != "" && is != "" {
		row.Pairs = append(row.Pairs, Pair{new(newFact(KindTokens, "", was)), new(newFact(KindTokens, "", is))})
	}
	return row
}

// comparableHistories reports whether nothing that is reported elsewhere makes
// two requests add different messages.
func comparableHistories(a, b *Step) bool {
	return a.Dialect == b.Dialect && a.sums.prompt == b.sums.prompt && a.Previous.said() == b.Previous.said()
}

// newSettings returns the settings that differ, except those that differed in
// the same way at the step before.
func (c *comparison) newSettings(a, b *Step) []Pair {
	both := [2]digest{a.sums.settings, b.sums.settings}
	if both == c.settings {
		return nil
	}
	changes := Row{Pairs: pairFacts(a.Settings, b.Settings)}.Changes()
	differs := map[llm.EntryKind]bool{}
	for _, p := range changes {
		differs[p.Either().Kind] = true
	}
	differs[KindTool] = differs[KindTool] || differs[KindSchema]
	before := c.standing
	c.settings, c.standing = both, map[[2]digest]bool{}
	return slices.DeleteFunc(changes, func(p Pair) bool {
		if fact := p.Either(); fact.Kind == KindField && (a.Dialect != b.Dialect || differs[restated[fact.Name]]) {
			return true
		}
		var key [2]digest
		for i, fact := range []*Fact{p.A, p.B} {
			if fact != nil {
				key[i] = fact.sum
			}
		}
		c.standing[key] = true
		return before[key]
	})
}

// checkOrigins is for runs whose steps all agree. Their requests are then the
// same unless they build on different steps, or tie results to different calls.
func checkOrigins(rows []Row) {
	var ids idReader
	for i, row := range rows {
		was, is := ids.crossedResults(row.A), ids.crossedResults(row.B)
		if row.A.sums.lineage != row.B.sums.lineage {
			was, is = origin(row.A, "first"), origin(row.B, "second")
		}
		if !sameMeaning(was, is) {
			rows[i].Pairs = append([]Pair{{&was, &is}}, row.Pairs...)
			return
		}
	}
}

func origin(s *Step, run string) Fact {
	if s.Previous == nil {
		return newFact(llm.EntryHistory, "", "starts a conversation")
	}
	return newFact(llm.EntryHistory, "", fmt.Sprintf("follows step %d of the %s run", s.Previous.Number, run))
}
