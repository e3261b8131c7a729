package recorder_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/pieces"
	"github.com/understudy/understudy/internal/playback"
	"github.com/understudy/understudy/recorder"
)

const (
	chatURL = "https://api.openai.example/v1/chat/completions"
	done    = "data: [DONE]\n\n"
	finish  = `data: {"choices":[{"index":0,"delta":{},"finish_reason":"stop"}]}` + "\n\n"
)

// TestMain keeps the recordings that are not saved out of the real temporary
// folder, and the developer's mode out of the tests.
func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "recorder")
	if err != nil {
		panic(err)
	}
	if os.Getenv(childVariable) == "" {
		defer func() { _ = os.RemoveAll(dir) }()
		err = errors.Join(os.Setenv("TMPDIR", dir), os.Setenv("TMP", dir), os.Unsetenv("UNDERSTUDY_RECORD"))
	}
	if err != nil {
		panic(err)
	}
	m.Run()
}

func ask(prompt string) string {
	return fmt.Sprintf(`{"model":"m","messages":[{"role":"user","content":%q}]}`, prompt)
}

func askStreamed(prompt string) string { return `{"stream":true,` + ask(prompt)[1:] }

func completion(text string) string {
	return fmt.Sprintf(`{"choices":[{"index":0,"message":{"role":"assistant","content":%q},"finish_reason":"stop"}]}`, text)
}

func delta(text string) string {
	return fmt.Sprintf(`data: {"choices":[{"index":0,"delta":{"content":%q}}]}`+"\n\n", text)
}

// A reply is what the made-up provider answers.
type reply struct {
	status int
	header http.Header
	pieces []string
	err    error           // after the pieces, or in place of a response if there is no status
	stall  <-chan struct{} // after the pieces
}

func jsonReply(status int, body string) reply {
	return reply{status: status, header: http.Header{"Content-Type": {"application/json"}}, pieces: []string{body}}
}

func says(text string) reply { return jsonReply(http.StatusOK, completion(text)) }

func streams(pieces ...string) reply {
	return reply{status: http.StatusOK, header: http.Header{"Content-Type": {"text/event-stream"}}, pieces: pieces}
}

// An upstream gives its replies in order, in memory.
type upstream struct {
	replies []reply
	calls   atomic.Int64
	last    atomic.Pointer[http.Request]
}

func answers(replies ...reply) *upstream { return &upstream{replies: replies} }

func (u *upstream) RoundTrip(req *http.Request) (*http.Response, error) {
	u.last.Store(req)
	n := int(u.calls.Add(1))
	if n > len(u.replies) {
		return nil, errors.New("the upstream has no reply left")
	}
	r := u.replies[n-1]
	if r.status == 0 {
		return nil, r.err
	}
	return playback.Respond(req, r.status, r.header.Clone(), &playback.Body{Pieces: pieces.Of(r.pieces...), Err: r.err, Stall: r.stall}, len(r.pieces) > 1), nil
}

func tempPath(t testing.TB) string { return filepath.Join(t.TempDir(), "c.txtar") }

func recording(t testing.TB, path string, up http.RoundTripper, opts ...recorder.Option) *recorder.Recorder {
	t.Helper()
	r, err := recorder.Open(path, append(opts, recorder.WithMode(recorder.RecordAll), recorder.WithTransport(up))...)
	require.NoError(t, err)
	return r
}

// replaying fails the test if the recorder tries to reach anything.
func replaying(t testing.TB, path string, opts ...recorder.Option) *recorder.Recorder {
	t.Helper()
	offline := playback.Transport(func(req *http.Request) (*http.Response, error) {
		t.Errorf("replay sent %s upstream", req.URL)
		return nil, errors.New("offline")
	})
	r, err := recorder.Open(path, append([]recorder.Option{recorder.WithTransport(offline)}, opts...)...)
	require.NoError(t, err)
	return r
}

// record saves a cassette in which each body gets the next reply.
func record(t testing.TB, up http.RoundTripper, bodies ...string) string {
	t.Helper()
	path := tempPath(t)
	r := recording(t, path, up)
	for _, body := range bodies {
		post(t, r, body)
	}
	require.NoError(t, r.Close())
	return path
}

// A result is a response as its client saw it.
type result struct {
	status int
	header http.Header
	reads  []string
	err    error
}

func (r result) body() string { return strings.Join(r.reads, "") }

func request(t testing.TB, method, url, body string, headers ...string) *http.Request {
	t.Helper()
	req, err := http.NewRequest(method, url, strings.NewReader(body))
	require.NoError(t, err)
	if body != "" {
		req.Header.Set("Content-Type", "application/json")
	}
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	return req
}

func post(t testing.TB, r *recorder.Recorder, body string, headers ...string) result {
	t.Helper()
	return send(r.Client(), request(t, http.MethodPost, chatURL, body, headers...))
}

func send(client *http.Client, req *http.Request) result {
	resp, err := client.Do(req)
	if err != nil {
		return result{err: err}
	}
	defer func() { _ = resp.Body.Close() }()
	got := result{status: resp.StatusCode, header: resp.Header}
	for buffer := make([]byte, 8<<10); ; {
		n, err := resp.Body.Read(buffer)
		if n > 0 {
			got.reads = append(got.reads, string(buffer[:n]))
		}
		if err != nil {
			if !errors.Is(err, io.EOF) {
				got.err = err
			}
			return got
		}
	}
}

// tcpClient reaches a recorder's URL, and leaves no connection behind.
func tcpClient() *http.Client {
	return &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
}

func contents(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

// keptFile returns the temporary file that a message names.
func keptFile(t testing.TB, message string) string {
	t.Helper()
	found := regexp.MustCompile(`kept, redacted, in (.*\.txtar)`).FindStringSubmatch(message)
	require.NotNil(t, found, message)
	return found[1]
}

const childVariable = "RECORDER_TEST_CHILD"
