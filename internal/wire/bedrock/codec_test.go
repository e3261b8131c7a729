package bedrock_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/wiretest"
	"github.com/understudy/understudy/llm"
)

func afterCall(modelID string, answer llm.ToolResult) llm.Request {
	answer.CallID = "a"
	return llm.Request{Model: modelID, Messages: []llm.Message{
		llm.UserMessage("Hi"),
		{Role: llm.RoleAssistant, Parts: []llm.Part{llm.ToolCall{ID: "a", Name: "f", Arguments: `{}`}}},
		{Role: llm.RoleTool, Parts: []llm.Part{answer}},
	}}
}

func TestRequestRoundTrip(t *testing.T) {
	media := []llm.Media{{MIMEType: "application/pdf", Base64: "AA=="}, {MIMEType: "text/csv", Base64: "AA=="}, {MIMEType: "image/png", URL: "s3://b/k"}}
	req := afterCall("arn:aws:bedrock:r:1:inference-profile/"+claudeModel, llm.ToolResult{Content: "No.", IsError: true, Media: media})
	req.System, req.MaxTokens, req.Temperature = "Be kind.", 50, new(0.0)
	req.Tools = []llm.Tool{{Name: "f", Description: "Does it.", Schema: `{"type":"object"}`}, {Name: "nova_grounding", Server: true}}
	req.Format = &llm.Format{Name: "word", Schema: `{"type":"string"}`}
	for _, req.ToolChoice = range []llm.ToolChoice{{}, {Mode: llm.ChoiceRequired}, {Mode: llm.ChoiceRequired, Names: []string{"f"}}} {
		r := wiretest.Send(t, converse, req, false)
		assert.Equal(t, req, converse.DecodeRequest(r))
		assert.Equal(t, "Bearer made-up-key", r.Header.Get("Authorization"))
		assert.JSONEq(t, `["Document 1","Document 2"]`, r.Body.Get("messages").Get("2.content.0.toolResult.content.#.document.name").Raw)
	}
}

func TestEachMakerIsAskedToThinkInItsOwnWay(t *testing.T) {
	for modelID, field := range map[string]string{claudeModel: "thinking", novaModel: "reasoningConfig", "openai.gpt-oss-120b-1:0": "reasoning_effort"} {
		req := afterCall(modelID, llm.ToolResult{})
		req.ThinkingBudget = 2048
		r := wiretest.Send(t, converse, req, false)
		assert.True(t, r.Body.Get("additionalModelRequestFields").Get(field).Exists(), modelID)
		assert.Positive(t, converse.DecodeRequest(r).ThinkingBudget, modelID)
	}
}

func TestForbiddingCalls(t *testing.T) {
	req := afterCall(claudeModel, llm.ToolResult{IsError: true})
	req.Tools, req.ToolChoice.Mode = []llm.Tool{{Name: "f"}, {Name: "g"}}, llm.ChoiceNone
	got := converse.DecodeRequest(wiretest.Send(t, converse, req, false))
	assert.Equal(t, []string{"f"}, got.ToolNames())
	assert.Equal(t, "Do not call any tool.", got.System)

	req.Messages = req.Messages[:1]
	assert.False(t, wiretest.Send(t, converse, req, false).Body.Has("toolConfig", "system"))
}

func TestAnErrorReachesAModelThatTakesNoStatus(t *testing.T) {
	r := wiretest.Send(t, converse, afterCall("qwen.qwen3-32b-v1:0", llm.ToolResult{Content: "No.", IsError: true}), false)
	assert.NotContains(t, r.Body.String(), "status")
	assert.True(t, llm.PartsOf[llm.ToolResult](converse.DecodeRequest(r).Messages...)[0].IsError)
}

func TestWhatCannotBeSentIsAnError(t *testing.T) {
	for want, req := range map[string]llm.Request{
		"names no model":     {},
		"s3:// address":      afterCall("m", llm.ToolResult{Media: []llm.Media{{MIMEType: "image/png", URL: "https://example.com/a.png"}}}),
		`type "image/x-odd"`: afterCall("m", llm.ToolResult{Media: []llm.Media{{MIMEType: "image/x-odd", Base64: "AA=="}}}),
	} {
		_, err := converse.EncodeRequest(req, false, wire.Vendor{}, "")
		assert.ErrorContains(t, err, want)
	}
}

func TestStreamedBlocksGoBackUnchanged(t *testing.T) {
	frame := func(name, data string) wire.Frame { return wire.Frame{Name: name, Data: data} }
	resp, failure := wiretest.Read(converse, wire.NewReply(http.StatusOK, wire.EventStream,
		frame("contentBlockDelta", `{"contentBlockIndex":0,"delta":{"reasoningContent":{"redactedContent":"AA=="}}}`),
		frame("contentBlockStart", `{"contentBlockIndex":1,"start":{"toolUse":{"toolUseId":"s","name":"run","type":"server_tool_use"}}}`),
		frame("contentBlockDelta", `{"contentBlockIndex":1,"delta":{"toolUse":{"input":"{\"a\":1}"}}}`),
		frame("contentBlockStart", `{"contentBlockIndex":2,"start":{"toolResult":{"toolUseId":"s"}}}`),
		frame("contentBlockDelta", `{"contentBlockIndex":2,"delta":{"toolResult":[{"text":"1"}]}}`),
		frame("contentBlockStart", `{"contentBlockIndex":3,"start":{"toolUse":{"toolUseId":"functions.f:0","name":"f"}}}`),
		frame("messageStop", `{"stopReason":"tool_use"}`),
		frame("metadata", `{"usage":{"inputTokens":2,"outputTokens":3,"cacheReadInputTokens":5}}`),
	))
	require.Nil(t, failure)
	assert.Equal(t, llm.Usage{InputTokens: 7, OutputTokens: 3, CachedTokens: 5}, resp.Usage)
	r := wiretest.Send(t, converse, llm.Request{Model: novaModel, Messages: []llm.Message{llm.UserMessage("Hi"), resp.Message}}, true)
	assert.JSONEq(t, `[{"reasoningContent":{"redactedContent":"AA=="}},
		{"toolUse":{"toolUseId":"s","name":"run","type":"server_tool_use","input":{"a":1}}},
		{"toolResult":{"toolUseId":"s","content":[{"text":"1"}]}},
		{"toolUse":{"toolUseId":"functions.f:0","name":"f","input":{}}}]`, r.Body.Get("messages").Get("1.content").Raw)

	again, failure := wiretest.Read(converse, converse.EncodeResponse(r, resp, wire.Style{ChunkSize: 2}))
	require.Nil(t, failure)
	assert.Equal(t, resp, again)
}

func TestMalformedArguments(t *testing.T) {
	read := func(operation string) llm.Response {
		resp := llm.Response{Stop: llm.StopToolCalls, Message: llm.Message{Parts: []llm.Part{llm.ToolCall{Name: "f", Arguments: `{"a":`}}}}
		got, failure := wiretest.Read(converse, converse.EncodeResponse(wiretest.Post(t, "/model/m/"+operation, `{}`), resp, wire.Style{}))
		require.Nil(t, failure)
		return got
	}
	assert.Equal(t, llm.JSON(`{"a":`), read("converse-stream").Message.ToolCalls()[0].Arguments)
	assert.Equal(t, llm.StopMalformedCall, read("converse").Stop)
	assert.Empty(t, read("converse").Message.Parts)
}

func TestTheRegionChoosesTheHost(t *testing.T) {
	t.Setenv("AWS_DEFAULT_REGION", "")
	for region, want := range map[string]string{
		"":             "https://bedrock-runtime.us-east-1.amazonaws.com",
		"eu-west-1":    "https://bedrock-runtime.eu-west-1.amazonaws.com",
		"not a/region": "",
	} {
		t.Setenv("AWS_REGION", region)
		assert.Equal(t, want, converse.Vendors()[0].BaseURL)
	}
}
