package anthropic

import (
	"cmp"
	"net/http"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/amazon"
	"github.com/understudy/understudy/llm"
)

const invalidRequest = "invalid_request_error"

var usualErrors = wire.ErrorTable{
	{Kind: llm.KindContextOverflow, Status: 400, Type: invalidRequest, Message: "prompt is too long: 200001 tokens > 200000 maximum",
		Words: []string{"prompt is too long", "exceed context limit"}},
	{Kind: llm.KindContentFilter, Status: 400, Type: invalidRequest, Message: "Output blocked by content filtering policy", Words: []string{"content filtering policy"}},
	{Kind: llm.KindQuota, Status: 400, Type: invalidRequest, Message: "Your credit balance is too low to access the Anthropic API. Please go to Plans & Billing to upgrade or purchase credits.",
		Words: []string{"credit balance is too low", "api usage limits"}},
	{Kind: llm.KindInvalidRequest, Status: 400, Type: invalidRequest, Message: "Invalid request"},
	{Kind: llm.KindAuth, Status: 401, Type: "authentication_error", Message: "invalid x-api-key"},
	{Kind: llm.KindNotFound, Status: 404, Type: "not_found_error", Message: "Not found"},
	{Kind: llm.KindRateLimit, Status: 429, Type: "rate_limit_error", Message: "This request would exceed the rate limit for your organization. Please try again later."},
	{Kind: llm.KindOverloaded, Status: 529, Type: "overloaded_error", Message: "Overloaded"},
	{Kind: llm.KindServer, Status: 500, Type: "api_error", Message: "Internal server error"},
	{Kind: llm.KindQuota, Status: 402, Type: "billing_error"},
	{Kind: llm.KindAuth, Status: 403, Type: "permission_error"},
	{Kind: llm.KindInvalidRequest, Status: 413, Type: "request_too_large"},
	{Kind: llm.KindServer, Status: 504, Type: "timeout_error"},
}

func (dialect) EncodeError(r *wire.Request, e llm.Error) wire.Reply {
	if endpointOf(r).host == onBedrock {
		return amazon.EncodeError(r, e)
	}
	e = complete(r, e)
	reply := wire.NewReply(e.Status, wire.Whole, wire.Frame{Data: errorBody(r, e)})
	reply.Header.Set("Request-Id", errorID(r))
	wire.SetRetryAfter(reply.Header, e.RetryAfter)
	if e.RetryAfter%time.Second > 0 { // whole seconds would stretch a short scripted wait
		reply.Header.Set("Retry-After-Ms", strconv.FormatInt(max(e.RetryAfter.Milliseconds(), 1), 10))
	}
	return reply
}

func (dialect) EncodeStreamError(r *wire.Request, e llm.Error, _ []wire.Frame) []wire.Frame {
	if endpointOf(r).host == onBedrock {
		return []wire.Frame{amazon.EncodeException(e)}
	}
	return []wire.Frame{{Name: "error", Data: errorBody(r, complete(r, e))}}
}

func complete(r *wire.Request, e llm.Error) llm.Error {
	if model := wire.Parsed(r, parse).model; e.Kind == llm.KindNotFound && model != "" {
		e.Message = cmp.Or(e.Message, "model: "+model)
	}
	return usualErrors.Complete(e)
}

func errorID(r *wire.Request) string { return newID("req_", 0, wire.Style{Seed: r.Body.Sum()}) }

func errorBody(r *wire.Request, e llm.Error) string {
	return `{"type":"error","error":{"type":` + jsonx.Quote(e.Type) + `,"message":` + jsonx.Quote(e.Message) + `},"request_id":"` + errorID(r) + `"}`
}

func (dialect) DecodeError(status int, header http.Header, body string) *llm.Error {
	reply := gjson.Parse(body)
	if reply.IsArray() { // Vertex wraps its own refusals of a stream
		reply = reply.Get("0")
	}
	if !jsonx.Present(reply.Get("error")) {
		return amazon.DecodeError(status, header, body)
	}
	return refine(wire.StatusError(status, header, body), reply)
}

// reportedError reads an error that came with status 200.
func reportedError(reply gjson.Result) *llm.Error {
	return refine(&llm.Error{Kind: llm.KindServer, Message: display.Line(reply.Raw, 500)}, reply)
}

func refine(e *llm.Error, reply gjson.Result) *llm.Error {
	detail := reply.Get("error")
	e.Type, e.Message = detail.Get("type").Str, cmp.Or(detail.Get("message").Str, detail.Str, e.Message)
	usualErrors.Classify(e)
	return e
}
