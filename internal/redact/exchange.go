package redact

import (
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/rewrite"
	"github.com/understudy/understudy/internal/traffic"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/dialects"
	"github.com/understudy/understudy/llm"
)

// Exchanges redacts a whole recording. A credential is also removed from the
// exchanges before the one that gave it away.
func (r *Redactor) Exchanges(exchanges []traffic.Exchange) []traffic.Exchange {
	set := dialects.New()
	for _, e := range exchanges {
		r.Learn(e.Request.Header, e.Request.URL)
		r.Learn(e.Response.Header, nil)
	}
	clean := make([]traffic.Exchange, len(exchanges))
	r.untilSettled(func() {
		for i, e := range exchanges {
			clean[i] = traffic.Exchange{Request: r.Request(e.Request), Response: r.Response(e.Response, dialectOf(set, e.Request))}
			if length := e.Response.Header.Get("Content-Length"); e.Request.Method == http.MethodHead && length != "" {
				clean[i].Response.Header.Set("Content-Length", length) // there is no body to tell it
			}
		}
	})
	return clean
}

func dialectOf(set dialects.Set, req traffic.Request) llm.Dialect {
	if d := set.Detect(traffic.Wire(req)); d != nil {
		return d.Name()
	}
	return llm.Other
}

// untilSettled runs redact again if it met a credential, which may also stand
// in what it had passed by then.
func (r *Redactor) untilSettled(redact func()) {
	known := len(r.values.list())
	if redact(); len(r.values.list()) > known {
		redact()
	}
}

// Request returns req without its secrets and with only the headers that may be
// stored. Nodes that hold no secret are shared with req.
func (r *Redactor) Request(req traffic.Request) traffic.Request {
	r.Learn(req.Header, req.URL)
	clean := req
	r.untilSettled(func() {
		clean.JSON = r.doc(req.JSON)
		clean.Raw = rewrite.Prose(req.Raw, r.finder(envelope))
	})
	clean.URL, clean.Header = r.URL(req.URL), r.Header(req.Header)
	return clean
}

// Response does the same for the response to a request in that dialect.
func (r *Redactor) Response(resp traffic.Response, dialect llm.Dialect) traffic.Response {
	r.Learn(resp.Header, nil)
	clean := resp
	if p := responsePolicy(resp, dialect); !p.content || r.replyNeedsReading(resp) {
		r.untilSettled(func() { clean = rewrite.Response(resp, r.finder(p)) })
	}
	clean.Header, clean.Broke = r.Header(resp.Header), r.Text(resp.Broke)
	return clean
}

// replyNeedsReading is false for most of a model's replies that come in one
// piece. In a stream, a secret may be split across events.
func (r *Redactor) replyNeedsReading(resp traffic.Response) bool {
	if resp.Streamed || len(resp.Pieces) != 1 || traffic.Framing(resp.Pieces[0], resp.Header, wire.Whole) != wire.Whole {
		return true
	}
	body := resp.Pieces[0]
	_, echoed, _ := strings.Cut(body, "tools")
	return mayHold(body, r.values.list()) || place{redactor: r, inConversation: true}.needsReading(body) || mayNameCredential(echoed)
}

// envelope is the policy for all that is not the conversation.
var envelope = policy{fields: true}

func responsePolicy(resp traffic.Response, dialect llm.Dialect) policy {
	if dialect != llm.Other && dialect != "" && resp.Status/100 == 2 {
		return policy{content: true, echo: true}
	}
	return envelope
}

// isConversation reports whether the member is what a model reads.
func isConversation(doc *jsondoc.Doc, key string) bool {
	switch key {
	case "messages", "contents", "system", "systemInstruction", "system_instruction", "instructions":
		return true
	case "input", "prompt":
		return doc.Has("model", "previous_response_id")
	}
	return false
}

// nodePolicy keeps field names away from what the model itself wrote.
func (r *Redactor) nodePolicy(raw string, inConversation bool) policy {
	if !inConversation {
		return envelope
	}
	if len(r.fields) == 0 {
		return policy{content: true}
	}
	role, kind := gjson.Get(raw, "role").Str, gjson.Get(raw, "type").Str
	fromModel := role == "assistant" || role == "model" || role == "" && kind != "" && !strings.HasSuffix(kind, "_output")
	return policy{content: true, userFields: !fromModel}
}
