package openairesponses

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

const hel = `{"type":"response.output_text.delta","output_index":0,"delta":"Hel"}`

func TestStreamEndings(t *testing.T) {
	const done = `{"type":"response.output_item.done","output_index":0,"item":` + saidWithID + `}`
	const completed = `{"type":"response.completed","response":{"output":[` + saidWithID + `]}}`
	const bare = `{"type":"response.completed","response":{"output":[]}}`
	for name, c := range map[string]struct {
		body, text, heard string
		stop              llm.StopReason
		kind              llm.ErrorKind
	}{
		"told three times":    {events(hel, done, completed), "Hello", "Hel", llm.StopEnd, ""},
		"only at the end":     {events(completed), "Hello", "Hello", llm.StopEnd, ""},
		"only as an item":     {events(done, bare), "Hello", "Hello", llm.StopEnd, ""},
		"only as deltas":      {events(hel, `{"type":"response.novelty"}`, bare, "[DONE]"), "Hel", "Hel", llm.StopEnd, ""},
		"no last event":       {events(hel, done, "[DONE]"), "Hello", "Hel", "", llm.KindIncomplete},
		"incomplete":          {events(hel, `{"type":"response.incomplete","response":{"incomplete_details":{"reason":"max_output_tokens"}}}`), "Hel", "Hel", llm.StopTokenLimit, ""},
		"incomplete, unnamed": {events(hel, `{"type":"response.incomplete"}`), "Hel", "Hel", "incomplete", ""},
		"failed":              {events(hel, `{"type":"response.failed","response":{"error":{"code":"rate_limit_exceeded"}}}`), "Hel", "Hel", "", llm.KindRateLimit},
		"failed, unnamed":     {events(hel, `{"type":"response.failed"}`), "Hel", "Hel", "", llm.KindServer},
		"a flat error":        {events(hel, `{"type":"error","code":"invalid_prompt","message":"m"}`), "Hel", "Hel", "", llm.KindInvalidRequest},
		"a gateway's error":   {events(hel, `{"error":{"code":503}}`), "Hel", "Hel", "", llm.KindOverloaded},
		"a broken event":      {events(hel, `{"type":`), "Hel", "Hel", "", llm.KindMalformed},
		"a failed body":       {`{"status":"failed","error":{"code":"server_error"},"output":[` + saidWithID + `]}`, "Hello", "Hello", "", llm.KindServer},
		"a queued body":       {`{"status":"queued","output":[]}`, "", "", "queued", ""},
		"another API's body":  {`{"ok":true}`, "", "", "", llm.KindMalformed},
	} {
		t.Run(name, func(t *testing.T) {
			resp, heard, failure := receive(c.body)
			assert.Equal(t, c.text, resp.Message.Text())
			assert.Equal(t, c.heard, heard)
			assert.Equal(t, c.stop, resp.Stop)
			if c.kind == "" {
				assert.Nil(t, failure)
			} else if assert.NotNil(t, failure) {
				assert.Equal(t, c.kind, failure.Kind)
			}
		})
	}
}

func TestInterleavedDeltasFindTheirItem(t *testing.T) {
	resp, heard, _ := receive(events(
		`{"type":"response.reasoning_summary_text.delta","output_index":0,"summary_index":0,"delta":"a"}`,
		`{"type":"response.reasoning_summary_text.delta","output_index":0,"summary_index":1,"delta":"b"}`,
		`{"type":"response.output_item.added","output_index":1,"item":{"type":"function_call","name":"one"}}`,
		`{"type":"response.output_item.added","output_index":2,"item":{"type":"function_call","name":"two"}}`,
		`{"type":"response.function_call_arguments.delta","output_index":1,"delta":"{\"n\":1}"}`))
	assert.Equal(t, "a\n\nb", heard)
	assert.Equal(t, []llm.ToolCall{{Name: "one", Arguments: `{"n":1}`}, {Name: "two", Arguments: "{}"}}, resp.Message.ToolCalls())
}

func TestARefusalHasItsOwnPart(t *testing.T) {
	resp := llm.Response{Stop: llm.StopRefusal, Message: llm.AssistantMessage("No.")}
	reply := New().EncodeResponse(ask(t, `"stream":true,`, user), resp, wire.Style{})
	assert.Equal(t, "response.refusal.delta", reply.Frames()[4].Name)
	got, _, _ := receive(reply.Body().String())
	assert.Equal(t, llm.StopRefusal, got.Stop)
	assert.Equal(t, "No.", llm.PartsOf[llm.Refusal](got.Message)[0].Text)
}

func TestAnErrorContinuesItsStream(t *testing.T) {
	d, r := New(), ask(t, "\"stream\":true,\"metadata\":{\r\n},", user)
	sent := d.EncodeResponse(r, llm.Response{ID: "resp_1", Message: llm.AssistantMessage("Hello")}, wire.Style{}).Frames()[:5]
	frames := slices.Concat(sent, d.EncodeStreamError(r, llm.Error{Kind: llm.KindServer}, sent))
	require.Len(t, frames, 7)
	for i, frame := range frames {
		assert.EqualValues(t, i, gjson.Get(frame.Data, "sequence_number").Int())
		assert.Equal(t, frame.Name, gjson.Get(frame.Data, "type").Str)
		assert.NotContains(t, frame.Data, "\n")
	}
	assert.Equal(t, "server_error", gjson.Get(frames[5].Data, "error.type").Str)
	assert.JSONEq(t, `["resp_1","failed","server_error"]`, gjson.Get(frames[6].Data, "response.[id,status,error.code]").Raw)
}
