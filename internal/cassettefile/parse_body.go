package cassettefile

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/pieces"
)

// body reads the pieces of a body, if one comes next.
func (p *parser) body() (body pieces.List, streamed bool) {
	count, streamed := strings.CutPrefix(p.line, streamLabel)
	if !streamed {
		var ok bool
		if count, ok = strings.CutPrefix(p.line, bodyLabel); !ok {
			return nil, false
		}
	}
	count, _, _ = strings.Cut(count, " ")
	n, _ := p.count(count, "the number of pieces that follow", 0, len(p.rest)/len("||\n"))
	texts := make([]string, 0, n) // the middles of all runs
	runs := make(pieces.List, 0, 16)
	addRun := func(around affixes, from int) {
		if last := len(runs) - 1; last >= 0 && around == (affixes{runs[last].Prefix, runs[last].Suffix}) {
			from, runs = from-len(runs[last].Middles), runs[:last]
		}
		runs = append(runs, pieces.Run{Prefix: around.prefix, Suffix: around.suffix, Middles: slices.Clip(texts[from:])})
	}
	var stated affixes
	size := 0
	for p.next(); len(texts) < n && p.err == nil; {
		switch from := len(texts); {
		case strings.HasPrefix(p.line, "+"):
			texts, size = p.run(texts, stated, size)
			addRun(stated, from)
			continue
		case strings.HasPrefix(p.line, "|"):
			text, end := p.whole()
			texts = append(texts, text)
			addRun(affixes{suffix: end}, from)
		case strings.HasPrefix(p.line, prefixLabel):
			stated.prefix = p.text(prefixLabel)
		case strings.HasPrefix(p.line, suffixLabel):
			stated.suffix = p.text(suffixLabel)
		case strings.HasPrefix(p.line, binaryLabel):
			data, err := base64.StdEncoding.DecodeString(p.line[len(binaryLabel):])
			if err != nil {
				p.fail("the line is damaged: %v", err)
			}
			texts = append(texts, string(data))
			addRun(affixes{}, from)
		default:
			p.unexpected(fmt.Sprintf("piece %d of %d", len(texts)+1, n))
		}
		p.next()
	}
	if strings.HasPrefix(p.line, "+") || strings.HasPrefix(p.line, "|") || strings.HasPrefix(p.line, binaryLabel) {
		p.fail("the body has more pieces than the %d that it announces", n)
	}
	return append(body, runs...), streamed
}

// run reads the middles of pieces that share their affixes, as far as there is room for them.
func (p *parser) run(middles []string, shared affixes, bodySize int) ([]string, int) {
	if shared.size() == 0 {
		p.fail("no prefix or suffix comes before this piece")
	}
	for ; len(middles) < cap(middles) && strings.HasPrefix(p.line, "+"); p.next() {
		from := len(middles)
		middles = p.plainMiddles(append(middles, p.text("+")))
		added := pieces.List{{Prefix: shared.prefix, Suffix: shared.suffix, Middles: middles[from:]}}
		bodySize += added.Size()
		p.expand(added.Count()*shared.size(), bodySize)
	}
	return middles, bodySize
}

// plainMiddles takes the next lines for as long as they are a middle between
// its bars and nothing else: no sign, no space to trim. Most of a cassette's lines are.
func (p *parser) plainMiddles(middles []string) []string {
	rest, before := p.rest, len(middles)
	for len(middles) < cap(middles) && strings.HasPrefix(rest, "+|") {
		end := 2
		for end < len(rest) && rest[end] != '\n' && rest[end] != signLF[0] {
			end++
		}
		if end == 2 || !strings.HasPrefix(rest[end-1:], "|\n") {
			break
		}
		middles, rest = append(middles, rest[2:end-1]), rest[end+1:]
	}
	p.rest, p.number = rest, p.number+len(middles)-before
	return middles
}

// whole reads a piece that is written out, on one line or several. The blank
// line that ends an event comes apart, since the rest then needs no copy.
func (p *parser) whole() (text, end string) {
	var start strings.Builder
	for ; strings.HasPrefix(p.line, "|") && strings.HasSuffix(p.line, signLF); p.next() {
		start.WriteString(withoutSigns(strings.TrimSuffix(p.line[1:], signLF)))
		start.WriteByte('\n')
	}
	last, isEvent := strings.CutSuffix(p.between(""), signLF+signLF)
	if isEvent {
		end = "\n\n"
	}
	return start.String() + withoutSigns(last), end
}

// text reads what stands between the bars that follow label.
func (p *parser) text(label string) string { return withoutSigns(p.between(label)) }

func (p *parser) between(label string) string {
	s := p.line[len(label):]
	if len(s) < 2 || s[0] != '|' || s[len(s)-1] != '|' {
		p.unexpected("text between two bars")
		return ""
	}
	return s[1 : len(s)-1]
}

func withoutSigns(s string) string {
	if strings.IndexByte(s, signLF[0]) < 0 { // both signs start with this byte
		return s
	}
	return strings.ReplaceAll(strings.ReplaceAll(s, signLF, "\n"), signCR, "\r")
}
