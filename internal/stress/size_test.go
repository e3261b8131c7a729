package stress_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/provider"
	"github.com/understudy/understudy/recorder"
	"github.com/understudy/understudy/scenario"
)

const chatURL = "https://api.openai.com/v1/chat/completions"

// recordThenReplay runs agent on the mock through a recorder, and again on the cassette alone.
func recordThenReplay(t *testing.T, mock *mockprovider.Mock, agent func(*recorder.Recorder)) (cassettePath string) {
	path := filepath.Join(t.TempDir(), "cassette.txtar")
	for _, options := range [][]recorder.Option{
		{recorder.WithMode(recorder.RecordAll), recorder.WithTransport(mock.Client().Transport)},
		{recorder.WithMode(recorder.Replay)},
	} {
		r, err := recorder.Open(path, options...)
		require.NoError(t, err)
		agent(r)
		require.NoError(t, r.Close())
	}
	return path
}

func speak(t *testing.T, dialect llm.Dialect, client *http.Client) llm.Provider {
	model, err := provider.ForDialect(dialect, "model", provider.WithHTTPClient(client), provider.WithKey("made-up-key-for-this-test"))
	require.NoError(t, err)
	return model
}

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("moves tens of megabytes")
	}
}

func TestA20MBImage(t *testing.T) {
	skipIfShort(t)
	image := llm.Media{MIMEType: "image/png", Base64: strings.Repeat("iVBO", 20<<20/3)}
	request := llm.Request{Messages: []llm.Message{{Role: llm.RoleUser, Parts: []llm.Part{llm.Text{Text: "What is this?"}, image}}}}
	recordThenReplay(t, mockprovider.New(t, mockprovider.Script{mockprovider.OnUser("What").Say("A cat.")}), func(r *recorder.Recorder) {
		resp, err := speak(t, llm.Anthropic, r.Client()).Generate(t.Context(), request, nil)
		require.NoError(t, err)
		assert.Equal(t, "A cat.", resp.Message.Text())
	})
}

func TestA5MBStreamEvent(t *testing.T) {
	skipIfShort(t)
	text := strings.Repeat("wörd ", 5<<20/6)
	script := mockprovider.Script{mockprovider.OnAny().Say(text).Paced(mockprovider.Pacing{ChunkSize: len(text)})}
	for _, dialect := range []llm.Dialect{llm.OpenAIChat, llm.BedrockConverse, llm.Ollama} { // one for each framing
		recordThenReplay(t, mockprovider.New(t, script), func(r *recorder.Recorder) {
			longest := 0
			resp, err := speak(t, dialect, r.Client()).Generate(t.Context(), llm.Request{Messages: []llm.Message{llm.UserMessage("Go.")}},
				func(e llm.Event) { longest = max(longest, len(e.Text)) })
			require.NoError(t, err)
			assert.Equal(t, len(text), longest)
			assert.True(t, resp.Message.Text() == text, dialect)
		})
	}
}

// The agent joins its history as text, so that the test measures the harness alone.
func TestAConversationOf2000Steps(t *testing.T) {
	skipIfShort(t)
	const steps = 2000
	mock := mockprovider.New(t, mockprovider.Script{
		mockprovider.OnUser("Count").Call("next", llm.Args{"n": 0}),
		mockprovider.OnResult("next").Call("next", llm.Args{"n": "${result}"}),
	})
	path := recordThenReplay(t, mock, func(r *recorder.Recorder) {
		history := []byte(`{"model":"m","tools":[{"type":"function","function":{"name":"next"}}],"messages":[{"role":"user","content":"Count."}`)
		for i := 1; i <= steps; i++ {
			resp, err := r.Client().Post(chatURL, "application/json", strings.NewReader(string(history)+"]}"))
			require.NoError(t, err)
			var reply struct {
				Choices []struct {
					Message struct {
						Calls []struct{ ID string } `json:"tool_calls"`
					}
				}
			}
			require.NoError(t, json.NewDecoder(resp.Body).Decode(&reply))
			require.NoError(t, resp.Body.Close())
			history = fmt.Appendf(history, `,{"role":"assistant","tool_calls":[{"id":%q,"type":"function","function":{"name":"next","arguments":"{\"n\":%d}"}}]},`+
				`{"role":"tool","tool_call_id":%[1]q,"content":"%[3]d"}`, reply.Choices[0].Message.Calls[0].ID, i-1, i)
		}
	})
	scenario.Assert(t, mock, scenario.AtLeast(steps-1, scenario.Call("next")))
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.Less(t, info.Size(), int64(steps*2000), "the cassette grows with the conversation, not with the bytes sent")
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

// allocated returns how much memory f asked for, whether or not it was freed.
func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestEndlessBodiesAreRefusedInBoundedMemory(t *testing.T) {
	skipIfShort(t)
	t.Setenv("TMPDIR", t.TempDir())
	const most = 768 << 20 // in all, not at once: buffers double on their way to the limit
	endlessReply := roundTripper(func(req *http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(endless{}), ContentLength: -1, Request: req}, nil
	})
	record := func(body io.Reader) error {
		r, err := recorder.Open(filepath.Join(t.TempDir(), "c.txtar"), recorder.WithMode(recorder.RecordAll), recorder.WithTransport(endlessReply))
		require.NoError(t, err)
		if resp, err := r.Client().Post(chatURL, "application/json", body); err == nil {
			_, _ = io.Copy(io.Discard, resp.Body)
			_ = resp.Body.Close()
		}
		return r.Close()
	}
	for name, try := range map[string]func() error{
		"a request to the recorder":  func() error { return record(endless{}) },
		"a response to the recorder": func() error { return record(strings.NewReader("{}")) },
		"a response to provider": func() error {
			_, err := speak(t, llm.OpenAIChat, &http.Client{Transport: endlessReply}).Generate(context.Background(), llm.Request{Messages: []llm.Message{llm.UserMessage("Go.")}}, nil)
			return err
		},
	} {
		assert.Less(t, allocated(func() { assert.ErrorContains(t, try(), "larger than the limit of 64 MiB", name) }), uint64(most), name)
	}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }
