package anthropic_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/wiretest"
	"github.com/understudy/understudy/llm"
)

func saying(parts ...llm.Part) llm.Response {
	return llm.Response{Message: llm.Message{Role: llm.RoleAssistant, Parts: parts}}
}

func asking(messages ...llm.Message) llm.Request {
	return llm.Request{Model: "claude-sonnet-4-5", Messages: append([]llm.Message{llm.UserMessage("Hi")}, messages...)}
}

func readEvents(events ...string) (llm.Response, *llm.Error) {
	reply := wire.NewReply(http.StatusOK, wire.SSE)
	for _, event := range events {
		reply.Add(wire.Frame{Name: gjson.Get(event, "type").Str, Data: event})
	}
	return wiretest.Read(messagesAPI, reply)
}

func TestRequestRoundTrip(t *testing.T) {
	media := []llm.Media{{MIMEType: "image/png", Base64: "AA=="}, {URL: "https://example.com/a.png"}, {MIMEType: "application/pdf", URL: "https://example.com/a.pdf"}, {MIMEType: "text/plain", Base64: "aGk="}}
	req := asking(
		saying(llm.ToolCall{ID: "a", Name: "f", Arguments: `{"n":9007199254740993}`}).Message,
		llm.Message{Role: llm.RoleUser, Parts: []llm.Part{llm.ToolResult{CallID: "a", Content: "No.", Media: media, IsError: true}, media[0]}},
	)
	req.System, req.MaxTokens, req.Temperature = "Be kind.", 50, new(0.0)
	req.Tools = []llm.Tool{{Name: "f", Description: "Does it.", Schema: `{"type":"object"}`}, {Name: "web_search", Server: true}}
	req.Format = &llm.Format{Schema: `{"type":"string"}`}
	for _, req.ToolChoice = range []llm.ToolChoice{{}, {OneCall: true}, {Mode: llm.ChoiceNone}, {Mode: llm.ChoiceRequired}, {Mode: llm.ChoiceRequired, Names: []string{"f"}}} {
		assert.Equal(t, req, messagesAPI.DecodeRequest(wiretest.Send(t, messagesAPI, req, false)))
	}
}

func TestRequestsAreMadeAcceptable(t *testing.T) {
	req := asking(saying(llm.Thinking{Text: "unsigned"}).Message, llm.UserMessage("Well?"))
	req.Tools = []llm.Tool{{Name: "f"}, {Name: "g"}, {Name: "h"}}
	req.ToolChoice = llm.ToolChoice{Mode: llm.ChoiceRequired, Names: []string{"f", "h"}}
	req.ThinkingBudget, req.Format = 2000, &llm.Format{Schema: `{"type":"object"}`}
	got := messagesAPI.DecodeRequest(wiretest.Send(t, messagesAPI, req, false))
	assert.Equal(t, []string{"f", "h"}, got.ToolNames())
	assert.Empty(t, llm.PartsOf[llm.Thinking](got.Messages...))
}

func TestWhatCannotBeSentIsAnError(t *testing.T) {
	for want, req := range map[string]llm.Request{
		`not "audio/wav"`:       asking(llm.Message{Role: llm.RoleUser, Parts: []llm.Part{llm.Media{MIMEType: "audio/wav", Base64: "AA=="}}}),
		`no server tool named`:  {Tools: []llm.Tool{{Name: "maps", Server: true}}},
		`schema of tool "f" is`: {Tools: []llm.Tool{{Name: "f", Schema: `{"a":`}}},
	} {
		_, err := messagesAPI.EncodeRequest(req, false, wire.Vendor{}, "")
		assert.ErrorContains(t, err, want)
	}
}

func TestStreamedBlocksGoBackUnchanged(t *testing.T) {
	resp, failure := readEvents(
		`{"type":"message_start","message":{"content":[],"usage":{"input_tokens":27,"cache_read_input_tokens":3,"output_tokens":1}}}`,
		`{"type":"content_block_start","index":0,"content_block":{"type":"redacted_thinking","data":"secret"}}`,
		`{"type":"content_block_start","index":1,"content_block":`+search+`}`,
		`{"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"{\"q\":"}}`,
		`{"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"1}"}}`,
		`{"type":"content_block_start","index":2,"content_block":{"type":"text","text":""}}`,
		`{"type":"content_block_delta","index":2,"delta":{"type":"citations_delta","citation":{"url":"u"}}}`,
		`{"type":"content_block_delta","index":2,"delta":{"type":"text_delta","text":"Yes."}}`,
		`{"type":"unheard_of"}`,
		`{"type":"message_delta","delta":{"stop_reason":"pause_turn"},"usage":{"input_tokens":null,"output_tokens":47}}`,
		`{"type":"message_stop"}`,
	)
	require.Nil(t, failure)
	assert.Equal(t, llm.StopPause, resp.Stop)
	assert.Equal(t, llm.Usage{InputTokens: 30, CachedTokens: 3, OutputTokens: 47}, resp.Usage)
	assert.JSONEq(t, `[{"type":"redacted_thinking","data":"secret"},
		{"type":"server_tool_use","id":"srvtoolu_1","name":"web_search","input":{"q":1}},
		{"type":"text","text":"Yes.","citations":[{"url":"u"}]}]`,
		wiretest.Send(t, messagesAPI, asking(resp.Message), false).Body.Get("messages").Get("1.content").Raw)
}

func TestADeltaWithoutABlockIsMalformed(t *testing.T) {
	_, failure := readEvents(`{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"lost"}}`, `{"type":"message_stop"}`)
	require.NotNil(t, failure)
	assert.Equal(t, llm.KindMalformed, failure.Kind)
}

func TestBrokenArgumentsSurviveOnlyAStream(t *testing.T) {
	resp := saying(llm.ToolCall{Name: "f", Arguments: `{"a":`})
	resp.Stop = llm.StopTokenLimit
	for stream, want := range map[bool]llm.JSON{true: `{"a":`, false: `{}`} {
		got, failure := wiretest.Read(messagesAPI, messagesAPI.EncodeResponse(wiretest.Send(t, messagesAPI, asking(), stream), resp, wire.Style{}))
		require.Nil(t, failure)
		assert.Equal(t, want, got.Message.ToolCalls()[0].Arguments)
		assert.Equal(t, llm.StopTokenLimit, got.Stop)
	}
}

func TestTheMocksThinkingIsAcceptedBack(t *testing.T) {
	resp := saying(llm.Thinking{Text: "broken \xff\xfe text"}, llm.Thinking{Text: "hidden", Redacted: true}, llm.Text{Text: "Yes."})
	for _, stream := range []bool{true, false} {
		got, failure := wiretest.Read(messagesAPI, messagesAPI.EncodeResponse(wiretest.Send(t, messagesAPI, asking(), stream), resp, wire.Style{ChunkSize: 1}))
		require.Nil(t, failure)
		back := messagesAPI.DecodeRequest(wiretest.Send(t, messagesAPI, asking(got.Message, llm.UserMessage("More")), false))
		assert.Len(t, llm.PartsOf[llm.Thinking](back.Messages...), 2)
	}
}

func TestAnErrorInOwnWordsKeepsItsKind(t *testing.T) {
	for _, kind := range []llm.ErrorKind{llm.KindQuota, llm.KindContextOverflow, llm.KindContentFilter, llm.KindInvalidRequest} {
		_, failure := wiretest.Read(messagesAPI, messagesAPI.EncodeError(wiretest.Get(t, "/v1/messages"), llm.Error{Kind: kind, Message: "Own words."}))
		assert.Equal(t, kind, failure.Kind)
		assert.Contains(t, failure.Message, "Own words.")
	}
}
