package openai

import (
	"cmp"
	"net/http"
	"strconv"
	"time"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

const invalidRequest = "invalid_request_error"

var usualErrors = map[llm.ErrorKind]llm.Error{
	llm.KindInvalidRequest: {Status: http.StatusBadRequest, Type: invalidRequest, Message: "The request is invalid."},
	llm.KindAuth: {Status: http.StatusUnauthorized, Type: invalidRequest, Code: "invalid_api_key",
		Message: "Incorrect API key provided. You can find your API key at https://platform.openai.com/account/api-keys."},
	llm.KindNotFound: {Status: http.StatusNotFound, Type: invalidRequest, Code: "model_not_found",
		Message: "The model does not exist or you do not have access to it."},
	llm.KindContextOverflow: {Status: http.StatusBadRequest, Type: invalidRequest, Code: "context_length_exceeded", Param: "messages",
		Message: "This model's maximum context length is 128000 tokens. However, your messages resulted in 131072 tokens. Please reduce the length of the messages."},
	llm.KindContentFilter: {Status: http.StatusBadRequest, Type: invalidRequest, Code: "content_filter", Param: "prompt",
		Message: "The response was filtered due to the prompt triggering the content management policy."},
	llm.KindQuota: {Status: http.StatusTooManyRequests, Type: "insufficient_quota", Code: "insufficient_quota",
		Message: "You exceeded your current quota, please check your plan and billing details."},
	llm.KindRateLimit: {Status: http.StatusTooManyRequests, Type: "requests", Code: "rate_limit_exceeded",
		Message: "Rate limit reached for requests. Please try again later."},
	llm.KindOverloaded: {Status: http.StatusServiceUnavailable, Type: "server_error", Code: "server_is_overloaded",
		Message: "Our servers are currently overloaded. Please try again later."},
	llm.KindServer: {Status: http.StatusInternalServerError, Type: "server_error",
		Message: "The server had an error while processing your request. Sorry about that!"},
}

// Usual fills the zero fields of e with what OpenAI answers for e.Kind.
func Usual(e llm.Error) llm.Error {
	usual, ok := usualErrors[e.Kind]
	if !ok {
		usual = usualErrors[llm.KindServer]
	}
	if e.Kind == llm.KindRateLimit && e.RetryAfter > 0 {
		usual.Message = "Rate limit reached for requests. Please try again in " + e.RetryAfter.Round(time.Millisecond).String() + "."
	}
	e.Status = cmp.Or(e.Status, usual.Status)
	e.Message = cmp.Or(e.Message, usual.Message)
	e.Type = cmp.Or(e.Type, usual.Type)
	e.Code = cmp.Or(e.Code, usual.Code)
	e.Param = cmp.Or(e.Param, usual.Param)
	return e
}

// ErrorObject returns what stands under the "error" key, for [Usual] of e.
func ErrorObject(e llm.Error) string {
	e = Usual(e)
	return `{"message":` + jsonx.Quote(e.Message) + `,"type":` + jsonx.Quote(e.Type) +
		`,"param":` + QuoteOrNull(e.Param) + `,"code":` + QuoteOrNull(e.Code) + `}`
}

// ErrorBody returns a refusal's body, which is also Chat's error inside a stream.
func ErrorBody(e llm.Error) string { return `{"error":` + ErrorObject(e) + `}` }

// EncodeError writes a refusal.
func EncodeError(e llm.Error) wire.Reply {
	reply := wire.NewReply(Usual(e).Status, wire.Whole, wire.Frame{Data: ErrorBody(e)})
	wire.SetRetryAfter(reply.Header, e.RetryAfter)
	if e.RetryAfter > 0 {
		reply.Header.Set("Retry-After-Ms", strconv.FormatInt(max(e.RetryAfter.Milliseconds(), 1), 10))
	}
	return reply
}

// QuoteOrNull returns s as a JSON string, or null if it is empty.
func QuoteOrNull(s string) string {
	if s == "" {
		return "null"
	}
	return jsonx.Quote(s)
}
