package llm_test

import (
	"context"
	"encoding/json"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/llm"
)

func TestJSON(t *testing.T) {
	assert.Equal(t, llm.JSON(`{"a":"<b>","n":9007199254740993}`), llm.JSON(`{"n": 9007199254740993, "a": "\u003cb>"}`).Canonical())
	assert.Equal(t, llm.JSON(`{"a":`), llm.JSON(`{"a":`).Canonical())
	var value any
	assert.Error(t, llm.JSON(`{} {}`).Decode(&value))
	text, err := json.Marshal([]llm.JSON{`{"a":1}`, `{"a":`})
	require.NoError(t, err)
	assert.Equal(t, `[{"a":1},"{\"a\":"]`, string(text))
}

func TestMessageSurvivesJSON(t *testing.T) {
	native := llm.Native{Dialect: llm.Gemini, Data: `{"x": 1}`}
	message := llm.Message{Role: assistant, Parts: []llm.Part{
		llm.Text{Text: "a", Native: native},
		llm.Thinking{Text: "b", Signature: "s", Redacted: true, Native: native},
		llm.Refusal{Text: "c"},
		llm.Media{MIMEType: "image/png", URL: "u"},
		llm.ToolCall{ID: "1", Name: "f", Arguments: `{"a":`},
		llm.ToolResult{CallID: "1", Name: "f", Content: "d", Media: []llm.Media{{Base64: "AA=="}}, IsError: true, Unflagged: true},
		llm.Opaque{Kind: "search", Native: native},
	}}
	text, err := json.Marshal(message)
	require.NoError(t, err)
	var back llm.Message
	require.NoError(t, json.Unmarshal(text, &back))
	assert.Equal(t, message, back)
}

func TestBadMessagesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{"role":"robot"}`:                           `unknown role "robot"`,
		`{"role":"user","parts":[{"type":"smell"}]}`: `parts[0]: unknown part type "smell"`,
		`{"role":"user","parts":[{"type":"media"}]}`: "one item, not 0",
	} {
		assert.ErrorContains(t, json.Unmarshal([]byte(text), new(llm.Message)), want)
	}
	_, err := json.Marshal(llm.Message{Parts: []llm.Part{&llm.Text{}}})
	assert.ErrorContains(t, err, "parts[0] is a *llm.Text")
}

func FuzzMessageJSON(f *testing.F) {
	f.Add(`{"role":"tool","parts":[{"type":"tool_result","id":"1","text":"ok"}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		var message llm.Message
		if json.Unmarshal([]byte(text), &message) == nil {
			_, err := json.Marshal(message)
			assert.NoError(t, err)
		}
	})
}

func TestLatest(t *testing.T) {
	c := start(nil, "Old.").adds(assistant, call("1", "f", "{}"), call("", "g", "{}"), call("", "h", "{}")).
		adds(tool, result("", "other", "by position"), result("", "g", "by name"), result("1", "", "by id")).
		adds(llm.RoleSystem, say("Aside.")).adds(user, say("One."), say("Two."))
	latest := c.request.Latest()
	assert.Equal(t, "One.\nTwo.", latest.Text)
	got := map[string]string{}
	for _, answered := range latest.Results {
		got[answered.Call.Name] = answered.Result.Content
	}
	assert.Equal(t, map[string]string{"f": "by id", "g": "by name", "h": "by position"}, got)
}

func TestTranscriptJSON(t *testing.T) {
	var transcript llm.Transcript
	text, err := json.Marshal(transcript)
	require.NoError(t, err)
	assert.JSONEq(t, `{"steps":[]}`, string(text))

	start(&transcript, "Add.").round("1", "add", `{"a":2}`, "2").gets(llm.StopEnd, llm.Thinking{Text: "Hm."}, say("2"))
	transcript.Steps[0].Response.Usage = llm.Usage{InputTokens: 5, OutputTokens: 2, CachedTokens: 1}
	transcript.Steps[1].Response.Usage = llm.Usage{InputTokens: 9, OutputTokens: 1}
	text, err = json.Marshal(transcript)
	require.NoError(t, err)
	assert.JSONEq(t, `{"steps":[
		{"dialect":"anthropic","status":200,"user":"Add.","text":"","tool_calls":[{"name":"add","arguments":{"a":2}}],
		 "stop_reason":"tool_calls","usage":{"input_tokens":5,"output_tokens":2,"cached_tokens":1}},
		{"dialect":"anthropic","status":200,"tool_results":[{"name":"add","content":"2"}],"text":"2","tool_calls":[],
		 "stop_reason":"end","usage":{"input_tokens":9,"output_tokens":1}}]}`, string(text))
	assert.Equal(t, llm.Usage{InputTokens: 14, OutputTokens: 3, CachedTokens: 1}, transcript.Usage())
	assert.Equal(t, 17, transcript.Usage().Total())
}

func TestError(t *testing.T) {
	limited := &llm.Error{Kind: llm.KindRateLimit, Status: 429, Message: "slow down"}
	assert.EqualError(t, limited, "rate_limit (HTTP 429): slow down")
	assert.True(t, limited.Transient())
	assert.False(t, (&llm.Error{Kind: llm.KindQuota, Status: 429}).Transient())
	assert.ErrorIs(t, &llm.Error{Kind: llm.KindTransport, Cause: io.ErrUnexpectedEOF}, io.ErrUnexpectedEOF)
}

func TestRequestTools(t *testing.T) {
	req := llm.Request{Tools: []llm.Tool{{Name: "f"}, {Name: "web_search", Server: true}}}
	assert.Equal(t, []string{"f"}, req.ToolNames())
	found, ok := req.Tool("web_search")
	assert.True(t, ok && found.Server)
	_, ok = req.Tool("g")
	assert.False(t, ok)
}

func TestNativeGoesBackToItsDialectOnly(t *testing.T) {
	native := llm.Native{Dialect: llm.Gemini, Data: "1"}
	assert.Equal(t, llm.JSON("1"), native.For(llm.Gemini))
	assert.Empty(t, native.For(llm.Ollama))
	assert.True(t, native.Foreign(llm.Ollama))
	assert.False(t, llm.Native{}.Foreign(llm.Ollama))
}

func TestProviderFunc(t *testing.T) {
	var echo llm.Provider = llm.ProviderFunc(func(_ context.Context, req llm.Request) (llm.Response, error) {
		return llm.Response{Message: llm.AssistantMessage(req.Latest().Text)}, nil
	})
	resp, err := echo.Generate(t.Context(), start(nil, "Hi.").request, nil)
	require.NoError(t, err)
	assert.Equal(t, "Hi.", resp.Message.Text())
}
