package redact

import (
	"regexp"
	"strings"
	"sync"

	"github.com/understudy/understudy/internal/rewrite"
)

// A shape is a kind of secret that is known by its looks.
type shape struct {
	kind      string
	starts    []string // literals, one of which every match starts with
	pattern   func() *regexp.Regexp
	isKey     bool // the secret is the whole match, which must be a word of its own; else it is the first group
	isAccount bool // it names an account, and a model may need it as an argument
}

func key(kind, rest string, starts ...string) shape {
	s := around(kind, rest, starts...)
	s.isKey = true
	return s
}

func around(kind, rest string, starts ...string) shape {
	return shape{kind: kind, starts: starts, pattern: sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^(?:" + rest + ")") })}
}

func account(kind, rest string, starts ...string) shape {
	s := around(kind, rest, starts...)
	s.isAccount = true
	return s
}

// minShape is the length of the shortest match.
const minShape = 12

// Each pattern describes what follows the literal.
var shapes = []shape{
	key("API key", `[\w-]{20,}`, "sk-", "csk-", "xai-", "pplx-", "nvapi-", "tvly-"),
	key("API key", `[A-Za-z0-9]{24,}`, "gsk_", "hf_", "r8_", "sk_live_", "sk_test_", "rk_live_"),
	key("Google API key", `[\w-]{30,}`, "AIza"),
	key("Google token", `[\w.-]{19,}[\w-]`, "ya29.", "GOCSPX-"),
	key("AWS access key", `[A-Z0-9]{16}\b`, "AKIA", "ASIA"),
	key("Bedrock API key", `[A-Za-z0-9+/]{40,}=*`, "ABSKQmVkcm9ja", "bedrock-api-key-"),
	key("GitHub token", `\w{30,}`, "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
	key("GitLab token", `[\w-]{20,}`, "glpat-"),
	key("Slack token", `[\w-]{20,}`, "xoxb-", "xoxp-", "xoxa-", "xapp-"),
	key("JSON web token", `[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*`, "eyJ"),
	around("private key", `[A-Z ]*PRIVATE KEY-----(?:\s|\\[rn])*((?:[A-Za-z0-9+/=]{16,}(?:\s|\\[rn])*)+[A-Za-z0-9+/=]*)`, "-----BEGIN "),
	around("bearer token", `([\w.~+/-]*\d[\w.~+/-]{15,}=*|[\w.~+/-]{15,}\d[\w~+/-]*=*)`, "Bearer "),
	around("password in a URL", `[\w.%+-]*:([^\s/@"\\<>]+)@\w`, "://"),
	around("signed URL", `([\w%/+=.~-]{8,})`, "Signature=", "signature=", "Credential=", "credential=", "Security-Token=",
		"security-token=", "AWSAccessKeyId=", "GoogleAccessId=", "?sig=", "&sig=", ";sig="),
	around("credential in a URL", `([\w%/+=.~-]{16,})`, "?key=", "&key=", "?api_key=", "&api_key=", "?api-key=", "&api-key=",
		"?apikey=", "&apikey=", "?access_token=", "&access_token=", "#access_token=", "?token=", "&token=",
		"client_secret=", "refresh_token=", "private_token=", "?password=", "&password=", "upload_id="),
	account("cloud project id", `([\w.:-]+)/locations/`, "projects/"),
	account("AWS account id", `[a-z-]*(?::|%3A)[a-z0-9-]+(?::|%3A)[a-z0-9-]*(?::|%3A)(\d{12})`, "arn:aws", "arn%3Aaws"),
}

type start struct {
	literal string
	shape   *shape
}

// A startIndex finds all the shapes' literals in one pass, by their first three bytes.
type startIndex struct {
	bucketOf [1 << hashBits]uint8 // by hash; 0 for none
	buckets  [][]start
}

var starts = sync.OnceValue(func() *startIndex {
	index := &startIndex{buckets: make([][]start, 1)}
	for i, s := range shapes {
		for _, literal := range s.starts {
			bucket := &index.bucketOf[hashHead(literal)]
			if *bucket == 0 {
				*bucket, index.buckets = uint8(len(index.buckets)), append(index.buckets, nil)
			}
			index.buckets[*bucket] = append(index.buckets[*bucket], start{literal, &shapes[i]})
		}
	}
	return index
})

// next returns the first literal at or after from, and where it is. It is -1 for none.
func (x *startIndex) next(text string, from int) (int, start) {
	for i := from; i+headSize <= len(text); i++ {
		bucket := x.bucketOf[hashHead(text[i:i+headSize])]
		if bucket == 0 {
			continue
		}
		for _, s := range x.buckets[bucket] {
			if strings.HasPrefix(text[i:], s.literal) {
				return i, s
			}
		}
	}
	return -1, start{}
}

// maxShape bounds how far a pattern looks, which keeps the search linear.
const maxShape = 16 << 10

func findShapes(text string, isContent bool) []hit {
	var hits []hit
	for at, s := starts().next(text, 0); at >= 0; at, s = starts().next(text, at+1) {
		if s.shape.isAccount && isContent || s.shape.isKey && !startsWord(text, at) {
			continue
		}
		from := at + len(s.literal)
		match := s.shape.pattern().FindStringSubmatchIndex(text[from:min(from+maxShape, len(text))])
		if match == nil {
			continue
		}
		if !s.shape.isKey {
			hits = append(hits, hit{from + match[2], from + match[3], s.shape.kind})
		} else if looksRandom(text[from : from+match[1]]) {
			hits = append(hits, hit{at, from + match[1], s.shape.kind})
		}
		at = from + match[1] - 1
	}
	return hits
}

// startsWord reports whether a key could start here, rather than base64 or a word go on.
func startsWord(text string, at int) bool {
	switch {
	case at == 0, at >= 2 && text[at-2] == '\\', at >= 3 && text[at-3] == '%', at >= 6 && text[at-6:at-4] == `\u`:
		return true
	case text[at-1] == '/' && at > 64: // in a URL, unless only base64 comes before it
		return strings.ContainsAny(text[at-64:at], ".: \n\"")
	}
	c := text[at-1]
	return !rewrite.IsWord(c) && c != '-' && c != '_' && c != '+'
}

// looksRandom tells a key from a phrase such as sk-learn-pipeline-with-scaling.
func looksRandom(s string) bool {
	return strings.ToLower(s) != s || strings.ContainsAny(s, "0123456789") || len(longestWord(s)) >= 20
}
