package mockprovider

import (
	"net/http"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

// answerSide answers what is no model call, such as a token count.
func (m *Mock) answerSide(c *call, unreadable *llm.Error) outcome {
	var reply wire.Reply
	c.dialect, reply = m.dialects.Side(c.wire)
	takesBody := c.dialect != nil && c.wire.Method == http.MethodPost
	if unreadable != nil && (takesBody || unreadable.Status == http.StatusRequestEntityTooLarge) {
		return m.refuseUnreadable(c, *unreadable)
	}
	if c.dialect == nil {
		failure := failuref(FailureUnmatched, "request %d, %s, is no call that a model provider answers\n"+
			"  Give tools that make HTTP calls a client of their own, or use a recorder.", c.number, c)
		m.failures.add(failure)
		return m.disown(c, wire.ErrorUnmatched, llm.Error{Kind: llm.KindInvalidRequest, Status: http.StatusNotFound, Message: failure.Error()})
	}
	if ruled, ok := c.dialect.(wire.SideRuled); ok {
		if out, refused := m.refuseBreach(c, ruled.SideRules(c.wire)); refused {
			return out
		}
	}
	// A 404 is an answer: agents ask whether a model or a response exists.
	if reply.Status == http.StatusBadRequest {
		wire.Disown(reply.Header, wire.ErrorContract)
		if !m.config.lenient {
			m.failures.add(c.refused(*c.dialect.DecodeError(reply.Status, reply.Header, reply.Body().String())))
		}
	}
	return whole(reply)
}
