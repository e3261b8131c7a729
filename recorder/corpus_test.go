package recorder_test

import (
	"encoding/json"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/corpus"
	"github.com/understudy/understudy/internal/redact"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/recorder"
)

func TestRealTrafficRecordsAndReplays(t *testing.T) {
	for _, conversation := range corpus.Conversations(t) {
		t.Run(conversation.Name, func(t *testing.T) {
			t.Parallel()
			path, up := tempPath(t), answers()
			for _, e := range conversation.Exchanges {
				up.replies = append(up.replies, reply{status: e.Response.Status, header: e.Response.Headers.HTTP(), pieces: []string{string(e.Response.Body())}})
			}
			play := func(r *recorder.Recorder, edit func(*corpus.Exchange), mayRedact bool) {
				client := r.Client()
				client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
				for i, e := range conversation.Exchanges {
					edit(&e)
					req, err := e.Routable().HTTPRequest()
					require.NoError(t, err)
					got := send(client, req)
					require.NoError(t, got.err)
					require.Equal(t, e.Response.Status, got.status, "exchange %d: %.900s", i+1, got.body())
					if mayRedact {
						assertSameButRedacted(t, string(e.Response.Body()), got.body())
					} else {
						assert.Equal(t, string(e.Response.Body()), got.body())
					}
				}
				require.NoError(t, r.Close())
				assertAnswerKeys(t, conversation, r.Transcript())
			}
			asRecorded := func(*corpus.Exchange) {}
			play(recording(t, path, up, recorder.WithErrorsRecorded()), asRecorded, false)
			first := contents(t, path)
			play(recording(t, path, answers(up.replies...), recorder.WithErrorsRecorded()), asRecorded, false)
			assert.Equal(t, first, contents(t, path))
			play(replaying(t, path), asRecorded, true)

			require.NoError(t, os.WriteFile(path, []byte(strings.ReplaceAll(contents(t, path), "\n", "\r\n")), 0o600))
			play(replaying(t, path), asRecorded, true)
			play(replaying(t, path, recorder.WithVolatileUUIDs(), recorder.WithVolatileTimestamps()), reserialise, true)
		})
	}
}

// reserialise sorts the request's keys and changes its white space and escapes.
func reserialise(e *corpus.Exchange) {
	decoder := json.NewDecoder(strings.NewReader(e.Request.Text))
	decoder.UseNumber()
	var body any
	if decoder.Decode(&body) == nil {
		text, _ := json.MarshalIndent(body, "", " ")
		e.Request.Text = string(text)
	}
}

func assertSameButRedacted(t *testing.T, want, got string) {
	t.Helper()
	kept := strings.Split(got, redact.Placeholder)
	if len(kept) == 1 || got == want {
		assert.Equal(t, want, got)
		return
	}
	assert.True(t, strings.HasPrefix(want, kept[0]) && strings.HasSuffix(want, kept[len(kept)-1]))
	for _, part := range kept {
		var found bool
		_, want, found = strings.Cut(want, part)
		require.True(t, found, "replayed, but never recorded: %.200s", part)
	}
}

func assertAnswerKeys(t *testing.T, conversation corpus.Conversation, transcript llm.Transcript) {
	t.Helper()
	require.Len(t, transcript.Steps, len(conversation.Exchanges))
	for i, e := range conversation.Exchanges {
		step := transcript.Steps[i]
		if e.Want == nil || e.Want.ErrorStatus != 0 {
			continue
		}
		assert.Equal(t, e.Dialect, step.Dialect)
		assert.Equal(t, e.Want.Text, step.Text())
		require.Len(t, step.ToolCalls(), len(e.Want.ToolCalls))
		for j, call := range step.ToolCalls() {
			assert.Equal(t, e.Want.ToolCalls[j].Name, call.Name)
			assert.JSONEq(t, string(e.Want.ToolCalls[j].Arguments), string(call.Arguments))
		}
	}
}
