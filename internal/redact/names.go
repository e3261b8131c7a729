package redact

import (
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/cache"
)

// fold makes api_key, apiKey and Api-Key the same name.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

// A headerName is what follows from a header's name alone.
type headerName struct {
	lower, folded          string
	isCredential, isStored bool
}

// headerNames spares each request the work for the dozen headers that its SDK always sends.
var headerNames = cache.Of[*headerName]{MaxBytes: 16 << 10}

func headerNamed(name string) *headerName {
	return headerNames.Get(name, func(name string) *headerName {
		lower, folded := strings.ToLower(name), fold(name)
		return &headerName{lower, folded, isCredentialHeader(folded), isStoredHeader(lower)}
	})
}

func endsIn(name string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

// The next functions take folded names.

func isCredentialField(name string) bool {
	return name == "token" || name == "auth" || name == "jwt" || name == "cookie" || endsIn(name,
		"apikey", "secret", "password", "passwd", "passphrase", "authorization", "credential", "credentials",
		"accesstoken", "refreshtoken", "idtoken", "authtoken", "apitoken", "sessiontoken", "securitytoken",
		"authorizationtoken", "bearertoken", "subjecttoken", "identitytoken", "privatetoken", "bottoken",
		"privatekey", "secretkey", "accesskey", "accesskeyid", "subscriptionkey", "assertion", "codeverifier")
}

func isCredentialParameter(name string) bool {
	return isCredentialField(name) || name == "key" || name == "sig" || name == "appid" || endsIn(name, "signature")
}

func isCredentialHeader(name string) bool {
	if endsIn(name, "idempotencykey", "partitionkey", "pagetoken", "nexttoken", "continuationtoken") {
		return false
	}
	return isCredentialField(name) || endsIn(name, "key", "token", "auth", "cookie", "sessionid",
		"organization", "organizationid", "project", "projectid")
}

// isCredentialHolder reports whether the member's own members are named like headers.
func isCredentialHolder(key string) bool {
	return key == "headers" || key == "extra_headers" || key == "authentication" || key == "auth"
}

// isModelOutput reports whether the member holds a model's words or a tool's
// arguments in traffic that is no model call, such as MCP or a stored response.
func isModelOutput(key string) bool {
	switch key {
	case "arguments", "args", "choices", "candidates", "content", "content_block", "delta", "logprobs":
		return true
	}
	return false
}

// isStoredHeader is the allow-list. It holds what clients act on, and nothing
// that differs between two recordings of the same traffic, such as a date.
func isStoredHeader(lowerName string) bool {
	switch lowerName {
	case "content-type", "content-encoding", "content-range", "content-disposition", "location", "link",
		"retry-after", "retry-after-ms", "x-should-retry", "x-amzn-errortype", "x-understudy-error",
		"anthropic-version", "anthropic-beta", "openai-beta", "x-amz-target", "soapaction", "x-http-method-override", "range",
		"mcp-protocol-version", "mcp-session-id",
		"x-goog-upload-url", "x-goog-upload-status", "x-goog-upload-command", "x-goog-upload-protocol":
		return true
	}
	return false
}
