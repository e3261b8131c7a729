package cassettefile

import (
	"errors"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/limit"
	"github.com/understudy/understudy/internal/pieces"
	"github.com/understudy/understudy/internal/traffic"
)

type parser struct {
	lines
	checks   bool // whether the JSON in requests is validated
	members  map[string]keyHistory
	lastURL  string
	url      *url.URL
	headers  [2]parsedHeader // of the last request and the last response
	expanded int             // the bytes that references and affixes have been expanded to
}

func parse(name, text string, checks bool) (*File, error) {
	p := parser{lines: lines{name: name, rest: strings.TrimPrefix(text, "\uFEFF")}, checks: checks, members: map[string]keyHistory{}}
	f := &File{Source: p.preamble(), Unedited: !checks, Exchanges: make([]traffic.Exchange, 0, 4), Bodies: make([]pieces.List, 0, 4)}
	for number := 1; p.line != "" && p.line != endMarker && !strings.HasPrefix(p.line, checksumLabel); number++ {
		req := p.request(number)
		resp, body := p.response(number)
		f.Exchanges, f.Bodies = append(f.Exchanges, traffic.Exchange{Request: req, Response: resp}), append(f.Bodies, body)
	}
	if strings.HasPrefix(p.line, checksumLabel) {
		p.next()
	}
	if p.expect(endMarker); p.line != "" {
		p.unexpected("nothing after the end marker")
	}
	if p.err != nil {
		return nil, p.err
	}
	return f, nil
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
	number, ok := strings.CutPrefix(p.line, Magic)
	switch {
	case p.line == "":
		p.fail("the file is empty; restore it, or record it again")
	case !ok:
		p.unexpected(`"` + Magic + `1" (understudy import converts the files of other recorders)`)
	default:
		if n, _ := p.count(number, "a version", 1, math.MaxInt); n > version {
			p.fail("the cassette has format version %d, which is newer than this understudy reads (%d); upgrade understudy", n, version)
		}
	}
}

func (p *parser) request(number int) (r traffic.Request) {
	p.expect(marker("request", number))
	method, target, ok := strings.Cut(p.line, " ")
	if r.Method = method; !ok || !traffic.IsMethod(r.Method) {
		p.unexpected("a method and a URL")
	}
	r.URL = p.parseURL(target)
	p.next()
	r.Header = p.header(&p.headers[0])
	if p.take("{") {
		r.JSON = p.delta(number)
	} else {
		body, _ := p.body()
		r.Raw = body.String()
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
		p.lastURL, p.url = target, parsed
	}
	return p.url
}

func (p *parser) response(number int) (r traffic.Response, body pieces.List) {
	p.expect(marker("response", number))
	if p.line != noResponse {
		code, _, _ := strings.Cut(p.line, " ")
		r.Status, _ = p.count(code, "an HTTP status", 100, 999)
	}
	p.next()
	r.Header = p.header(&p.headers[1])
	body, r.Streamed = p.body()
	if reason, ok := strings.CutPrefix(p.line, brokeLabel); ok {
		r.Broke = p.unquote(reason)
		p.next()
	}
	return r, body
}

// A parsedHeader is kept with its fields, since the next one mostly has the same.
type parsedHeader struct {
	fields []headerField
	header http.Header
}

type headerField struct{ name, value string }

func (p *parser) header(last *parsedHeader) http.Header {
	fields := make([]headerField, 0, 8)
	for ; ; p.next() {
		word, value, _ := strings.Cut(p.line, " ")
		escaped, isName := strings.CutSuffix(word, ":")
		if !isName || strings.ContainsAny(escaped, `"|`) {
			break
		}
		name, err := url.QueryUnescape(escaped)
		if err != nil {
			break
		}
		fields = append(fields, headerField{name, p.unquote(value)})
	}
	if last.header == nil || !slices.Equal(fields, last.fields) {
		last.fields, last.header = append(last.fields[:0], fields...), http.Header{}
		for _, field := range fields {
			last.header.Add(field.name, field.value)
		}
	}
	return last.header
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
