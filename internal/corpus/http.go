package corpus

import (
	"bytes"
	"net/http"
	"strings"
)

// Headers are recorded headers, with names in lower case.
type Headers map[string]string

// HTTP returns the headers in net/http's form, without empty ones.
func (h Headers) HTTP() http.Header {
	header := http.Header{}
	for name, value := range h {
		if value != "" {
			header.Set(name, value)
		}
	}
	return header
}

// HTTPRequest returns the recorded request, to be sent through an in-memory
// transport. It fails where the source put a placeholder in the host name.
func (e Exchange) HTTPRequest() (*http.Request, error) {
	return newRequest(e.Request.Method, e.Request.URL, e.Request.Headers, e.Request.Body())
}

// Routable returns the exchange with the placeholders in its URL made harmless.
func (e Exchange) Routable() Exchange {
	e.Request.URL = strings.NewReplacer("<", "", ">", "").Replace(e.Request.URL)
	return e
}

// HTTPRequest returns the case's request to baseURL with the given body.
func (c Case) HTTPRequest(baseURL, body string) (*http.Request, error) {
	return newRequest(c.Method, baseURL+c.Path, c.Headers, []byte(body))
}

func newRequest(method, url string, headers Headers, body []byte) (*http.Request, error) {
	req, err := http.NewRequest(method, url, bytes.NewReader(body))
	if err == nil {
		req.Header = headers.HTTP()
	}
	return req, err
}
