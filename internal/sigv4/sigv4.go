// Package sigv4 moves an AWS signature to the request that a proxy sends on.
// The signature covers the host, so it is void once that changes.
package sigv4

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const algorithm = "AWS4-HMAC-SHA256"

var authorization = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^` + algorithm + ` Credential=([^/]+)/([^,]+), ?SignedHeaders=([^,]+), ?Signature=(\w+)$`)
})

// Signed reports whether the request carries a signature.
func Signed(req *http.Request) bool {
	return strings.HasPrefix(req.Header.Get("Authorization"), algorithm)
}

// Move signs out as in was signed, and reports whether it did. Both have that
// body. It signs nothing for a client that did not hold the secret itself.
func Move(in, out *http.Request, body []byte, secret string) bool {
	parts := authorization().FindStringSubmatch(in.Header.Get("Authorization"))
	if parts == nil {
		return false
	}
	keyID, scope, headers, signature := parts[1], parts[2], strings.Split(parts[3], ";"), parts[4]
	if !hmac.Equal([]byte(signature), []byte(sign(in, body, headers, scope, secret))) {
		return false
	}
	// A proxy may change any header that AWS does not require to be signed.
	headers = slices.DeleteFunc(headers, func(name string) bool {
		return name != "host" && name != "content-type" && !strings.HasPrefix(name, "x-amz")
	})
	out.Header.Set("Authorization", algorithm+" Credential="+keyID+"/"+scope+
		", SignedHeaders="+strings.Join(headers, ";")+", Signature="+sign(out, body, headers, scope, secret))
	return true
}

func sign(req *http.Request, body []byte, headers []string, scope, secret string) string {
	lines := []string{req.Method, strings.ReplaceAll(escape(cmp.Or(req.URL.EscapedPath(), "/")), "%2F", "/"), canonicalQuery(req.URL)}
	for _, name := range headers {
		lines = append(lines, name+":"+headerValue(req, name, len(body)))
	}
	lines = append(lines, "", strings.Join(headers, ";"), cmp.Or(req.Header.Get("X-Amz-Content-Sha256"), digest(body)))

	key := []byte("AWS4" + secret)
	for part := range strings.SplitSeq(scope, "/") {
		key = mac(key, part)
	}
	summary := []string{algorithm, req.Header.Get("X-Amz-Date"), scope, digest([]byte(strings.Join(lines, "\n")))}
	return hex.EncodeToString(mac(key, strings.Join(summary, "\n")))
}

func headerValue(req *http.Request, name string, bodySize int) string {
	switch name {
	case "host":
		return cmp.Or(req.Host, req.URL.Host)
	case "content-length":
		return strconv.Itoa(bodySize)
	}
	return strings.Join(strings.Fields(strings.Join(req.Header.Values(name), ",")), " ")
}

func canonicalQuery(u *url.URL) string {
	query := u.Query()
	for _, values := range query {
		slices.Sort(values)
	}
	return strings.ReplaceAll(query.Encode(), "+", "%20")
}

func escape(s string) string { return strings.ReplaceAll(url.QueryEscape(s), "+", "%20") }

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func mac(key []byte, text string) []byte {
	h := hmac.New(sha256.New, key)
	h.Write([]byte(text))
	return h.Sum(nil)
}
