package cassette

import (
	"encoding/base64"
	"fmt"
	"strings"
)

// body reads the pieces of a body, if one comes next.
func (p *parser) body() (pieces []string, streamed bool) {
	count, streamed := strings.CutPrefix(p.line, streamLabel)
	if !streamed {
		var ok bool
		if count, ok = strings.CutPrefix(p.line, bodyLabel); !ok {
			return nil, false
		}
	}
	count, _, _ = strings.Cut(count, " ")
	n, _ := p.count(count, "the number of pieces that follow", 0, len(p.rest)/len("||\n"))
	if n > 0 {
		pieces = make([]string, 0, n)
	}
	var stated affixes
	size := 0
	for p.next(); len(pieces) < n && p.err == nil; {
		switch {
		case strings.HasPrefix(p.line, "+"):
			pieces, size = p.run(pieces, n, stated, size)
			continue
		case strings.HasPrefix(p.line, "|"):
			pieces = append(pieces, p.whole())
		case strings.HasPrefix(p.line, prefixLabel):
			stated.prefix = p.text(prefixLabel)
		case strings.HasPrefix(p.line, suffixLabel):
			stated.suffix = p.text(suffixLabel)
		case strings.HasPrefix(p.line, binaryLabel):
			data, err := base64.StdEncoding.DecodeString(p.line[len(binaryLabel):])
			if err != nil {
				p.fail("the line is damaged: %v", err)
			}
			pieces = append(pieces, string(data))
		default:
			p.unexpected(fmt.Sprintf("piece %d of %d", len(pieces)+1, n))
		}
		p.next()
	}
	if strings.HasPrefix(p.line, "+") || strings.HasPrefix(p.line, "|") || strings.HasPrefix(p.line, binaryLabel) {
		p.fail("the body has more pieces than the %d that it announces", n)
	}
	return pieces, streamed
}

// run reads the pieces that share their affixes, up to a total of most, into one allocation.
func (p *parser) run(pieces []string, most int, shared affixes, bodySize int) ([]string, int) {
	if shared.size() == 0 {
		p.fail("no prefix or suffix comes before this piece")
	}
	first, size := len(pieces), 0
	for ; len(pieces) < most && strings.HasPrefix(p.line, "+"); p.next() {
		middle := p.text("+")
		pieces, size = append(pieces, middle), size+shared.size()+len(middle)
		p.expand(shared.size(), bodySize+size)
	}
	if p.err != nil {
		return nil, 0
	}
	var all strings.Builder
	all.Grow(size)
	for i := first; i < len(pieces); i++ {
		start := all.Len()
		all.WriteString(shared.prefix)
		all.WriteString(pieces[i])
		all.WriteString(shared.suffix)
		pieces[i] = all.String()[start:]
	}
	return pieces, bodySize + size
}

// whole reads a piece that is written out, on one line or several.
func (p *parser) whole() string {
	var start strings.Builder
	for ; strings.HasPrefix(p.line, "|") && strings.HasSuffix(p.line, signLF); p.next() {
		start.WriteString(withoutSigns(strings.TrimSuffix(p.line[1:], signLF)))
		start.WriteByte('\n')
	}
	return start.String() + p.text("")
}

// text reads what stands between the bars that follow label.
func (p *parser) text(label string) string {
	s := p.line[len(label):]
	if len(s) < 2 || s[0] != '|' || s[len(s)-1] != '|' {
		p.unexpected("text between two bars")
		return ""
	}
	return withoutSigns(s[1 : len(s)-1])
}

func withoutSigns(s string) string {
	if strings.IndexByte(s, signLF[0]) < 0 { // both signs start with this byte
		return s
	}
	return strings.ReplaceAll(strings.ReplaceAll(s, signLF, "\n"), signCR, "\r")
}
