package cassette

import (
	"errors"
	"math"
	"net/http"
	"net/url"
	"strings"

	"github.com/understudy/understudy/internal/limit"
	"github.com/understudy/understudy/internal/traffic"
)

// Parse reads a cassette from data, and calls it name in errors. A file that is
// cut off, merge-conflicted, damaged or of a newer version is refused with its
// line and the cause.
func Parse(name string, data []byte) (*Cassette, error) {
	if len(data) > limit.Cassette {
		return nil, &limit.Error{What: name, Max: limit.Cassette}
	}
	return parse(name, string(data))
}

type parser struct {
	lines
	members  map[memberKey]*parsedMember
	lastURL  string
	url      url.URL
	expanded int // the bytes that references and affixes have been expanded to
}

func parse(name, text string) (*Cassette, error) {
	p := parser{lines: lines{name: name, rest: strings.TrimPrefix(text, "\uFEFF")}, members: map[memberKey]*parsedMember{}}
	c := &Cassette{Source: p.preamble()}
	for number := 1; p.line != "" && p.line != endMarker; number++ {
		c.Exchanges = append(c.Exchanges, Exchange{Request: p.request(number), Response: p.response(number)})
	}
	if p.expect(endMarker); p.line != "" {
		p.unexpected("nothing after the end marker")
	}
	if p.err != nil {
		return nil, p.err
	}
	return c, nil
}

func (p *parser) preamble() (source string) {
	p.next()
	p.version()
	if !strings.HasPrefix(p.rest, endMarker) && strings.LastIndex(p.rest, "\n"+endMarker) < 0 { // from the end, where it is
		for p.line != "" {
			p.next()
		}
		p.fail("the file is cut off: it lacks its last line, %q; restore it, or record it again", endMarker)
	}
	p.next()
	if quoted, ok := strings.CutPrefix(p.raw, sourceLabel); ok {
		source = p.unquote(strings.TrimSpace(quoted))
		p.next()
	}
	for p.line != "" && (p.raw[0] == ' ' || p.raw[0] == '\t') { // the conversation
		p.next()
	}
	return source
}

func (p *parser) version() {
	number, ok := strings.CutPrefix(p.line, magic)
	switch {
	case p.line == "":
		p.fail("the file is empty; restore it, or record it again")
	case !ok:
		p.unexpected(`"` + magic + `1" (understudy import converts the files of other recorders)`)
	default:
		if n, _ := p.count(number, "a version", 1, math.MaxInt); n > version {
			p.fail("the cassette has format version %d, which is newer than this understudy reads (%d); upgrade understudy", n, version)
		}
	}
}

func (p *parser) request(number int) (r Request) {
	p.expect(marker("request", number))
	method, target, ok := strings.Cut(p.line, " ")
	if r.Method = method; !ok || !traffic.IsMethod(r.Method) {
		p.unexpected("a method and a URL")
	}
	r.URL = p.parseURL(target)
	p.next()
	r.Header = p.header()
	if p.take("{") {
		r.JSON = p.delta(number)
	} else {
		pieces, _ := p.body()
		r.Raw = strings.Join(pieces, "")
	}
	return r
}

func (p *parser) parseURL(target string) *url.URL {
	if target != p.lastURL {
		parsed, err := url.Parse(p.unquote(target))
		if err != nil {
			p.fail("the URL is damaged: %v", errors.Unwrap(err))
			return nil
		}
		p.lastURL, p.url = target, *parsed
	}
	return new(p.url)
}

func (p *parser) response(number int) (r Response) {
	p.expect(marker("response", number))
	if p.line != noResponse {
		code, _, _ := strings.Cut(p.line, " ")
		r.Status, _ = p.count(code, "an HTTP status", 100, 999)
	}
	p.next()
	r.Header = p.header()
	r.Pieces, r.Streamed = p.body()
	if reason, ok := strings.CutPrefix(p.line, brokeLabel); ok {
		r.Broke = p.unquote(reason)
		p.next()
	}
	return r
}

func (p *parser) header() http.Header {
	header := http.Header{}
	for {
		word, value, _ := strings.Cut(p.line, " ")
		escaped, isName := strings.CutSuffix(word, ":")
		name, err := url.QueryUnescape(escaped)
		if !isName || err != nil || strings.ContainsAny(escaped, `"|`) {
			return header
		}
		header.Add(name, p.unquote(value))
		p.next()
	}
}

// expand accounts for memory that the file's own length does not bound, and
// reports whether it may be taken. body is the size of the current body so far.
func (p *parser) expand(size, body int) bool {
	switch p.expanded += size; {
	case body > 2*limit.Body: // redaction can lengthen a body that was within the limit
		p.fail("%v", &limit.Error{What: "this body", Max: limit.Body})
	case p.expanded > limit.Cassette:
		p.fail("%v", &limit.Error{What: "the expanded cassette", Max: limit.Cassette})
	}
	return p.err == nil
}
