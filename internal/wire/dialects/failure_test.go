package dialects_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

var errorKinds = []llm.ErrorKind{
	llm.KindInvalidRequest, llm.KindAuth, llm.KindNotFound, llm.KindContextOverflow, llm.KindContentFilter,
	llm.KindQuota, llm.KindRateLimit, llm.KindOverloaded, llm.KindServer,
}

func busyReply(name llm.Dialect) llm.Response {
	return llm.Response{Model: models[name][0], Stop: llm.StopToolCalls, Usage: llm.Usage{InputTokens: 9, OutputTokens: 5}, Message: llm.Message{
		Role: llm.RoleAssistant,
		Parts: []llm.Part{
			llm.Thinking{Text: "Two lookups."}, llm.Text{Text: "Ich sehe nach 🙂"},
			llm.ToolCall{Name: "search", Arguments: `{"query":"Oslo"}`}, llm.ToolCall{Name: "search", Arguments: `{}`},
		},
	}}
}

func TestErrorKindsRoundTrip(t *testing.T) {
	forEachDialect(t, func(t *testing.T, name llm.Dialect) {
		d := fresh(name)
		for _, stream := range []bool{false, true} {
			r := send(t, d, greeting(name), stream)
			roundTrip := func(e llm.Error) *llm.Error {
				reply := d.EncodeError(r, e)
				if reply.Status != http.StatusOK {
					require.Equal(t, wire.Whole, reply.Framing, "a refusal comes before any stream")
				}
				_, got := receive(d, r, reply, bodyOf(reply), nil)
				require.NotNil(t, got, e.Kind)
				return got
			}
			for _, kind := range errorKinds {
				got := roundTrip(llm.Error{Kind: kind})
				assert.Equal(t, kind, got.Kind)
				assert.NotEmpty(t, got.Message, kind)
			}
			assert.Equal(t, 7*time.Second, roundTrip(llm.Error{Kind: llm.KindRateLimit, RetryAfter: 7 * time.Second}).RetryAfter)
			assert.Contains(t, roundTrip(llm.Error{Kind: llm.KindInvalidRequest, Message: `no "é"`}).Message, `no "é"`)
		}
	})
}

func TestErrorsInsideAStreamKeepTheirKind(t *testing.T) {
	forEachDialect(t, func(t *testing.T, name llm.Dialect) {
		d := fresh(name)
		r := send(t, d, greeting(name), true)
		for _, kind := range []llm.ErrorKind{llm.KindInvalidRequest, llm.KindRateLimit, llm.KindOverloaded, llm.KindServer} {
			for _, count := range []int{0, 3} {
				reply := d.EncodeResponse(r, busyReply(name), wire.Style{ChunkSize: 4})
				sent := reply.Frames()[:count:count]
				reply.Stream = wire.StreamOf(slices.Concat(sent, d.EncodeStreamError(r, llm.Error{Kind: kind}, sent))...)
				got, failure := receive(d, r, reply, bodyOf(reply), nil)
				require.NotNil(t, failure, kind)
				assert.Equal(t, kind, failure.Kind, "after %d events", count)
				assert.Empty(t, got.Stop)
			}
		}
	})
}

// A cut that loses only what follows the stop reason, such as usage, is harmless.
func TestACutReplyIsNeverFinished(t *testing.T) {
	forEachDialect(t, func(t *testing.T, name llm.Dialect) {
		for _, stream := range []bool{false, true} {
			d, want := fresh(name), busyReply(name)
			r := send(t, d, greeting(name), stream)
			reply := d.EncodeResponse(r, want, wire.Style{ChunkSize: 4})
			pieces := reply.Body().Texts()
			stopAt := 0
			for i, frame := range reply.Frames() {
				if carriesStop(frame) {
					stopAt = i
					break
				}
			}
			for i, piece := range pieces {
				for _, partial := range []string{"", piece[:len(piece)/2]} {
					got, failure := receive(d, r, reply, strings.Join(pieces[:i], "")+partial, nil)
					if failure == nil && i > stopAt {
						assert.Equal(t, callLines(want.Message.ToolCalls()), callLines(got.Message.ToolCalls()))
						continue
					}
					require.NotNil(t, failure, "cut in event %d of %d", i, len(pieces))
					assert.True(t, failure.Transient(), failure)
					assert.Empty(t, got.Stop)
				}
			}
		}
	})
}

func carriesStop(frame wire.Frame) bool {
	for _, mark := range []string{`"finish_reason":"`, `"stop_reason":"`, `"stopReason":"`, `"finishReason":"`, `"done":true`, `"response.completed"`} {
		if strings.Contains(frame.Data, mark) {
			return true
		}
	}
	return false
}

func TestInterruptedRepliesKeepTheirStop(t *testing.T) {
	forEachDialect(t, func(t *testing.T, name llm.Dialect) {
		for _, stream := range []bool{false, true} {
			for _, part := range []llm.Part{llm.Text{Text: "The answer i"}, llm.ToolCall{Name: "search", Arguments: `{"query":"Os`}} {
				d, resp := fresh(name), busyReply(name)
				resp.Message.Parts, resp.Stop = []llm.Part{part}, llm.StopTokenLimit
				r := send(t, d, greeting(name), stream)
				reply := d.EncodeResponse(r, resp, wire.Style{ChunkSize: 4})
				got, failure := receive(d, r, reply, bodyOf(reply), nil)
				require.Nil(t, failure)
				assert.Equal(t, llm.StopTokenLimit, got.Stop)
				assert.Equal(t, resp.Message.Text(), got.Message.Text())
			}
		}
	})
}

func TestEncodingIsDeterministic(t *testing.T) {
	forEachDialect(t, func(t *testing.T, name llm.Dialect) {
		encode := func() string {
			d := fresh(name)
			return bodyOf(d.EncodeResponse(send(t, d, greeting(name), true), busyReply(name), wire.Style{Seed: 3, ChunkSize: 4}))
		}
		first := encode()
		assert.Equal(t, first, encode())
	})
}
