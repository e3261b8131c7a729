package mockprovider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/understudy/understudy/internal/advice"
	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/limit"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

var errClosed = errors.New("mock: the request came after the mock was closed")

// A call is one request on its way through the mock.
type call struct {
	number  int // among all requests, from 1
	wire    *wire.Request
	dialect wire.Dialect // nil if no dialect knows the call
	request llm.Request
}

func (m *Mock) serve(req *http.Request, own bool) (*http.Response, error) {
	if req.Body != nil {
		defer func() { _ = req.Body.Close() }()
	}
	select {
	case <-m.closed:
		return nil, errClosed
	case <-req.Context().Done():
		return nil, context.Cause(req.Context())
	default:
	}
	address := *req.URL
	c := &call{wire: &wire.Request{Method: req.Method, URL: &address, Header: req.Header, Own: own}}
	if req.RequestURI == "" { // a client may reuse its header, unlike a server, and the transcript reads it later
		c.wire.Header = req.Header.Clone()
	}
	unreadable, err := m.readBody(req, c.wire)
	if err != nil {
		return nil, err
	}
	c.number, c.dialect = int(m.requests.Add(1)), m.dialects.Detect(c.wire)
	return m.send(req, c, m.answer(c, unreadable))
}

// readBody parses the body into r. It returns what a provider would say about
// one that cannot be read, or the error of a client that broke off.
func (m *Mock) readBody(req *http.Request, r *wire.Request) (*llm.Error, error) {
	var problem error
	err := limit.View(cmp.Or[io.Reader](req.Body, http.NoBody), req.ContentLength, limit.Body, "the request body", func(body []byte) {
		r.Body, problem = m.bodies.Parse(body)
	})
	if _, ok := errors.AsType[*limit.Error](err); ok {
		return &llm.Error{Kind: llm.KindInvalidRequest, Status: http.StatusRequestEntityTooLarge, Message: err.Error()}, nil
	}
	if err != nil {
		return nil, err
	}
	if problem != nil {
		return &llm.Error{Kind: llm.KindInvalidRequest, Message: "the request body is not a JSON object: " + problem.Error()}, nil
	}
	return nil, nil
}

func (m *Mock) answer(c *call, unreadable *llm.Error) (out outcome) {
	defer func() {
		if cause := recover(); cause != nil { // from a When or Compute function
			out = m.refuse(c, failuref(FailureScript, "answering request %d panicked: %v", c.number, cause))
		}
	}()
	if most := m.config.maxRequests; most > 0 && c.number > most {
		return m.refuseRunaway(c)
	}
	if c.dialect == nil {
		return m.answerSide(c, unreadable)
	}
	if unreadable != nil {
		return m.refuseUnreadable(c, *unreadable)
	}
	if out, refused := m.refuseBreach(c, c.dialect.Rules()); refused {
		return out
	}
	c.request = m.flagErrors(c.dialect.DecodeRequest(c.wire))
	chosen, failure := m.stage.choose(c)
	if failure != nil {
		return m.refuse(c, failure)
	}
	return m.play(c, chosen)
}

// refuseBreach returns the provider's refusal if the call breaks one of the rules.
func (m *Mock) refuseBreach(c *call, rules []wire.Rule) (out outcome, refused bool) {
	refusal, failure := m.contract.check(c, rules)
	if refusal == nil {
		return outcome{}, false
	}
	if failure != nil {
		m.failures.add(failure)
	}
	return m.disown(c, wire.ErrorContract, *refusal), true
}

func (m *Mock) refuseUnreadable(c *call, refusal llm.Error) outcome {
	m.failures.add(c.refused(refusal))
	return m.disown(c, wire.ErrorContract, refusal)
}

// refused returns the failure for a refusal that no named rule stands behind.
func (c *call) refused(refusal llm.Error) *Failure {
	return failuref(FailureContract, "request %d, %s, would be refused by the real provider: %s", c.number, c, display.Line(refusal.Message, 400))
}

// String leaves out the query, which may hold a key.
func (c *call) String() string {
	return display.Line(c.wire.Method, 20) + " " + display.Line(c.wire.URL.Host+c.wire.URL.Path, 300)
}

func (m *Mock) refuseRunaway(c *call) outcome {
	message := fmt.Sprintf("the agent has run away: it sent more than %s\n  "+advice.MaxRequests, display.Count(m.config.maxRequests, "request"))
	if c.number == m.config.maxRequests+1 {
		m.failures.add(&Failure{Kind: FailureRunaway, Message: message})
	}
	return m.disown(c, wire.ErrorUnmatched, llm.Error{Kind: llm.KindInvalidRequest, Message: message})
}

// refuse fails the run, and tells the client why.
func (m *Mock) refuse(c *call, failure *Failure) outcome {
	m.failures.add(failure)
	return m.disown(c, string(failure.Kind), llm.Error{Kind: llm.KindInvalidRequest, Message: failure.Error()})
}

func (m *Mock) disown(c *call, cause string, refusal llm.Error) outcome {
	dialect := c.dialect
	if dialect == nil {
		dialect = m.dialects[len(m.dialects)-1]
	}
	reply := dialect.EncodeError(c.wire, refusal)
	wire.Disown(reply.Header, cause)
	return whole(reply)
}
