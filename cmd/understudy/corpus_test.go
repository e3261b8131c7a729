package main

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/corpus"
)

func understudy(t *testing.T, args ...string) []byte {
	var stderr bytes.Buffer
	cmd := exec.Command("understudy", args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "%s%s", out, &stderr)
	return out
}

func TestForeignRecordingsShowAndReplay(t *testing.T) {
	data, err := os.ReadFile(corpus.Path(t, "traffic", "foreign", "index.json"))
	require.NoError(t, err)
	var index []struct{ Original, Conversation string }
	require.NoError(t, json.Unmarshal(data, &index))
	require.NotEmpty(t, index)
	for _, file := range index {
		t.Run(file.Original, func(t *testing.T) {
			t.Parallel()
			original, imported := corpus.Path(t, "traffic", file.Original), filepath.Join(t.TempDir(), "imported.txtar")
			key := corpus.Load(t, strings.TrimSuffix(strings.TrimPrefix(file.Conversation, "conversations/"), ".json"))
			assertAnswerKey(t, key, understudy(t, "show", "--format=json", original))
			understudy(t, "import", original, "-o", imported)
			understudy(t, "check", imported)
			understudy(t, "diff", original, imported)

			if runtime.GOOS == "windows" {
				t.Skip("a test cannot interrupt a server there")
			}
			var s server
			base, err := s.launch(t.TempDir(), "serve", "--strict", imported)
			require.NoError(t, err)
			defer s.kill()
			for _, e := range key.Exchanges {
				replay(t, base, e)
			}
			resp, err := http.Get(base + "/_understudy/transcript")
			require.NoError(t, err)
			assertAnswerKey(t, key, readAll(t, resp))
			require.NoError(t, s.interrupt(), &s.stderr)
		})
	}
}

// replay sends a recorded request to the server in place of its provider.
func replay(t *testing.T, base string, e corpus.Exchange) {
	if _, path, hidden := strings.Cut(e.Request.URL, "_API_BASE>"); hidden { // Ruby VCR's stand-in for a base URL
		e.Request.URL = "/v1" + path
	}
	recorded, err := url.Parse(e.Routable().Request.URL)
	require.NoError(t, err)
	e.Request.URL = base + recorded.RequestURI()
	req, err := e.HTTPRequest()
	require.NoError(t, err)
	resp, err := http.DefaultClient.Do(req)
	require.NoError(t, err)
	got, want := readAll(t, resp), e.Response.Body()
	require.Equal(t, e.Response.Status, resp.StatusCode, "%s", got)
	if json.Valid(want) {
		assert.JSONEq(t, string(want), string(got))
	} else {
		assert.Equal(t, want, got)
	}
}

func readAll(t *testing.T, resp *http.Response) []byte {
	body, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	require.NoError(t, resp.Body.Close())
	return body
}

func assertAnswerKey(t *testing.T, key corpus.Conversation, transcript []byte) {
	var got struct {
		Steps []struct {
			Status    int
			Text      string
			ToolCalls []corpus.Call `json:"tool_calls"`
		}
	}
	require.NoError(t, json.Unmarshal(transcript, &got))
	require.Len(t, got.Steps, len(key.Exchanges))
	for i, e := range key.Exchanges {
		step := got.Steps[i]
		assert.Equal(t, e.Response.Status, step.Status)
		if e.Want == nil {
			continue
		}
		assert.Equal(t, e.Want.Text, step.Text)
		require.Len(t, step.ToolCalls, len(e.Want.ToolCalls))
		for j, call := range e.Want.ToolCalls {
			assert.Equal(t, call.Name, step.ToolCalls[j].Name)
			assert.JSONEq(t, string(call.Arguments), string(step.ToolCalls[j].Arguments))
		}
	}
}
