package ollama_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/ollama"
	"github.com/understudy/understudy/llm"
)

const (
	user = `{"role":"user","content":"Hi"}`
	png  = "iVBORw0KGgoAAAANSUhEUg=="
)

var dialect = ollama.New()

// request takes a method and a path, such as "GET /api/tags".
func request(call, body string) *wire.Request {
	method, path, _ := strings.Cut(call, " ")
	doc, _ := jsondoc.Parse([]byte(body))
	return &wire.Request{Method: method, URL: &url.URL{Path: path}, Body: doc}
}

func chat(body string) *wire.Request { return request("POST /api/chat", body) }

func history(messages string) string {
	return `{"model":"qwen3","messages":[` + user + "," + messages + `]}`
}

func TestRouting(t *testing.T) {
	assert.True(t, dialect.Routes(request("POST /proxy/api/chat", history(user))))
	assert.False(t, dialect.Routes(chat(`{"model":"qwen3","messages":[]}`)), "that loads the model")

	noModel := chat(`{"messages":[` + user + `]}`)
	assert.False(t, dialect.Routes(noModel), "a web application's own endpoint")
	noModel.Own = true
	assert.True(t, dialect.Routes(noModel))

	assert.True(t, dialect.Recognises(request("POST /llm", `{"model":"m","options":{},"messages":[`+user+`]}`)))
	assert.False(t, dialect.Recognises(request("POST /llm", history(user))), "that could be Chat Completions")
}

func TestRules(t *testing.T) {
	for body, want := range map[string]string{
		`{"messages":[` + user + `]}`:                                                    "ollama/required-fields at model",
		`{"model":"m","messages":"Hi"}`:                                                  "ollama/required-fields at messages",
		history(`{"role":"tool","content":{"n":1}}`):                                     "ollama/content-not-string at messages[1].content",
		history(`{"role":"assistant","tool_calls":[{"function":{"arguments":"{}"}}]}`):   "ollama/arguments-not-object at messages[1].tool_calls[0].function.arguments",
		history(`{"role":"user","images":["` + png + `","data:image/png;base64,AA=="]}`): "ollama/image-not-base64 at messages[1].images[1]",
		`{"model":"m","format":"yaml"}`:                                                  "ollama/invalid-format at format",

		`{"model":"m","format":""}`:                                    "",
		history(`{"role":"tool","content":null,"images":null}`):        "",
		history(`{"role":"assistant","tool_calls":[{"function":{}}]}`): "",
	} {
		got := ""
		for _, rule := range dialect.Rules() {
			if breach := rule.Check(chat(body)); breach != nil {
				got += rule.ID + " at " + breach.Place
			}
		}
		assert.Equal(t, want, got, body)
	}
}

func encode(t *testing.T, req llm.Request) string {
	t.Helper()
	out, err := dialect.EncodeRequest(req, false, dialect.Vendors()[0], "")
	require.NoError(t, err)
	return out.Body
}

func TestSettingsRoundTrip(t *testing.T) {
	image := llm.Media{MIMEType: "image/png", Base64: png}
	for _, format := range []*llm.Format{nil, {}, {Schema: `{"type":"object"}`}} {
		req := llm.Request{
			Model: "qwen3", System: "Be brief.", Format: format, Temperature: new(0.0), MaxTokens: 9, ThinkingBudget: 8192,
			Messages: []llm.Message{
				{Role: llm.RoleUser, Parts: []llm.Part{llm.Text{Text: "Look"}, image}},
				{Role: llm.RoleAssistant, Parts: []llm.Part{llm.Thinking{Text: "Hm", Native: llm.Native{Dialect: llm.Ollama}}, llm.ToolCall{Name: "f", Arguments: `{"n":9007199254740993}`}}},
				{Role: llm.RoleTool, Parts: []llm.Part{llm.ToolResult{Name: "f", Content: "ok", Media: []llm.Media{image}, Unflagged: true}}},
			},
		}
		assert.Equal(t, req, dialect.DecodeRequest(chat(encode(t, req))))
	}
}

func TestToolChoiceNarrowsTheOffer(t *testing.T) {
	req := llm.Request{Messages: []llm.Message{llm.UserMessage("Hi")}, Tools: []llm.Tool{{Name: "a"}, {Name: "b"}}}
	req.ToolChoice = llm.ToolChoice{Mode: llm.ChoiceRequired, Names: []string{"b"}}
	assert.Equal(t, []string{"b"}, dialect.DecodeRequest(chat(encode(t, req))).ToolNames())
	req.ToolChoice = llm.ToolChoice{Mode: llm.ChoiceNone}
	assert.Empty(t, dialect.DecodeRequest(chat(encode(t, req))).Tools)
}

func TestUnsetSchemaFieldsAreDropped(t *testing.T) {
	req := dialect.DecodeRequest(chat(`{"tools":[{"function":{"name":"f","parameters":{"type":"","required":["a"],"properties":null}}}]}`))
	assert.Equal(t, []llm.Tool{{Name: "f", Schema: `{"required":["a"]}`}}, req.Tools)
}

func TestBadRequestsAreErrors(t *testing.T) {
	for want, req := range map[string]llm.Request{
		"no messages":     {},
		"inline only":     {Messages: []llm.Message{{Role: llm.RoleUser, Parts: []llm.Part{llm.Media{URL: "https://example.com/a.png"}}}}},
		`tool "f"`:        {Tools: []llm.Tool{{Name: "f", Schema: "{"}}},
		"response format": {Format: &llm.Format{Schema: "[]"}},
	} {
		_, err := dialect.EncodeRequest(req, false, wire.Vendor{}, "")
		assert.ErrorContains(t, err, want)
	}
}

func receive(reply wire.Reply) (llm.Response, *llm.Error) {
	body := strings.NewReader(reply.Body().String())
	return wire.ReadResponse(dialect, wire.Received{Status: reply.Status, Header: reply.Header, Body: body, Asked: reply.Framing}, nil)
}

func TestRepliesWithoutAFormOfTheirOwn(t *testing.T) {
	for _, body := range []string{`{}`, `{"stream":false}`} {
		say := func(stop llm.StopReason, part llm.Part) wire.Reply {
			return dialect.EncodeResponse(chat(body), llm.Response{Stop: stop, Message: llm.Message{Parts: []llm.Part{part}}}, wire.Style{})
		}
		broken := llm.ToolCall{Name: "f", Arguments: `{"why":"rate limit`}

		_, failure := receive(say(llm.StopToolCalls, broken))
		require.NotNil(t, failure)
		assert.Equal(t, llm.KindServer, failure.Kind)
		assert.Contains(t, failure.Message, "error parsing tool call")

		cut, failure := receive(say(llm.StopTokenLimit, broken))
		require.Nil(t, failure)
		assert.Empty(t, cut.Message.Parts)
		assert.Equal(t, llm.StopTokenLimit, cut.Stop)

		refused, failure := receive(say(llm.StopRefusal, llm.Refusal{Text: "No."}))
		require.Nil(t, failure)
		assert.Equal(t, "No.", refused.Message.Text())

		for _, frame := range say(llm.StopToolCalls, llm.ToolCall{Name: "f", Arguments: "{\n\"n\": 1\n}"}).Frames() {
			assert.NotContains(t, frame.Data, "\n", "Ollama's client reads every body line by line")
		}
	}
}

func TestUnfinishedBodiesAreErrors(t *testing.T) {
	for body, want := range map[string]llm.ErrorKind{
		`{}`: llm.KindMalformed,
		`{"message":{"content":"H"},"done":false}`: llm.KindIncomplete,
		`{"error":{"message":"server busy"}}`:      llm.KindOverloaded,
	} {
		_, failure := receive(wire.NewReply(http.StatusOK, wire.Whole, wire.Frame{Data: body}))
		require.NotNil(t, failure, body)
		assert.Equal(t, want, failure.Kind, body)
	}
}

func TestACustomMessageKeepsItsKind(t *testing.T) {
	r := chat(history(user))
	for _, kind := range []llm.ErrorKind{llm.KindInvalidRequest, llm.KindQuota, llm.KindContextOverflow, llm.KindOverloaded} {
		e := llm.Error{Kind: kind, Message: "Not today"}
		for _, reply := range []wire.Reply{dialect.EncodeError(r, e), wire.NewReply(http.StatusOK, wire.NDJSON, dialect.EncodeStreamError(r, e, nil)...)} {
			_, failure := receive(reply)
			require.NotNil(t, failure)
			assert.Equal(t, kind, failure.Kind)
			assert.Contains(t, failure.Message, e.Message)
		}
	}
	assert.JSONEq(t, `{"error":"model 'qwen3' not found"}`, dialect.EncodeError(r, llm.Error{Kind: llm.KindNotFound}).Frames()[0].Data)
}

func TestSideCalls(t *testing.T) {
	for _, c := range []struct{ call, body, path, want string }{
		{"GET /api/version", "", "version", "0.40.4"},
		{"GET /proxy/api/tags", "", "models.0.details.format", "gguf"},
		{"GET /api/ps", "", "models", "[]"},
		{"POST /api/show", `{"name":"qwen3"}`, `capabilities.#(=="tools")`, "tools"},
		{"POST /api/show", `{}`, "error", "model is required"},
		{"POST /api/chat", `{"model":"m"}`, "done_reason", "load"},
		{"POST /api/chat", `{"model":"m","messages":[],"keep_alive":0}`, "done_reason", "unload"},
		{"POST /api/embed", `{"model":"m","input":"a"}`, "embeddings.0.#", "768"},
		{"POST /api/embed", `{"model":"m","input":["a","b"],"dimensions":4}`, "embeddings.1.#", "4"},
		{"POST /api/embed", `{"model":"m","input":""}`, "embeddings", "[]"},
		{"POST /api/embed", `{"model":"m","input":[1]}`, "error", "invalid input type"},
		{"POST /api/embed", `{"model":"m","dimensions":99999,"input":[` + strings.Repeat(`"",`, 2048) + `""]}`, "error", "too many inputs: the mock embeds at most 2048 in one request"},
		{"POST /api/embeddings", `{"model":"m","prompt":"a"}`, "embedding.#", "768"},
	} {
		reply, ok := dialect.Side(request(c.call, c.body))
		require.True(t, ok, c.call)
		assert.Equal(t, c.path == "error", reply.Status == http.StatusBadRequest, c.call)
		assert.Equal(t, c.want, gjson.Get(reply.Frames()[0].Data, c.path).String(), c.call)
	}
	for _, call := range []string{"POST /api/v1/embeddings", "POST /api/tags", "POST /api/chat", "HEAD /"} {
		_, ok := dialect.Side(request(call, history(user)))
		assert.False(t, ok, call)
	}
	heartbeat := request("HEAD /", "")
	heartbeat.Header = http.Header{"User-Agent": {"ollama/0.0.0"}}
	_, ok := dialect.Side(heartbeat)
	assert.True(t, ok)
}

func FuzzSideCalls(f *testing.F) {
	f.Add(`{"model":"m","input":["a"],"dimensions":-1,"prompt":"b","keep_alive":"0s"}`)
	f.Fuzz(func(t *testing.T, body string) {
		for _, path := range []string{"show", "embed", "embeddings", "chat"} {
			if reply, ok := dialect.Side(request("POST /api/"+path, body)); ok {
				assert.True(t, llm.JSON(reply.Frames()[0].Data).Valid())
			}
		}
	})
}
