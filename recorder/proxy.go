package recorder

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
)

// hopHeaders belong to one connection, and are not passed on to the next.
var hopHeaders = []string{"Connection", "Keep-Alive", "Proxy-Authorization", "Proxy-Connection", "Te", "Trailer", "Transfer-Encoding", "Upgrade", "Expect"}

// proxy serves a request to the recorder's own URL. Whatever host that names,
// it goes to the one upstream.
func (r *Recorder) proxy(req *http.Request) (*http.Response, error) {
	out := req.Clone(req.Context())
	out.RequestURI, out.Host, out.Close = "", "", false
	out.URL = r.upstreamURL(req.URL)
	dropHopHeaders(out.Header)
	resp, err := r.serve(out, r.upstream != nil)
	if err != nil {
		return nil, err
	}
	dropHopHeaders(resp.Header)
	resp.Request = req
	// A redirect within the upstream must not lead the client around the recorder.
	if to, err := url.Parse(resp.Header.Get("Location")); err == nil && to.Host != "" && r.standsFor(to) {
		resp.Header.Set("Location", to.RequestURI())
	}
	return resp, nil
}

func dropHopHeaders(header http.Header) {
	for _, name := range hopHeaders {
		header.Del(name)
	}
}

// upstreamURL returns where a request goes; without a host if there is no upstream.
func (r *Recorder) upstreamURL(asked *url.URL) *url.URL {
	to := &url.URL{Path: asked.Path, RawPath: asked.RawPath, RawQuery: asked.RawQuery}
	if r.upstream == nil {
		return to
	}
	to.Scheme, to.Host = r.upstream.Scheme, r.upstream.Host
	// The SDK's base URL may repeat the upstream's path, or leave it out.
	if base := strings.TrimSuffix(r.upstream.Path, "/"); !strings.HasPrefix(asked.Path, base+"/") {
		path, escaped := asked.Path, asked.EscapedPath()
		if strings.HasPrefix(escaped, sdkVersion+"/") && hasVersion(base) {
			path, escaped = path[len(sdkVersion):], escaped[len(sdkVersion):]
		}
		to.Path, to.RawPath = base+path, strings.TrimSuffix(r.upstream.EscapedPath(), "/")+escaped
	}
	return to
}

// sdkVersion is what OpenAI's SDKs expect a base URL to end in.
const sdkVersion = "/v1"

// hasVersion reports whether a base path holds an API version of its own, as
// "/api/v1" and "/v1beta/openai" do, which takes the place of sdkVersion.
func hasVersion(base string) bool { return versioned().MatchString(base) }

var versioned = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`/v\d+$|/v\d\w*(/.*)?/openai$`) })

// standsFor reports whether the recorder's URL can serve u. In replay it serves
// whatever was recorded.
func (r *Recorder) standsFor(u *url.URL) bool {
	return r.mode == Replay || r.upstream != nil && u.Host == r.upstream.Host
}
