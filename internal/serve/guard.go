package serve

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/understudy/understudy/internal/loopback"
)

// refusal says why a request looks like the work of a web page, or returns "".
// Any page can send requests to a local port, and read the answers if its own
// name is made to resolve to this machine.
func refusal(req *http.Request, exposed bool) string {
	origin := req.Header.Get("Origin")
	fromBrowser := origin != "" || strings.HasPrefix(req.UserAgent(), "Mozilla/")
	switch {
	case isPublicName((&url.URL{Host: req.Host}).Hostname()) && (fromBrowser || !exposed):
		return "the Host header names another site; use the URL that the command printed"
	case origin == "" && req.Header.Get("Sec-Fetch-Site") == "cross-site", origin != "" && !isNeighbour(origin, req.Host):
		return "requests from other sites' pages are refused"
	}
	return ""
}

// isPublicName reports whether a stranger could own the name. Containers reach
// their host and each other by names that nobody can.
func isPublicName(host string) bool {
	_, err := netip.ParseAddr(host)
	return err != nil && strings.Contains(host, ".") && !isLocalName(host) && !strings.HasSuffix(strings.ToLower(host), ".internal")
}

func isLocalName(host string) bool {
	return loopback.IsHost(host) || strings.HasSuffix(strings.ToLower(host), ".localhost")
}

func isNeighbour(origin, host string) bool {
	u, err := url.Parse(origin)
	return err == nil && u.Host != "" && (u.Host == host || isLocalName(u.Hostname()))
}
