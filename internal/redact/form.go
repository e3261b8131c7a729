package redact

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// queryHits finds the credentials among name=value pairs, and learns them.
func (r *Redactor) queryHits(query string) []hit {
	var hits []hit
	start := 0
	for pair := range strings.SplitSeq(query, "&") {
		escapedName, escaped, _ := strings.Cut(pair, "=")
		name, _ := url.QueryUnescape(escapedName)
		folded := fold(strings.Trim(name[strings.LastIndexByte(name, '[')+1:], "]$")) // user[password] is a password
		// A long code is OAuth's or an Azure function's; a short one is a country's.
		if escaped != "" && (isCredentialParameter(folded) || slices.Contains(r.fields, folded) || folded == "code" && len(escaped) >= minLearned) {
			value, _ := url.QueryUnescape(escaped)
			r.learnCredential(value)
			hits = append(hits, hit{start + len(pair) - len(escaped), start + len(pair), "credential in the parameter " + name})
		}
		start += len(pair) + 1
	}
	return hits
}

var (
	multipartField = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`; name="([^"]+)"\r\n(?:[\w-]+: [^\r\n]*\r\n)*\r\n([^\r\n]+)`)
	})
	xmlField = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<(\w+)>([^<]+)</`) })
)

// formHits finds the credential fields of a form, multipart or XML body, and learns them.
func (r *Redactor) formHits(body string) []hit {
	var field *regexp.Regexp
	switch name, _, isPair := strings.Cut(body, "="); {
	case strings.HasPrefix(body, "--"):
		field = multipartField()
	case strings.HasPrefix(body, "<"):
		field = xmlField()
	case isPair && !strings.ContainsAny(name, " \n\"{"):
		return r.queryHits(strings.TrimRight(body, "\r\n"))
	default:
		return nil
	}
	var hits []hit
	for _, match := range field.FindAllStringSubmatchIndex(body, -1) {
		name := body[match[2]:match[3]]
		if folded := fold(name); isCredentialField(folded) || slices.Contains(r.fields, folded) {
			r.learnCredential(body[match[4]:match[5]])
			hits = append(hits, hit{match[4], match[5], "credential in the field " + name})
		}
	}
	return hits
}
