package amazon

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

const typeHeader = "X-Amzn-Errortype"

var usualErrors = wire.ErrorTable{
	{Kind: llm.KindNotFound, Status: 400, Type: "ValidationException", Message: "The provided model identifier is invalid.", Words: []string{"model identifier is invalid"}},
	{Kind: llm.KindContextOverflow, Status: 400, Type: "ValidationException", Message: "Input is too long for requested model.",
		Words: []string{"input is too long", "prompt is too long", "too many input tokens", "context length", "context limit", "context window"}},
	{Kind: llm.KindContentFilter, Status: 400, Type: "ValidationException", Message: "Output blocked by content filtering policy", Words: []string{"content filter"}},
	{Kind: llm.KindInvalidRequest, Status: 400, Type: "ValidationException", Message: "Malformed input request, please reformat your input and try again."},
	{Kind: llm.KindAuth, Status: 403, Type: "UnrecognizedClientException", Message: "The security token included in the request is invalid."},
	{Kind: llm.KindQuota, Status: 400, Type: "ServiceQuotaExceededException", Message: "Your request exceeds the service quota for your account."},
	{Kind: llm.KindQuota, Type: "ThrottlingException", Words: []string{"tokens per day"}},
	{Kind: llm.KindRateLimit, Status: 429, Type: "ThrottlingException", Message: "Too many requests, please wait before trying again."},
	{Kind: llm.KindOverloaded, Status: 503, Type: "ServiceUnavailableException", Message: "Bedrock is unable to process your request."},
	{Kind: llm.KindServer, Status: 500, Type: "InternalServerException", Message: "The system encountered an unexpected error during processing. Try your request again."},
	{Kind: llm.KindAuth, Type: "AccessDeniedException"},
	{Kind: llm.KindAuth, Type: "ExpiredTokenException"},
	{Kind: llm.KindNotFound, Status: 404, Type: "ResourceNotFoundException"},
	{Kind: llm.KindOverloaded, Type: "ModelNotReadyException"},
	{Kind: llm.KindServer, Status: 408, Type: "ModelTimeoutException"},
	{Kind: llm.KindServer, Status: 424, Type: "ModelErrorException"},
	{Kind: llm.KindServer, Type: "ModelStreamErrorException"},
}

// EncodeError writes a refusal.
func EncodeError(r *wire.Request, e llm.Error) wire.Reply {
	e = usualErrors.Complete(e)
	reply := NewReply(e.Status, wire.Style{Seed: r.Body.Sum()}, wire.Whole, wire.Frame{Data: errorBody(e)})
	reply.Header.Set(typeHeader, e.Type)
	if e.RetryAfter > 0 {
		reply.Header.Set("X-Amz-Retry-After", strconv.FormatInt(max(e.RetryAfter.Milliseconds(), 1), 10))
		wire.SetRetryAfter(reply.Header, e.RetryAfter) // for Anthropic's SDKs, which know only this header
	}
	return reply
}

// EncodeException writes an error inside a stream.
func EncodeException(e llm.Error) wire.Frame {
	e = usualErrors.Complete(e)
	return wire.Frame{Name: withInitial(e.Type, strings.ToLower), Data: errorBody(e), Exception: true}
}

func errorBody(e llm.Error) string { return `{"message":` + jsonx.Quote(e.Message) + `}` }

// DecodeError reads a refusal.
func DecodeError(status int, header http.Header, body string) *llm.Error {
	e := wire.StatusError(status, header, body)
	// The name may come as "namespace#Name:address".
	name, _, _ := strings.Cut(cmp.Or(header.Get(typeHeader), gjson.Get(body, "__type").Str), ":")
	e.Type = name[strings.LastIndexByte(name, '#')+1:]
	e.Message = cmp.Or(errorMessage(body), e.Message)
	usualErrors.Classify(e)
	return e
}

// DecodeException reads an exception frame.
func DecodeException(frame wire.Frame) *llm.Error {
	e := &llm.Error{Kind: llm.KindServer, Type: withInitial(frame.Name, strings.ToUpper), Message: cmp.Or(errorMessage(frame.Data), frame.Name)}
	usualErrors.Classify(e)
	return e
}

func errorMessage(body string) string {
	return cmp.Or(gjson.Get(body, "message").Str, gjson.Get(body, "Message").Str)
}

// withInitial recases a name: streams spell exceptions with a small first letter.
func withInitial(name string, recase func(string) string) string {
	if name == "" {
		return ""
	}
	return recase(name[:1]) + name[1:]
}
