package openai

import (
	"cmp"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

// DecodeError reads a refusal from OpenAI or a compatible vendor.
func DecodeError(status int, header http.Header, body string) *llm.Error {
	e := wire.StatusError(status, header, body)
	if jsonx.Valid(body) {
		root := gjson.Parse(body)
		if root.IsArray() { // Google's compatible endpoint wraps the error in a list
			root = root.Get("0")
		}
		describe(e, root)
	}
	refine(e)
	return e
}

// ErrorIn returns the error that a 2xx body or a stream event reports, or nil.
// value is the object that may have an "error" key.
func ErrorIn(value gjson.Result) *llm.Error {
	if reported := value.Get("error"); reported.Str == "" && len(reported.Map()) == 0 &&
		value.Get("object").Str != "error" && value.Get("type").Str != "error" {
		return nil
	}
	e := &llm.Error{Status: http.StatusOK, Message: display.Line(value.Raw, 500)}
	describe(e, value)
	e.Kind = kindWithoutStatus(e, value)
	refine(e)
	return e
}

// describe copies the vendor's own words into e.
func describe(e *llm.Error, root gjson.Result) {
	object := root
	for _, path := range []string{"details.error", "error"} {
		if inner := root.Get(path); inner.IsObject() {
			object = inner
			break
		}
	}
	detail := object.Get("detail")
	e.Message = cmp.Or(object.Get("message").Str, object.Get("error").Str, detail.Str, detail.Get("0.msg").Str, e.Message)
	if e.Type = cmp.Or(object.Get("type").Str, object.Get("metadata.error_type").Str); e.Type == "error" {
		e.Type = "" // the name of a flat stream event
	}
	e.Code = object.Get("code").String()
	e.Param = object.Get("param").Str
}

// kindWithoutStatus classifies an error that came with a 200. One that gives
// no sign of being the request's fault is the server's.
func kindWithoutStatus(e *llm.Error, value gjson.Result) llm.ErrorKind {
	for _, code := range []string{e.Code, value.Get("error.status_code").Raw, value.Get("status").Raw} {
		if status, err := strconv.Atoi(code); err == nil && status >= 400 && status < 600 {
			return wire.KindOfStatus(status)
		}
	}
	if mentions(e.Type+" "+e.Code, "invalid", "bad request", "badrequest", "bad_request", "unsupported", "image", "policy") {
		return llm.KindInvalidRequest
	}
	return llm.KindServer
}

var kindByName = map[string]llm.ErrorKind{
	"invalid_api_key":            llm.KindAuth,
	"authentication_error":       llm.KindAuth,
	"permission_error":           llm.KindAuth,
	"model_not_found":            llm.KindNotFound,
	"invalid_model":              llm.KindNotFound,
	"not_found_error":            llm.KindNotFound,
	"context_length_exceeded":    llm.KindContextOverflow,
	"exceed_context_size_error":  llm.KindContextOverflow,
	"content_filter":             llm.KindContentFilter,
	"content_policy_violation":   llm.KindContentFilter,
	"insufficient_quota":         llm.KindQuota,
	"billing_hard_limit_reached": llm.KindQuota,
	"rate_limit_exceeded":        llm.KindRateLimit,
	"rate_limit_error":           llm.KindRateLimit,
	"too_many_requests":          llm.KindRateLimit,
	"server_is_overloaded":       llm.KindOverloaded,
	"overloaded_error":           llm.KindOverloaded,
	"slow_down":                  llm.KindOverloaded,
}

var statedWait = regexp.MustCompile(`(?i)try again in ((?:[0-9.]+(?:ms|h|m|s))+)`)

// refine corrects a kind that only the status has decided.
func refine(e *llm.Error) {
	switch named := cmp.Or(kindByName[e.Code], kindByName[e.Type]); {
	case named != "":
		e.Kind = named
	case e.Kind != llm.KindInvalidRequest && e.Kind != llm.KindServer:
	case mentions(e.Message, "maximum context length", "exceeds the context window", "context size has been exceeded",
		"exceeds the available context size", "prompt is too long", "maximum prompt length"):
		e.Kind = llm.KindContextOverflow
	case e.Kind == llm.KindServer && mentions(e.Message, "overloaded"):
		e.Kind = llm.KindOverloaded
	}
	// Inside a stream there is no header to carry the wait.
	if match := statedWait.FindStringSubmatch(e.Message); match != nil && e.RetryAfter == 0 {
		e.RetryAfter, _ = time.ParseDuration(match[1])
	}
}

func mentions(text string, phrases ...string) bool {
	text = strings.ToLower(text)
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			return true
		}
	}
	return false
}
