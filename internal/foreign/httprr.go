package foreign

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/yamldoc"
)

const httprrMagic = "httprr trace "

// readHTTPRR reads records, each a line with two lengths and then a request and
// a response as they stand on the wire.
func readHTTPRR(data []byte) (string, []entry, error) {
	first, rest, _ := bytes.Cut(data, []byte("\n"))
	switch version := string(first[len(httprrMagic):]); version {
	case "v1":
	case "v1\r":
		return "", nil, yamldoc.ErrorAt(1, "the line ends were converted to CRLF, which breaks httprr's byte counts; add `*.httprr -text` to .gitattributes and check the file out again")
	default:
		return "", nil, yamldoc.ErrorAt(1, "httprr version %s is not known; v1 is", display.Quote(version))
	}
	var entries []entry
	for line := 2; len(bytes.TrimSpace(rest)) > 0; {
		lengths, record, _ := bytes.Cut(rest, []byte("\n"))
		a, b, _ := strings.Cut(string(lengths), " ")
		requestSize, errA := strconv.ParseUint(a, 10, 31)
		responseSize, errB := strconv.ParseUint(b, 10, 31)
		if errA != nil || errB != nil {
			return "", nil, yamldoc.ErrorAt(line, "expected the two lengths of a record; was the file edited, or were its line ends converted?")
		}
		size := requestSize + responseSize
		if size > uint64(len(record)) {
			return "", nil, yamldoc.ErrorAt(line, "the record needs %d bytes and %d are left; the file is cut off, or its line ends were converted", size, len(record))
		}
		e, err := readRecord(record[:requestSize], record[requestSize:size])
		if err != nil {
			return "", nil, yamldoc.ErrorAt(line, "%s", display.Clip(err.Error(), 200))
		}
		e.line = line
		entries, rest, line = append(entries, e), record[size:], line+yamldoc.LineAt(record, int(size))
	}
	return "httprr", entries, nil
}

func readRecord(request, response []byte) (entry, error) {
	requestText, responseText := bufio.NewReader(bytes.NewReader(request)), bufio.NewReader(bytes.NewReader(response))
	req, err := http.ReadRequest(requestText)
	if err != nil {
		return entry{}, errors.New("the request is not valid HTTP") // the cause would quote a header or URL, and so a key
	}
	resp, err := http.ReadResponse(responseText, req)
	if err != nil {
		return entry{}, fmt.Errorf("the response is not valid HTTP: %w", err)
	}
	defer func() { _ = resp.Body.Close() }()
	if req.URL.Host == "" {
		req.URL.Scheme, req.URL.Host = "https", req.Host
	}
	requestBody, errRequest := readBody(requestText, req.Body, req.TransferEncoding, len(request))
	responseBody, errResponse := readBody(responseText, resp.Body, resp.TransferEncoding, len(response))
	if err := cmp.Or(errRequest, errResponse); err != nil {
		return entry{}, fmt.Errorf("a chunked body is damaged: %w", err)
	}
	return entry{
		method: req.Method, url: req.URL.String(), status: resp.StatusCode,
		request: message{req.Header, requestBody}, response: message{resp.Header, responseBody},
	}, nil
}

// readBody ignores Content-Length, which scrubbers leave stale.
func readBody(rest, dechunked io.Reader, transferEncoding []string, most int) (string, error) {
	if len(transferEncoding) > 0 {
		rest = dechunked
	}
	var body strings.Builder
	body.Grow(most)
	_, err := io.Copy(&body, rest)
	return body.String(), err
}
