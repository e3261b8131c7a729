package loop_test

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/corpus"
	"github.com/understudy/understudy/internal/playback"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/provider"
)

// replaying returns a provider whose first request gets the recorded reply. The
// strict mock judges the next, which carries that reply back.
func replaying(t *testing.T, exchange corpus.Exchange) llm.Provider {
	judge := mockprovider.New(t, mockprovider.Script{saying("Done.").Optional()})
	replied := false
	client := &http.Client{Transport: playback.Transport(func(req *http.Request) (*http.Response, error) {
		if replied {
			return judge.Client().Transport.RoundTrip(req)
		}
		replied = true
		recorded := exchange.Response
		return &http.Response{StatusCode: recorded.Status, Header: recorded.Headers.HTTP(), Body: io.NopCloser(bytes.NewReader(recorded.Body()))}, nil
	})}
	// The host decides which of the provider's rules apply.
	recorded, err := exchange.Routable().HTTPRequest()
	require.NoError(t, err)
	model, err := provider.ForDialect(exchange.Dialect, "any-model",
		provider.WithHTTPClient(client), provider.WithKey("made-up-key"), provider.WithBaseURL("https://"+cmp.Or(recorded.URL.Host, "placeholder.test")))
	require.NoError(t, err)
	return model
}

func TestRealRepliesDriveTheLoop(t *testing.T) {
	ends := map[loop.Reason]int{}
	for _, conversation := range corpus.Conversations(t) {
		t.Run(conversation.Name, func(t *testing.T) {
			for _, exchange := range conversation.Exchanges {
				if exchange.Want != nil {
					ends[drive(t, exchange)]++
				}
			}
		})
	}
	t.Log("how the runs ended:", ends)
}

func drive(t *testing.T, exchange corpus.Exchange) loop.Reason {
	want := exchange.Want
	tools := map[string]loop.Tool{}
	for _, asked := range want.ToolCalls {
		tools[asked.Name], _ = echo(asked.Name)
	}
	agent := newAgent(t, replaying(t, exchange), loop.WithRetries(0), loop.WithTools(slices.Collect(maps.Values(tools))...))

	got := listen(agent.Stream(context.Background(), "Go."))

	end := agent.Report()
	first := end.Steps[0]
	if want.ErrorStatus != 0 {
		var failure *llm.Error
		require.ErrorAs(t, got.err, &failure)
		assert.Equal(t, want.ErrorStatus, failure.Status)
		return end.Reason
	}
	if end.Reason == loop.TokenLimit || strings.TrimSpace(want.Text) == "" && len(want.ToolCalls) == 0 {
		assert.Empty(t, first.Calls)
		assert.Equal(t, len(llm.PartsOf[llm.Media](first.Reply)) > 0, got.err == nil, "only a picture can answer without text")
		return end.Reason
	}
	require.NoError(t, got.err)
	assert.Equal(t, strings.TrimSpace(want.Text), strings.TrimSpace(first.Reply.Text()))
	assert.True(t, strings.HasPrefix(got.text, first.Reply.Text()))
	require.Len(t, first.Calls, len(want.ToolCalls))
	for i, asked := range want.ToolCalls {
		assert.Equal(t, asked.Name, first.Calls[i].Name)
		assert.JSONEq(t, string(asked.Arguments), first.Calls[i].Result.Content)
	}
	_, _, err := agent.Run(t.Context(), "And now?")
	require.NoError(t, err)
	return end.Reason
}
