package openairesponses

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

func TestWhichCallsAreModelCalls(t *testing.T) {
	for _, c := range []struct {
		path, body string
		want       bool
	}{
		{"/v1/responses", `{}`, true},
		{"/openai/responses?api-version=preview", `{}`, true},
		{"/gateway/responses", `{"model":"m"}`, true},
		{"/ask", `{"model":"m","input":[` + user + `]}`, true},
		{"/surveys/7/responses", `{"input":"yes"}`, false},
		{"/v1/audio/speech", `{"model":"m","input":"Hi","instructions":"Whisper."}`, false},
		{"/v1/responses/compact", `{"model":"m","input":[` + user + `]}`, false},
	} {
		r := requestTo(t, http.MethodPost, "https://example.test"+c.path, c.body)
		assert.Equal(t, c.want, New().Routes(r) || New().Recognises(r), c.path)
	}
}

func TestTokenCount(t *testing.T) {
	reply, ok := New().Side(requestTo(t, http.MethodPost, "https://api.openai.com/v1/responses/input_tokens", `{"input":"twelve bytes"}`))
	require.True(t, ok)
	assert.JSONEq(t, `{"object":"response.input_tokens","input_tokens":3}`, reply.Frames()[0].Data)
}

func TestEveryOfferedToolIsFound(t *testing.T) {
	d := New()
	r := ask(t, `"tools":[{"type":"web_search"},{"type":"custom","name":"patch"},
		{"type":"namespace","name":"crm","tools":[{"type":"function","name":"find"}]}],`,
		user, `{"type":"additional_tools","role":"developer","tools":[{"type":"function","name":"late"},{"type":"custom","name":"patch"}]}`)
	assert.Equal(t, []string{"patch", "find", "late"}, d.DecodeRequest(r).ToolNames())

	body := answer(d, r, "resp_1", llm.ToolCall{Name: "find", Arguments: "{}"}, llm.ToolCall{Name: "patch", Arguments: `{"input":"+ a line"}`})
	assert.Equal(t, "crm", body.Get("output.0.namespace").Str)
	assert.JSONEq(t, `["custom_tool_call","+ a line"]`, body.Get("output.1.[type,input]").Raw)
	assert.Equal(t, []string{"late", "patch"}, d.DecodeRequest(ask(t, after("resp_1"))).ToolNames())
}

func encode(t *testing.T, req llm.Request) gjson.Result {
	out, err := New().EncodeRequest(req, false, wire.Vendor{}, "")
	require.NoError(t, err)
	return gjson.Parse(out.Body)
}

func TestItemsGoBackUnchanged(t *testing.T) {
	const input = `[
		{"role":"user","content":[{"type":"input_file","file_id":"file_1"}]},
		{"id":"rs_1","type":"reasoning","encrypted_content":"seal","summary":[{"type":"summary_text","text":"a"},{"type":"summary_text","text":"b"}]},
		{"id":"ws_1","type":"web_search_call","action":{"query":"q"}},
		{"id":"msg_1","type":"message","status":"completed","role":"assistant","phase":"commentary","content":[
			{"type":"output_text","text":"See","annotations":[{"type":"url_citation"}]},{"type":"refusal","refusal":"No"}]},
		{"id":"fc_1","type":"function_call","call_id":"a","name":"look","namespace":"eyes","arguments":"{\"n\": 1"},
		{"id":"ctc_1","type":"custom_tool_call","call_id":"b","name":"patch","input":"+ a line"},
		{"type":"function_call_output","call_id":"a","output":[{"type":"input_text","text":"here"},{"type":"input_image","image_url":"data:image/png;base64,AA==","detail":"auto"}]},
		{"type":"custom_tool_call_output","call_id":"b","output":"ok"}]`
	req := New().DecodeRequest(requestTo(t, http.MethodPost, "/responses", `{"input":`+input+`}`))
	assert.Equal(t, []llm.Role{"user", "assistant", "tool"}, roles(req))
	assert.Equal(t, "a\n\nb", llm.PartsOf[llm.Thinking](req.Messages...)[0].Text)
	assert.JSONEq(t, input, encode(t, req).Get("input").Raw)
}

func TestReasoningThatWouldBeRefusedStaysBehind(t *testing.T) {
	req := New().DecodeRequest(ask(t, "", user, reasoning, user))
	req.Messages = append(req.Messages, llm.Message{Role: llm.RoleAssistant, Parts: []llm.Part{llm.Thinking{Text: "made up"}, llm.Text{Text: "Hi"}}})
	assert.JSONEq(t, `["user","user","assistant"]`, encode(t, req).Get("input.#.role").Raw)
	assert.Len(t, encode(t, req).Get("input").Array(), 3)
}

func TestSettingsFitTheModel(t *testing.T) {
	req := llm.Request{Model: "gpt-5", MaxTokens: 1, ThinkingBudget: 1024,
		Format: &llm.Format{Schema: `{"type":"object","additionalProperties":false}`}}
	assert.JSONEq(t, `[16,"low",true]`, encode(t, req).Get("[max_output_tokens,reasoning.effort,text.format.strict]").Raw)

	req.Model, req.Format = "gpt-4o", &llm.Format{Schema: `{"type":"object"}`}
	assert.JSONEq(t, `[false]`, encode(t, req).Get("[reasoning,include,text.format.strict]").Raw)

	_, err := New().EncodeRequest(llm.Request{Tools: []llm.Tool{{Name: "look", Schema: "{"}}}, false, wire.Vendor{}, "")
	assert.ErrorContains(t, err, `"look"`)
}

func FuzzItem(f *testing.F) {
	for _, seed := range []string{user, callA, outputA, reasoning, saidWithID, `null`, `[[]]`, `{"role":1,"content":[7]}`, `{"type":"reasoning","summary":3}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		if !llm.JSON(raw).Valid() {
			return
		}
		d := New()
		r := ask(t, `"tools":[`+raw+`],`, raw)
		refusal(d, r)
		req := d.DecodeRequest(r)
		encode(t, req)
		for _, message := range req.Messages {
			require.True(t, llm.JSON(answer(d, r, "", message.Parts...).Raw).Valid())
		}
	})
}
