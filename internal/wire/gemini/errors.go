package gemini

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

const (
	badKeyReason  = "API_KEY_INVALID"
	overflowWords = "input token count"
)

var statusNames = map[int]string{
	http.StatusBadRequest:          "INVALID_ARGUMENT",
	http.StatusUnauthorized:        "UNAUTHENTICATED",
	http.StatusForbidden:           "PERMISSION_DENIED",
	http.StatusNotFound:            "NOT_FOUND",
	http.StatusConflict:            "ABORTED",
	http.StatusTooManyRequests:     "RESOURCE_EXHAUSTED",
	http.StatusInternalServerError: "INTERNAL",
	http.StatusNotImplemented:      "UNIMPLEMENTED",
	http.StatusServiceUnavailable:  "UNAVAILABLE",
	http.StatusGatewayTimeout:      "DEADLINE_EXCEEDED",
}

func usualError(r *wire.Request, kind llm.ErrorKind) (status int, message string) {
	switch kind {
	case llm.KindAuth:
		if onVertex(r.URL) {
			return http.StatusUnauthorized, "Request had invalid authentication credentials."
		}
		return http.StatusBadRequest, "API key not valid. Please pass a valid API key."
	case llm.KindNotFound:
		model, _ := target(r.URL)
		return http.StatusNotFound, "models/" + model + " is not found, or is not supported for generateContent."
	case llm.KindContextOverflow:
		return http.StatusBadRequest, "The input token count (1048577) exceeds the maximum number of tokens allowed (1048576)."
	case llm.KindQuota:
		return http.StatusTooManyRequests, "You exceeded your current quota, please check your plan and billing details."
	case llm.KindRateLimit:
		return http.StatusTooManyRequests, "Resource has been exhausted (e.g. check quota)."
	case llm.KindOverloaded:
		return http.StatusServiceUnavailable, "The model is overloaded. Please try again later."
	case llm.KindServer:
		return http.StatusInternalServerError, "An internal error has occurred. Please retry."
	default:
		return http.StatusBadRequest, "Request contains an invalid argument."
	}
}

func (d dialect) EncodeError(r *wire.Request, e llm.Error) wire.Reply {
	framing := d.Framing(r)
	status, frame := encodeError(r, e)
	if status == http.StatusOK {
		return newReply(status, framing, frame)
	}
	reply := newReply(status, wire.Whole, frame)
	if framing == wire.SSECRLF {
		reply.Header.Set("Content-Type", framing.ContentType()) // Gemini mislabels the plain JSON
	}
	return reply
}

func (dialect) EncodeStreamError(r *wire.Request, e llm.Error, _ []wire.Frame) []wire.Frame {
	_, frame := encodeError(r, e)
	return []wire.Frame{frame}
}

func encodeError(r *wire.Request, e llm.Error) (int, wire.Frame) {
	if e.Status == http.StatusOK {
		e.Status = 0
	}
	if e.Kind == llm.KindContentFilter && e.Status == 0 {
		// A blocked prompt is a 200 without candidates.
		reason := blockReasons.write(cmp.Or(e.Code, "SAFETY"), wantsNumbers(r))
		return http.StatusOK, wire.Frame{Data: object(member("promptFeedback", object(member("blockReason", reason))))}
	}
	status, message := usualError(r, e.Kind)
	if e.Kind == llm.KindContextOverflow && e.Message != "" && !strings.Contains(e.Message, overflowWords) {
		e.Message = message + " (" + e.Message + ")" // only the wording marks this kind
	}
	status, message = cmp.Or(e.Status, status), cmp.Or(e.Message, message)

	var details []string
	detail := func(kind string, members ...string) {
		details = append(details, object(append([]string{`"@type":"type.googleapis.com/google.rpc.` + kind + `"`}, members...)...))
	}
	switch {
	case e.Kind == llm.KindAuth && status == http.StatusBadRequest:
		detail("ErrorInfo", member("reason", jsonx.Quote(badKeyReason)), `"domain":"googleapis.com"`)
	case e.Kind == llm.KindQuota:
		detail("QuotaFailure", `"violations":[{"quotaId":"GenerateRequestsPerDayPerProjectPerModel"}]`)
	case e.Param != "":
		detail("BadRequest", member("fieldViolations", list(object(member("field", jsonx.Quote(e.Param)), member("description", jsonx.Quote(message))))))
	}
	if e.RetryAfter > 0 {
		detail("RetryInfo", member("retryDelay", `"`+strconv.FormatFloat(e.RetryAfter.Seconds(), 'f', -1, 64)+`s"`))
	}
	return status, wire.Frame{Data: object(member("error", object(
		count("code", status),
		member("message", jsonx.Quote(message)),
		member("status", jsonx.Quote(cmp.Or(e.Type, statusNames[status], "UNKNOWN"))),
		member("details", list(details...)),
	)))}
}

func (dialect) DecodeError(status int, header http.Header, body string) *llm.Error {
	e := wire.StatusError(status, header, body)
	if jsonx.Valid(body) {
		// A refused JSON-array stream has its error in an array.
		if bodies := gjson.Parse(body).Array(); len(bodies) > 0 {
			refineError(e, bodies[0].Get("error"))
		}
	}
	return e
}

func refineError(e *llm.Error, body gjson.Result) {
	e.Message, e.Type = cmp.Or(body.Get("message").Str, body.Str, e.Message), body.Get("status").Str
	if e.Status == 0 {
		e.Kind = wire.KindOfStatus(statusInside(body))
	}
	var perDay, perMinute bool
	for _, detail := range body.Get("details").Array() {
		e.Code = cmp.Or(e.Code, detail.Get("reason").Str)
		e.Param = cmp.Or(e.Param, detail.Get("fieldViolations.0.field").Str)
		if wait, err := time.ParseDuration(detail.Get("retryDelay").Str); err == nil && wait > 0 {
			e.RetryAfter = wait
		}
		for _, violation := range detail.Get("violations").Array() {
			id := violation.Get("quotaId").Str
			perDay, perMinute = perDay || strings.Contains(id, "PerDay"), perMinute || strings.Contains(id, "PerMinute")
		}
	}
	says := func(words string) bool { return strings.Contains(e.Message, words) }
	switch {
	case e.Kind == llm.KindRateLimit:
		// A limit per minute is also worded as a quota, but passes.
		if perDay || !perMinute && e.RetryAfter == 0 && (says("exceeded your current quota") || says("billing")) {
			e.Kind = llm.KindQuota
		}
	case e.Kind != llm.KindInvalidRequest:
	case e.Code == badKeyReason || says("API key not valid") || says("API key expired"):
		e.Kind = llm.KindAuth
	case says(overflowWords):
		e.Kind = llm.KindContextOverflow
	}
}

// statusInside returns the status that an error within a 200 stands for.
func statusInside(body gjson.Result) int {
	if code := body.Get("code").Int(); code >= http.StatusBadRequest {
		return int(code)
	}
	for status, name := range statusNames {
		if name == body.Get("status").Str {
			return status
		}
	}
	return http.StatusInternalServerError
}
