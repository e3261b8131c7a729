package wire

import (
	"errors"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/limit"
	"github.com/understudy/understudy/llm"
)

// ErrorHeader marks a refusal that comes from understudy itself.
const ErrorHeader = "X-Understudy-Error"

// MockServer is the Server header of the mock's responses, by which a recorder
// tells them from a provider's.
const MockServer = "understudy-mock"

// The values of [ErrorHeader].
const (
	ErrorContract  = "contract"  // the provider would refuse the request
	ErrorScript    = "script"    // the scripted reply is impossible for the request
	ErrorUnmatched = "unmatched" // no rule or recorded exchange answers the request
)

// Disown marks a refusal as understudy's own, and tells SDKs not to retry it.
func Disown(header http.Header, cause string) {
	header.Set(ErrorHeader, cause)
	header.Set("X-Should-Retry", "false")
}

// Malformed returns the error for a body or frame that cannot be read.
func Malformed(message string) *llm.Error {
	return &llm.Error{Kind: llm.KindMalformed, Message: message}
}

// Broken returns the error for a connection that failed.
func Broken(cause error) *llm.Error {
	if _, ok := errors.AsType[*http.MaxBytesError](cause); ok {
		cause = &limit.Error{What: "the response", Max: limit.Body}
		return &llm.Error{Kind: llm.KindInvalidRequest, Message: cause.Error(), Cause: cause}
	}
	return &llm.Error{Kind: llm.KindTransport, Message: cause.Error(), Cause: cause}
}

// JSON returns the frame's data, or [Malformed] if it is not valid JSON.
func (f Frame) JSON() (gjson.Result, *llm.Error) {
	if !jsonx.Valid(f.Data) {
		return gjson.Result{}, Malformed("a stream event is not JSON: " + display.Quote(f.Data))
	}
	return gjson.Parse(f.Data), nil
}

// StatusError returns what the status and the usual wait headers alone say
// about a refusal. A dialect refines it from the body.
func StatusError(status int, header http.Header, body string) *llm.Error {
	message := display.Line(strings.TrimSpace(body), 500)
	if message == "" {
		message = http.StatusText(status)
	}
	return &llm.Error{Kind: KindOfStatus(status), Status: status, Message: message, RetryAfter: retryAfter(header)}
}

// KindOfStatus classifies an HTTP status.
func KindOfStatus(status int) llm.ErrorKind {
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return llm.KindAuth
	case status == http.StatusPaymentRequired:
		return llm.KindQuota
	case status == http.StatusNotFound:
		return llm.KindNotFound
	case status == http.StatusTooManyRequests:
		return llm.KindRateLimit
	case status == http.StatusServiceUnavailable || status == 529:
		return llm.KindOverloaded
	case status >= 500 || status == http.StatusRequestTimeout || status == http.StatusConflict:
		return llm.KindServer
	}
	return llm.KindInvalidRequest
}

func retryAfter(header http.Header) time.Duration {
	if wait, ok := parseWait(header.Get("Retry-After-Ms"), time.Millisecond); ok {
		return wait
	}
	if wait, ok := parseWait(header.Get("X-Amz-Retry-After"), time.Millisecond); ok {
		return wait
	}
	if wait, ok := parseWait(header.Get("Retry-After"), time.Second); ok {
		return wait
	}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(time.Until(date), 0)
	}
	return 0
}

func parseWait(text string, unit time.Duration) (time.Duration, bool) {
	count, err := strconv.ParseFloat(text, 64)
	if err != nil || !(count >= 0) {
		return 0, false
	}
	return time.Duration(min(count*float64(unit), math.MaxInt64/2)), true
}

// SetRetryAfter announces a wait in whole seconds, rounded up. It does nothing
// for no wait.
func SetRetryAfter(header http.Header, wait time.Duration) {
	if wait > 0 {
		header.Set("Retry-After", strconv.FormatFloat(math.Ceil(wait.Seconds()), 'f', 0, 64))
	}
}
