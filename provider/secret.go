package provider

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/wire/dialects"
	"github.com/understudy/understudy/llm"
)

var errRedirect = errors.New("refused a redirect")

const maxRedirects = 10 // as in net/http

// confined returns a copy of client that stays on the host it was sent to.
// net/http drops Authorization on the way to another host, but not x-api-key,
// and not the conversation.
func confined(client *http.Client) *http.Client {
	copied := *cmp.Or(client, &http.Client{})
	own := copied.CheckRedirect
	copied.CheckRedirect = func(req *http.Request, via []*http.Request) error {
		from, to := via[0].URL, req.URL
		switch {
		case to.Scheme != from.Scheme || !strings.EqualFold(to.Host, from.Host):
			return fmt.Errorf("%w to %s, which would get the key; if you trust it, make it the base URL", errRedirect, display.Quote(to.Scheme+"://"+to.Host))
		case own != nil:
			return own(req, via)
		case len(via) >= maxRedirects:
			return fmt.Errorf("%w after %d in a row", errRedirect, len(via))
		}
		return nil
	}
	return &copied
}

// A shorter key is a placeholder, and may well be a word of the message.
const shortestSecret = 8

// conceal removes key from failure.
func conceal(failure *llm.Error, key string) {
	if len(key) < shortestSecret || key == dialects.PlaceholderKey {
		return
	}
	for _, field := range []*string{&failure.Message, &failure.Type, &failure.Code, &failure.Param} {
		*field = without(*field, key)
	}
	if failure.Cause != nil && strings.Contains(failure.Cause.Error(), key[:shortestSecret]) {
		failure.Cause = errors.New(failure.Message)
	}
}

// without also removes a start of the key, which is what clipping a long
// message may leave.
func without(text, key string) string {
	var out strings.Builder
	for {
		at := strings.Index(text, key[:shortestSecret])
		if at < 0 {
			return out.String() + text
		}
		out.WriteString(text[:at] + "[redacted]")
		text = text[at:]
		n := shortestSecret
		for n < min(len(text), len(key)) && text[n] == key[n] {
			n++
		}
		text = text[n:]
	}
}
