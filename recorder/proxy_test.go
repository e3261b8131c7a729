package recorder_test

import (
	"io"
	"net/http"
	"net/http/httptest"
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
