package cassettefile

import (
	"encoding/base64"
	"strings"

	"github.com/understudy/understudy/internal/display"
)

// body writes pieces so that their bytes and boundaries can be read back.
func (w *writer) body(pieces []string, streamed bool) {
	label := bodyLabel
	if streamed {
		label = streamLabel
	}
	w.line(label, display.Count(len(pieces), "piece"))
	var stated affixes
	for len(pieces) > 0 {
		if !isText(pieces[0]) {
			w.line(binaryLabel, base64.StdEncoding.EncodeToString([]byte(pieces[0])))
			pieces = pieces[1:]
			continue
		}
		shared, n := alike(pieces)
		if n == 1 {
			w.whole(pieces[0], !streamed)
			pieces = pieces[1:]
			continue
		}
		if shared.prefix != stated.prefix {
			w.text(prefixLabel, shared.prefix)
		}
		if shared.suffix != stated.suffix {
			w.text(suffixLabel, shared.suffix)
		}
		for _, piece := range pieces[:n] {
			w.text("+", shared.middle(piece))
		}
		stated, pieces = shared, pieces[n:]
	}
}

// text writes s between bars, which keep editors from trimming its spaces.
func (w *writer) text(label, s string) { w.line(label, "|", withSigns(s), "|") }

func (w *writer) whole(piece string, keepLines bool) {
	for keepLines {
		line, rest, _ := strings.Cut(piece, "\n")
		if rest == "" {
			break
		}
		w.line("|", withSigns(line), signLF)
		piece = rest
	}
	w.text("", piece)
}

// affixes are what neighbouring events start and end with.
type affixes struct{ prefix, suffix string }

func (a affixes) size() int { return len(a.prefix) + len(a.suffix) }

func (a affixes) middle(piece string) string { return piece[len(a.prefix) : len(piece)-len(a.suffix)] }

// worthStating is the least that events must share to be written as a run.
const worthStating = 24

// alike returns how many of the leading pieces to write as one run, and what they share.
func alike(pieces []string) (affixes, int) {
	if len(pieces) < 2 {
		return affixes{}, 1
	}
	shared := affixesOf(pieces[0], pieces[1])
	// A stream's opening event would spoil the run that follows it.
	if len(pieces) > 2 && affixesOf(pieces[1], pieces[2]).size() > shared.size()+4 {
		return affixes{}, 1
	}
	n := 1
	for ; n < len(pieces); n++ {
		narrower := shared.within(pieces[n])
		if lost := shared.size() - narrower.size(); narrower.size() < worthStating || lost*n > narrower.size() {
			break
		}
		if !isText(narrower.middle(pieces[n])) { // the affixes are whole characters of the first piece
			break
		}
		shared = narrower
	}
	return shared, n
}

func affixesOf(a, b string) affixes {
	prefix := affixes{prefix: a}.within(b).prefix
	return affixes{prefix, a[len(prefix):]}.within(b)
}

// within returns as much of a as piece has. It cuts at JSON punctuation, so that
// words and characters stay whole.
func (a affixes) within(piece string) affixes {
	if !strings.HasPrefix(piece, a.prefix) {
		n := 0
		for n < len(piece) && a.prefix[n] == piece[n] {
			n++
		}
		a.prefix = piece[:strings.LastIndexByte(piece[:n], '"')+1]
	}
	if piece = piece[len(a.prefix):]; !strings.HasSuffix(piece, a.suffix) {
		n := 0
		for n < len(piece) && a.suffix[len(a.suffix)-1-n] == piece[len(piece)-1-n] {
			n++
		}
		common := piece[len(piece)-n:]
		a.suffix = ""
		if start := strings.IndexAny(common, "\"}\r\n"); start >= 0 {
			a.suffix = common[start:]
		}
	}
	return a
}
