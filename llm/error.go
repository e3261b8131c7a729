package llm

import (
	"fmt"
	"time"
)

// An Error is a failed model call.
type Error struct {
	Kind       ErrorKind     `json:"kind"`
	Status     int           `json:"status,omitempty"` // 200 for an error inside a stream, 0 if no response came
	Message    string        `json:"message,omitempty"`
	Type       string        `json:"type,omitempty"`  // the provider's class of error
	Code       string        `json:"code,omitempty"`  // the provider's finer code, if it has one
	Param      string        `json:"param,omitempty"` // the request field at fault, if the provider names it
	RetryAfter time.Duration `json:"-"`               // the wait that the provider asked for
	Cause      error         `json:"-"`               // the transport's error, if any
}

// An ErrorKind classifies an [Error] the same way for every provider.
type ErrorKind string

// The kinds of error.
const (
	KindInvalidRequest  ErrorKind = "invalid_request"
	KindAuth            ErrorKind = "auth"
	KindNotFound        ErrorKind = "not_found"
	KindContextOverflow ErrorKind = "context_overflow"
	KindContentFilter   ErrorKind = "content_filter"
	KindQuota           ErrorKind = "quota"
	KindRateLimit       ErrorKind = "rate_limit"
	KindOverloaded      ErrorKind = "overloaded"
	KindServer          ErrorKind = "server"
	KindTransport       ErrorKind = "transport"  // the connection failed
	KindIncomplete      ErrorKind = "incomplete" // the stream ended before the reply did
	KindMalformed       ErrorKind = "malformed"  // the body cannot be read
)

func (e *Error) Error() string {
	if e.Status == 0 || e.Status == 200 {
		return fmt.Sprintf("%s: %s", e.Kind, e.Message)
	}
	return fmt.Sprintf("%s (HTTP %d): %s", e.Kind, e.Status, e.Message)
}

// Unwrap returns the transport's error.
func (e *Error) Unwrap() error { return e.Cause }

// Transient reports whether the same request may succeed later.
func (e *Error) Transient() bool {
	switch e.Kind {
	case KindRateLimit, KindOverloaded, KindServer, KindTransport, KindIncomplete, KindMalformed:
		return true
	default:
		return false
	}
}
