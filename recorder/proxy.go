package recorder

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/understudy/understudy/internal/advice"
	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/limit"
	"github.com/understudy/understudy/internal/sigv4"
	"github.com/understudy/understudy/recorder/cassette"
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
	voided := r.mode != Replay && r.upstream != nil && sigv4.Signed(req) && !signAgain(req, out)
	resp, err := r.serve(out, r.upstream != nil)
	if err != nil {
		return nil, err
	}
	dropHopHeaders(resp.Header)
	err = r.confine(resp, out.URL)
	if voided && strings.HasPrefix(resp.Header.Get("X-Amzn-Errortype"), "InvalidSignatureException") {
		err = errors.New("its AWS signature is for the recorder's URL; set " + awsSecretVariable + " to the agent's secret, so that the recorder can sign it again")
	}
	if err != nil {
		_ = resp.Body.Close()
		e := &exchange{request: cassette.Request{Method: out.Method, URL: out.URL, Header: out.Header}}
		err = fmt.Errorf("%s: %s: %w", r.verb(), route(r.redactor.Request(e.request)), err)
		r.fail(err)
		resp = r.refuse(out, e, err)
	}
	resp.Request = req
	return resp, nil
}

const awsSecretVariable = "AWS_SECRET_ACCESS_KEY"

// signAgain gives out a signature for the upstream, if the environment has the secret that signed in.
func signAgain(in, out *http.Request) bool {
	secret := os.Getenv(awsSecretVariable)
	if secret == "" {
		return false
	}
	var body []byte
	if in.Body != nil {
		body, _ = io.ReadAll(io.LimitReader(in.Body, limit.Body)) // capture reads on, and meets the error or the limit
		out.Body = struct {
			io.Reader
			io.Closer
		}{io.MultiReader(bytes.NewReader(body), in.Body), in.Body}
	}
	return sigv4.Move(in, out, body, secret)
}

// confine points a response's Location back at the recorder. It refuses a
// redirect that would take the client, with its credentials, anywhere else.
func (r *Recorder) confine(resp *http.Response, from *url.URL) error {
	location := resp.Header.Get("Location")
	if location == "" {
		return nil
	}
	to, err := from.Parse(location)
	switch {
	case err == nil && r.standsFor(to):
		path := to.RequestURI()
		if strings.HasPrefix(path, "//") { // alone, it would name a host
			path = "/." + path
		}
		resp.Header.Set("Location", path)
	case resp.StatusCode/100 == 3:
		target := "a URL that does not parse"
		if err == nil {
			target = display.Line(r.redactor.URL(&url.URL{Scheme: to.Scheme, Host: to.Host, Path: to.Path}).String(), 200)
		}
		return fmt.Errorf("it was redirected to %s, outside the upstream; make that the upstream"+advice.RecordByClient, target)
	}
	return nil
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
	return r.mode == Replay || r.upstream != nil && strings.EqualFold(u.Host, r.upstream.Host) && r.upstreamURL(u).Path == u.Path
}
