package loop_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/pieces"
	"github.com/understudy/understudy/internal/playback"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/provider"
)

// streaming returns a provider that plays these event streams in order, and the bodies it was sent.
func streaming(t *testing.T, dialect llm.Dialect, streams ...[]string) (llm.Provider, *[]string) {
	var sent []string
	client := &http.Client{Transport: playback.Transport(func(req *http.Request) (*http.Response, error) {
		body, err := io.ReadAll(req.Body)
		require.Less(t, len(sent), len(streams))
		events := "data: " + strings.Join(streams[len(sent)], "\n\ndata: ") + "\n\n"
		sent = append(sent, string(body))
		return playback.Respond(req, http.StatusOK, http.Header{"Content-Type": {"text/event-stream"}}, &playback.Body{Pieces: pieces.Of(events)}, true), err
	})}
	model, err := provider.ForDialect(dialect, "any-model", provider.WithHTTPClient(client), provider.WithKey("made-up-key"))
	require.NoError(t, err)
	return model, &sent
}

func TestCallsWithoutTheirOwnIndexStayApart(t *testing.T) {
	for _, index := range []string{`"index":0,`, ``} {
		delta := func(fields string) string { return `{"choices":[{"delta":{"tool_calls":[{` + index + fields + `}]}}]}` }
		model, _ := streaming(t, llm.OpenAIChat, []string{
			delta(`"id":"a","function":{"name":"add","arguments":"{\"n\":"}`), delta(`"function":{"arguments":"1}"}`),
			delta(`"id":"b","function":{"name":"add","arguments":"{\"n\":"}`), delta(`"function":{"arguments":"2}"}`),
			`{"choices":[{"delta":{},"finish_reason":"tool_calls"}]}`, `[DONE]`,
		}, []string{`{"choices":[{"delta":{"content":"3"},"finish_reason":"stop"}]}`, `[DONE]`})

		_, got, err := loop.Complete(t.Context(), model, "Add.", withEcho("add"), loop.WithStreaming())

		require.NoError(t, err)
		made := got.ToolCalls()
		require.Len(t, made, 2)
		assert.Equal(t, []string{`{"n":1}`, `{"n":2}`}, []string{made[0].Result.Content, made[1].Result.Content})
	}
}

func TestAnAnthropicTurnGoesBackAsItCame(t *testing.T) {
	const cache = `"cache_read_input_tokens":5,"cache_creation_input_tokens":3`
	start := `{"type":"message_start","message":{"usage":{"input_tokens":27,"output_tokens":1,` + cache + `}}}`
	end := func(reason string) string {
		return `{"type":"message_delta","delta":{"stop_reason":"` + reason + `"},"usage":{"input_tokens":27,"output_tokens":47,` + cache + `}}`
	}
	model, sent := streaming(t, llm.Anthropic, []string{
		start,
		`{"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":""}}`,
		`{"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":" Hm. "}}`,
		`{"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"seal"}}`,
		`{"type":"content_block_start","index":1,"content_block":{"type":"redacted_thinking","data":"cipher"}}`,
		`{"type":"content_block_start","index":2,"content_block":{"type":"tool_use","id":"toolu_1","name":"ping","input":{}}}`,
		end("tool_use"), `{"type":"message_stop"}`,
	}, []string{
		start, `{"type":"content_block_start","index":0,"content_block":{"type":"text","text":"Pong."}}`, end("end_turn"), `{"type":"message_stop"}`,
	})

	_, got, err := loop.Complete(t.Context(), model, "Ping.", withEcho("ping"), loop.WithStreaming())

	require.NoError(t, err)
	assert.Equal(t, llm.Usage{InputTokens: 27 + 5 + 3, OutputTokens: 47, CachedTokens: 5, CacheWriteTokens: 3}, got.Steps[0].Usage)
	assert.Equal(t, "{}", got.ToolCalls()[0].Result.Content)
	var second struct{ Messages []struct{ Content llm.JSON } }
	require.NoError(t, json.Unmarshal([]byte((*sent)[1]), &second))
	assert.JSONEq(t, `[
		{"type":"thinking","thinking":" Hm. ","signature":"seal"},
		{"type":"redacted_thinking","data":"cipher"},
		{"type":"tool_use","id":"toolu_1","name":"ping","input":{}}]`, string(second.Messages[1].Content))
}
