// Package behaviour reads a recording as what the model saw and said, and
// compares two such readings.
//
// A comparison looks first at what package llm can name: prompts, tools, calls
// and answers. Behind that it compares the requests themselves, so that a field
// which llm does not know still counts. It reports a difference once, where it
// arises, and not again in each request that repeats it.
package behaviour

import (
	"crypto/sha256"
	"encoding/binary"
	"strings"

	"github.com/understudy/understudy/internal/match"
	"github.com/understudy/understudy/llm"
)

// A Fact is one thing that a step sent or got.
type Fact struct {
	Kind llm.EntryKind
	Name string // of the tool or setting, if there is one
	Text string

	compared string // Text without what is incidental
	masked          // its sum is equal for facts that mean the same
}

// The kinds of fact, beside those of an outline.
const (
	KindAnswer      llm.EntryKind = "answer"
	KindTool        llm.EntryKind = "tool"
	KindSchema      llm.EntryKind = "schema of"
	KindSetting     llm.EntryKind = "setting"
	KindField       llm.EntryKind = "request field"
	KindDetails     llm.EntryKind = "reply details"
	KindAlternative llm.EntryKind = "alternative"
	KindSent        llm.EntryKind = "request body"
	KindReceived    llm.EntryKind = "response body"
	KindVolatile    llm.EntryKind = "volatile value in"
	KindTokens      llm.EntryKind = "tokens"
)

func newFact(kind llm.EntryKind, name, text string) Fact {
	return Fact{Kind: kind, Name: name, Text: text}.meaning(text)
}

// meaning returns f to be compared by another text than it shows.
func (f Fact) meaning(compared string) Fact {
	f.compared, f.sum = compared, sumOf(string(f.Kind), f.Name, compared)
	return f
}

// newData is newFact for text that may be JSON, whose spelling says nothing.
func newData(kind llm.EntryKind, name, text string) Fact {
	return newFact(kind, name, match.SpellBody("", text))
}

// Label returns the kind and the name.
func (f Fact) Label() string { return strings.TrimSuffix(string(f.Kind)+" "+f.Name, " ") }

func sameMeaning(a, b Fact) bool { return a.sum == b.sum }

func sameLabel(a, b Fact) bool { return a.Kind == b.Kind && a.Name == b.Name }

// A digest is the same on every run, so what is ordered by it is stable.
type digest [sha256.Size]byte

func sumOf(texts ...string) digest {
	joined := make([]byte, 0, 512)
	for _, text := range texts {
		joined = append(binary.AppendUvarint(joined, uint64(len(text))), text...)
	}
	return sha256.Sum256(joined)
}

func (d digest) and(more digest) digest {
	var both [2 * sha256.Size]byte
	copy(both[copy(both[:], d[:]):], more[:])
	return sha256.Sum256(both[:])
}

func sumFacts(facts []Fact) digest {
	var sum digest
	for _, fact := range facts {
		sum = sum.and(fact.sum)
	}
	return sum
}
