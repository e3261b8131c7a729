package ollama

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

// Ollama's errors are bare text, so inside a stream only the wording tells the kind.
var errorTable = wire.ErrorTable{
	{Kind: llm.KindContextOverflow, Status: http.StatusBadRequest, Message: "the input length exceeds the context length",
		Words: []string{"exceeds the context length", "longer than the context length", "exceeds the available context", "prompt too long"}},
	{Kind: llm.KindQuota, Status: http.StatusTooManyRequests, Message: "you have reached your usage limit", Words: []string{"usage limit"}},
	{Kind: llm.KindContentFilter, Status: http.StatusBadRequest, Message: "the request was blocked by a content filter", Words: []string{"content filter"}},
	{Kind: llm.KindRateLimit, Status: http.StatusTooManyRequests, Message: "too many requests", Words: []string{"too many requests", "rate limit"}},
	{Kind: llm.KindOverloaded, Status: http.StatusServiceUnavailable, Message: "server busy, please try again.  maximum pending requests exceeded",
		Words: []string{"server busy", "overloaded"}},
	{Kind: llm.KindAuth, Status: http.StatusUnauthorized, Message: "unauthorized", Words: []string{"unauthorized"}},
	{Kind: llm.KindNotFound, Status: http.StatusNotFound, Message: "model not found", Words: []string{"' not found", `" not found`, "model not found"}},
	{Kind: llm.KindInvalidRequest, Status: http.StatusBadRequest, Message: "invalid request",
		Words: []string{"invalid request", "invalid format", "does not support"}},
	{Kind: llm.KindServer, Status: http.StatusInternalServerError, Message: "an error was encountered while running the model"},
}

func kindOf(message string) llm.ErrorKind {
	if strings.HasPrefix(message, unparsedCall) { // the rest is the model's text
		return llm.KindServer
	}
	e := llm.Error{Message: message}
	errorTable.Classify(&e)
	return e.Kind
}

func errorBody(message string) string { return `{"error":` + jsonx.Quote(message) + `}` }

func (dialect) EncodeError(r *wire.Request, e llm.Error) wire.Reply {
	if model := r.Body.Get("model").Str; e.Kind == llm.KindNotFound && model != "" {
		e.Message = cmp.Or(e.Message, "model '"+model+"' not found")
	}
	full := errorTable.Complete(e)
	if wire.KindOfStatus(full.Status) == e.Kind { // the status tells the kind, so the message need not
		full.Message = cmp.Or(e.Message, full.Message)
	}
	reply := whole(full.Status, errorBody(full.Message))
	wire.SetRetryAfter(reply.Header, e.RetryAfter)
	return reply
}

func (dialect) EncodeStreamError(_ *wire.Request, e llm.Error, _ []wire.Frame) []wire.Frame {
	return []wire.Frame{{Data: errorBody(errorTable.Complete(e).Message)}}
}

func (dialect) DecodeError(status int, header http.Header, body string) *llm.Error {
	e := wire.StatusError(status, header, body)
	if jsonx.Valid(body) {
		e.Message = cmp.Or(errorText(gjson.Parse(body)), e.Message)
	}
	// These kinds have no status of their own.
	if kind := kindOf(e.Message); kind == llm.KindContextOverflow || kind == llm.KindQuota || kind == llm.KindContentFilter {
		e.Kind = kind
	}
	return e
}

// errorText also reads the error object of a proxy in front of Ollama.
func errorText(root gjson.Result) string {
	reported := root.Get("error")
	if reported.IsObject() {
		return cmp.Or(reported.Get("message").Str, reported.Raw)
	}
	return reported.Str
}
