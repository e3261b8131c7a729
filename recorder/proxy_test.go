package recorder_test

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/recorder"
)

func TestURLRecordsAndReplaysWithTheUpstreamGone(t *testing.T) {
	events := delta("a") + finish + done
	routes := http.NewServeMux()
	routes.HandleFunc("POST /api/v1/chat/completions", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, events)
	})
	routes.HandleFunc("POST /api/v1/moved", func(w http.ResponseWriter, req *http.Request) {
		http.Redirect(w, req, "http://"+req.Host+"/api/v1/chat/completions", http.StatusTemporaryRedirect)
	})
	provider := httptest.NewServer(routes)
	defer provider.Close()
	upstream := recorder.WithUpstream(provider.URL + "/api/v1/")

	run := func(r *recorder.Recorder, client *http.Client) {
		for _, path := range []string{"/chat/completions", "/api/v1/chat/completions", "/moved"} {
			got := send(client, request(t, "POST", r.URL()+path, askStreamed("hi")))
			require.NoError(t, got.err)
			assert.Equal(t, events, got.body())
		}
		require.NoError(t, r.Close())
		assert.Len(t, r.Transcript().Steps, 4)
	}
	path := tempPath(t)
	run(recording(t, path, provider.Client().Transport, upstream), tcpClient())
	first := contents(t, path)
	both := recording(t, path, provider.Client().Transport, upstream)
	run(both, both.Client())
	assert.Equal(t, first, contents(t, path))

	provider.Close()
	run(replaying(t, path, upstream), tcpClient())
	run(replaying(t, path), tcpClient())
}

func TestURLForwardsOnlyToItsUpstream(t *testing.T) {
	up := answers(says("a"))
	r := recording(t, tempPath(t), up, recorder.WithUpstream("https://api.openai.example"))
	r.Handler().ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "http://other.example/v1/models", nil))
	assert.Equal(t, "https://api.openai.example/v1/models", up.last.Load().URL.String())
	assert.Empty(t, up.last.Load().Host)
	assert.NoError(t, r.Close())
}

func TestURLNeedsAnUpstreamToRecord(t *testing.T) {
	r := recording(t, tempPath(t), answers())
	assert.Equal(t, 400, send(tcpClient(), request(t, "POST", r.URL()+"/v1/chat/completions", ask("hi"))).status)
	assert.ErrorContains(t, r.Close(), "WithUpstream")
}

func TestABreakReachesTheClientOfURL(t *testing.T) {
	broken := streams(delta("a"), delta("b"))
	broken.err = io.ErrUnexpectedEOF
	r := replaying(t, record(t, answers(broken, says("a")), askStreamed("hi"), ask("hi")), recorder.WithUnusedAllowed())
	got := send(tcpClient(), request(t, "POST", r.URL()+"/v1/chat/completions", askStreamed("hi")))
	assert.Equal(t, delta("a")+delta("b"), got.body())
	assert.ErrorIs(t, got.err, io.ErrUnexpectedEOF)
	assert.NoError(t, r.Close())
}

func TestRedirectsAreRecordedHopByHop(t *testing.T) {
	moved := reply{status: http.StatusFound, header: http.Header{"Location": {"https://cdn.example/report.csv"}}}
	table := reply{status: http.StatusOK, header: http.Header{"Content-Type": {"text/csv"}}, pieces: []string{"a,b\n", "1,2\n"}}
	path := tempPath(t)
	run := func(r *recorder.Recorder) {
		assert.Equal(t, "a,b\n1,2\n", send(r.Client(), request(t, "GET", "https://tool.example/report", "")).body())
		require.NoError(t, r.Close())
	}
	run(recording(t, path, answers(moved, table)))
	run(replaying(t, path))
}

func TestARedirectCannotLeadAroundURL(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, req *http.Request) {
		t.Errorf("another server got the key %q", req.Header.Get("X-Api-Key"))
	}))
	defer elsewhere.Close()
	host := elsewhere.Listener.Addr().String()
	redirect := func(upstream, location string) (result, error) {
		moved := reply{status: http.StatusTemporaryRedirect, header: http.Header{"Location": {location}}}
		r := recording(t, tempPath(t), answers(moved, says("a")), recorder.WithUpstream(upstream), recorder.WithErrorsRecorded())
		got := send(tcpClient(), request(t, "POST", r.URL()+"/chat/completions", ask("hi"), "X-Api-Key", "made-up"))
		return got, r.Close()
	}
	for location, shown := range map[string]string{
		elsewhere.URL + "/v1/chat?token=abc": elsewhere.URL + "/v1/chat,",
		"//" + host + "/v1":                  host + "/v1,",
		"/v2/chat/completions":               "https://api.openai.example/v2/chat/completions,",
		elsewhere.URL + "/%zz":               "a URL that does not parse",
	} {
		got, err := redirect("https://api.openai.example/v1", location)
		assert.Equal(t, http.StatusBadRequest, got.status, location)
		assert.ErrorContains(t, err, shown)
		assert.ErrorContains(t, err, "was not saved")
	}
	for _, location := range []string{"https://API.openai.example/v2", "v2", "https://api.openai.example//" + host + "/"} {
		got, err := redirect("https://api.openai.example", location)
		assert.Equal(t, completion("a"), got.body(), location)
		assert.NoError(t, err)
	}
}

func TestSetEnv(t *testing.T) {
	for _, upstream := range []string{"", "/v1", "/api/v1/"} {
		t.Setenv("OPENAI_API_KEY", "the-developers-own-key")
		run := func(r *recorder.Recorder) {
			r.SetEnv(t)
			require.Equal(t, r.URL()+"/v1", os.Getenv("OPENAI_BASE_URL"))
			assert.Equal(t, completion("a"), send(tcpClient(), request(t, "POST", r.URL()+"/v1/chat/completions", ask("hi"))).body())
			require.NoError(t, r.Close())
		}
		path, up := tempPath(t), answers(says("a"))
		run(recording(t, path, up, recorder.WithUpstream("https://gateway.example"+upstream)))
		assert.Equal(t, cmp.Or(strings.TrimSuffix(upstream, "/"), "/v1")+"/chat/completions", up.last.Load().URL.Path)
		assert.Equal(t, "the-developers-own-key", os.Getenv("OPENAI_API_KEY"))

		r := replaying(t, path)
		run(r)
		assert.Equal(t, r.Key("OPENAI_API_KEY"), os.Getenv("OPENAI_API_KEY"))
	}
}

func TestAHeadRequestLearnsTheLength(t *testing.T) {
	files := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "1234") }))
	defer files.Close()
	run := func(r *recorder.Recorder) {
		for url, client := range map[string]*http.Client{files.URL: r.Client(), r.URL(): tcpClient()} {
			resp, err := client.Do(request(t, "HEAD", url+"/report.csv", ""))
			require.NoError(t, err)
			assert.EqualValues(t, 1234, resp.ContentLength)
			assert.NoError(t, resp.Body.Close())
		}
		require.NoError(t, r.Close())
	}
	path := tempPath(t)
	run(recording(t, path, files.Client().Transport, recorder.WithUpstream(files.URL)))
	run(replaying(t, path))
}

func TestSetEnvHandsNoProviderAnothersKey(t *testing.T) {
	t.Setenv("ANTHROPIC_BASE_URL", "")
	r := recording(t, tempPath(t), answers(), recorder.WithUpstream("https://api.openai.com/v1"))
	assert.Contains(t, r.Environ(), "OPENAI_BASE_URL="+r.URL()+"/v1")
	r.SetEnv(t)
	assert.Empty(t, os.Getenv("ANTHROPIC_BASE_URL"))
	assert.ErrorContains(t, r.Close(), "no request came")
}

func TestAnSDKsVersionMeetsTheUpstreams(t *testing.T) {
	for base, want := range map[string]string{
		"":               "/v1/chat/completions",
		"/v1":            "/v1/chat/completions",
		"/api/v1/":       "/api/v1/chat/completions",
		"/api":           "/api/v1/chat/completions",
		"/paas/v4":       "/paas/v4/chat/completions",
		"/v1beta/openai": "/v1beta/openai/chat/completions",
		"/v1/acct/gate":  "/v1/acct/gate/v1/chat/completions",
	} {
		up, path := answers(says("a")), tempPath(t)
		run := func(r *recorder.Recorder) {
			r.Handler().ServeHTTP(httptest.NewRecorder(), request(t, "POST", "/v1/chat/completions", ask("hi")))
			require.NoError(t, r.Close(), base)
		}
		run(recording(t, path, up, recorder.WithUpstream("https://gateway.example"+base)))
		assert.Equal(t, want, up.last.Load().URL.Path)
		run(replaying(t, path))
	}
}

func TestALongReplayKeepsOnlyItsLastExchanges(t *testing.T) {
	r := replaying(t, record(t, answers(says("a")), ask("hi")), recorder.WithTranscriptLimit(2), recorder.WithUnusedAllowed())
	for range 120 {
		post(t, r, ask("other"))
	}
	assert.Contains(t, post(t, r, ask("last")).body(), "request 121")
	steps := r.Transcript().Steps
	require.Len(t, steps, 2)
	assert.Equal(t, "last", steps[1].Request.Latest().Text)
	assert.ErrorContains(t, r.Close(), "and 112 more")
}
