package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/pieces"
	"github.com/understudy/understudy/internal/playback"
	"github.com/understudy/understudy/mockprovider"
)

// An exchange is a request in bytes, with the response that it must get.
type exchange struct {
	request  *http.Request // without a body
	body     []byte
	status   int
	header   http.Header
	response string
	unsplit  bool // a floor returns the response in one piece
}

// A conversation is traffic that can be sent again at almost no cost, so that
// a measurement holds the harness and not the agent.
type conversation []exchange

// tap returns a client that adds to c what passes through it.
func (c *conversation) tap(next http.RoundTripper) *http.Client {
	return &http.Client{Transport: playback.Transport(func(req *http.Request) (*http.Response, error) {
		body, err := io.ReadAll(req.Body)
		if err != nil {
			return nil, err
		}
		e := exchange{request: req.Clone(context.Background()), body: body}
		e.request.Body, e.request.GetBody = nil, nil
		resp, err := next.RoundTrip(e.newRequest())
		if err != nil {
			return nil, err
		}
		response, err := io.ReadAll(resp.Body)
		e.status, e.header, e.response = resp.StatusCode, resp.Header, string(response)
		*c = append(*c, e)
		return e.newResponse(req, []string{e.response}), errors.Join(err, resp.Body.Close())
	})}
}

// capture returns the traffic between an agent and a mock.
func (b *bench) capture(script mockprovider.Script, run agent) (c conversation) {
	require.NoError(b, onMock(script, func(mock *mockprovider.Mock) error { return run(c.tap(mock.Client().Transport)) }))
	return c
}

// traffic returns what openai-go sends and gets in the workload.
func (b *bench) traffic(w workload) conversation { return b.capture(w.script(), w.onSDK(b.Context())) }

func (e exchange) newRequest() *http.Request {
	req := *e.request
	req.Body, req.ContentLength = io.NopCloser(bytes.NewReader(e.body)), int64(len(e.body))
	return &req
}

func (e exchange) newResponse(req *http.Request, texts []string) *http.Response {
	return playback.Respond(req, e.status, e.header.Clone(), &playback.Body{Pieces: pieces.Of(texts...)}, len(texts) > 1)
}

var responseBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// ask sends the request, and lets check look at the response's body.
func (e exchange) ask(client *http.Client, check func([]byte) error) error {
	resp, err := client.Do(e.newRequest())
	if err != nil {
		return err
	}
	buffer := responseBuffers.Get().(*bytes.Buffer)
	defer responseBuffers.Put(buffer)
	buffer.Reset()
	_, err = buffer.ReadFrom(resp.Body)
	if err := errors.Join(err, resp.Body.Close()); err != nil {
		return err
	}
	if resp.StatusCode != e.status {
		return fmt.Errorf("the status is %d, want %d: %.600s", resp.StatusCode, e.status, buffer)
	}
	return check(buffer.Bytes())
}

// send sends every request, and demands its response byte for byte.
func (c conversation) send(client *http.Client) error {
	for i, e := range c {
		if err := e.ask(client, e.check); err != nil {
			return fmt.Errorf("request %d: %w", i+1, err)
		}
	}
	return nil
}

func (e exchange) check(response []byte) error {
	if string(response) == e.response {
		return nil
	}
	return expect("the response", string(response), e.response)
}

// canned returns a maker of floors. A floor reads each request and returns the
// next response, one event at a time as a provider would.
func (c conversation) canned() func() http.RoundTripper {
	pieces := make([][]string, len(c))
	for i, e := range c {
		if pieces[i] = []string{e.response}; !e.unsplit {
			pieces[i] = slices.DeleteFunc(strings.SplitAfter(e.response, "\n\n"), func(piece string) bool { return piece == "" })
		}
	}
	return func() http.RoundTripper {
		next := 0
		return playback.Transport(func(req *http.Request) (*http.Response, error) {
			if _, err := io.Copy(io.Discard, req.Body); err != nil || next == len(c) {
				return nil, errors.Join(err, errors.New("the floor cannot answer"))
			}
			next++
			return c[next-1].newResponse(req, pieces[next-1]), req.Body.Close()
		})
	}
}

// inOnePiece returns c for a floor that delivers a stream as the mock does.
func (c conversation) inOnePiece() conversation {
	c = slices.Clone(c)
	for i := range c {
		c[i].unsplit = true
	}
	return c
}

// edited returns c with each request's body changed.
func (c conversation) edited(edit func([]byte) []byte) conversation {
	c = slices.Clone(c)
	for i := range c {
		c[i].body = edit(c[i].body)
	}
	return c
}

func replacing(old, with string) func([]byte) []byte {
	return func(body []byte) []byte { return bytes.ReplaceAll(body, []byte(old), []byte(with)) }
}

// at returns c addressed to a server on loopback.
func (c conversation) at(url string) conversation {
	c = slices.Clone(c)
	for i, e := range c {
		req := e.request.Clone(e.request.Context())
		req.URL.Scheme, req.URL.Host, req.Host = "http", strings.TrimPrefix(url, "http://"), ""
		c[i].request = req
	}
	return c
}

func (c conversation) bytes() (total int) {
	for _, e := range c {
		total += len(e.body) + len(e.response)
	}
	return total
}
