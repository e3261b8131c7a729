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
type failureKind struct {
	kind    llm.ErrorKind
	status  int
	message string
	signs   []string
}

// The order is that of recognition, from the most telling wording to the least.
var failureKinds = []failureKind{
	{llm.KindContextOverflow, http.StatusBadRequest, "the input length exceeds the context length",
		[]string{"exceeds the context length", "longer than the context length", "exceeds the available context", "prompt too long"}},
	{llm.KindQuota, http.StatusTooManyRequests, "you have reached your usage limit", []string{"usage limit"}},
	{llm.KindContentFilter, http.StatusBadRequest, "the request was blocked by a content filter", []string{"content filter"}},
	{llm.KindRateLimit, http.StatusTooManyRequests, "too many requests", []string{"too many requests", "rate limit"}},
	{llm.KindOverloaded, http.StatusServiceUnavailable, "server busy, please try again.  maximum pending requests exceeded",
		[]string{"server busy", "overloaded"}},
	{llm.KindAuth, http.StatusUnauthorized, "unauthorized", []string{"unauthorized"}},
	{llm.KindNotFound, http.StatusNotFound, "model not found", []string{"' not found", `" not found`, "model not found"}},
	{llm.KindInvalidRequest, http.StatusBadRequest, "invalid request", []string{"invalid request", "invalid format", "does not support"}},
}

var serverFailure = failureKind{kind: llm.KindServer, status: http.StatusInternalServerError, message: "an error was encountered while running the model"}

func usual(r *wire.Request, kind llm.ErrorKind) failureKind {
	for _, known := range failureKinds {
		if known.kind != kind {
			continue
		}
		if model := r.Body.Get("model").Str; kind == llm.KindNotFound && model != "" {
			known.message = "model '" + model + "' not found"
		}
		return known
	}
	return serverFailure
}

func kindOf(message string) llm.ErrorKind {
	if strings.HasPrefix(message, unparsedCall) { // the rest is the model's text
		return llm.KindServer
	}
	message = strings.ToLower(message)
	for _, known := range failureKinds {
		for _, sign := range known.signs {
			if strings.Contains(message, sign) {
				return known.kind
			}
		}
	}
	return llm.KindServer
}

func errorBody(message string) string { return `{"error":` + jsonx.Quote(message) + `}` }

func (dialect) EncodeError(r *wire.Request, e llm.Error) wire.Reply {
	known := usual(r, e.Kind)
	reply := whole(cmp.Or(e.Status, known.status), errorBody(cmp.Or(e.Message, known.message)))
	wire.SetRetryAfter(reply.Header, e.RetryAfter)
	return reply
}

func (dialect) EncodeStreamError(r *wire.Request, e llm.Error, _ []wire.Frame) []wire.Frame {
	return []wire.Frame{{Data: errorBody(cmp.Or(e.Message, usual(r, e.Kind).message))}}
}

func (dialect) DecodeError(status int, header http.Header, body string) *llm.Error {
	e := wire.StatusError(status, header, body)
	if jsonx.Valid(body) {
		e.Message = cmp.Or(errorText(gjson.Parse(body)), e.Message)
	}
	switch kind := kindOf(e.Message); kind {
	case llm.KindContextOverflow, llm.KindQuota, llm.KindContentFilter: // these have no status of their own
		e.Kind = kind
	default:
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
