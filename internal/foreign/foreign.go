// Package foreign reads the recordings of go-vcr, httprr, vcrpy and Ruby VCR.
package foreign

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/traffic"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/dialects"
	"github.com/understudy/understudy/internal/yamldoc"
)

// ErrUnknown reports a file in none of the formats.
var ErrUnknown = errors.New("not a recording of understudy, go-vcr, httprr, vcrpy or Ruby VCR")

// A Recording is another tool's file, with its secrets still in it.
type Recording struct {
	Format    string
	Exchanges []traffic.Exchange
}

// An entry is an exchange as the file has it.
type entry struct {
	line              int
	method, url       string
	status            int
	request, response message
}

type message struct {
	header http.Header
	body   string
}

// Parse reads a recording in any of the formats, and calls it name in errors.
func Parse(name string, data []byte) (Recording, error) {
	recording, err := parse(bytes.TrimPrefix(data, []byte("\uFEFF")))
	if err != nil {
		return Recording{}, yamldoc.InFile(name, err)
	}
	return recording, nil
}

func parse(data []byte) (Recording, error) {
	read := readYAML
	if bytes.HasPrefix(data, []byte(httprrMagic)) {
		read = readHTTPRR
	}
	format, entries, err := read(data)
	if err != nil {
		if !errors.Is(err, ErrUnknown) {
			err = yamldoc.BlameConflict(data, err)
		}
		return Recording{}, err
	}
	recording := Recording{format, make([]traffic.Exchange, len(entries))}
	c := converter{dialects: dialects.New()}
	for i, e := range entries {
		if recording.Exchanges[i], err = c.exchange(e); err != nil {
			return Recording{}, yamldoc.ErrorAt(e.line, "exchange %d: %v", i+1, err)
		}
	}
	return recording, nil
}

type converter struct {
	dialects dialects.Set
	pool     jsondoc.Pool
	size     int // of all bodies so far, decompressed
}

func (c *converter) exchange(e entry) (traffic.Exchange, error) {
	target, err := url.Parse(e.url)
	switch {
	case e.method == "" || e.url == "":
		return traffic.Exchange{}, errors.New("the request lacks its method or URL; is the file cut off?")
	case !traffic.IsMethod(e.method):
		return traffic.Exchange{}, fmt.Errorf("%s is not an HTTP method", display.Quote(e.method))
	case err != nil:
		return traffic.Exchange{}, fmt.Errorf("the URL does not parse: %w", errors.Unwrap(err)) // the wrapper would quote a key
	case e.status < 100 || e.status > 999:
		return traffic.Exchange{}, errors.New("the response lacks a valid status; is the file cut off?")
	}
	if err := c.decompress(&e.request, "the request body"); err != nil {
		return traffic.Exchange{}, err
	}
	if err := c.decompress(&e.response, "the response body"); err != nil {
		return traffic.Exchange{}, err
	}
	request := traffic.Split(traffic.Request{Method: strings.ToUpper(e.method), URL: target, Header: e.request.header, Raw: e.request.body}, &c.pool)
	response := traffic.Response{Status: e.status, Header: e.response.header}
	framing := c.framing(request, e)
	response.Pieces = framing.Split(e.response.body)
	response.Streamed = framing != wire.Whole
	return traffic.Exchange{Request: request, Response: response}, nil
}

func (c *converter) framing(request traffic.Request, e entry) wire.Framing {
	asked := wire.Whole
	r := traffic.Wire(request)
	if d := c.dialects.Detect(r); d != nil && e.status/100 == 2 {
		asked = d.Framing(r)
	}
	return traffic.Framing(e.response.body, e.response.header, asked)
}
