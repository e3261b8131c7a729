package openairesponses

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

const (
	user       = `{"role":"user","content":"Hi"}`
	callA      = `{"type":"function_call","call_id":"a","name":"look","arguments":"{}"}`
	outputA    = `{"type":"function_call_output","call_id":"a","output":"seen"}`
	reasoning  = `{"type":"reasoning","id":"rs_1","summary":[]}`
	saidWithID = `{"type":"message","id":"msg_1","role":"assistant","content":[{"type":"output_text","text":"Hello"}]}`
)

func requestTo(t testing.TB, method, address, body string) *wire.Request {
	parsed, err := url.Parse(address)
	require.NoError(t, err)
	doc, err := jsondoc.Parse([]byte(body))
	require.NoError(t, err, body)
	return &wire.Request{Method: method, URL: parsed, Body: doc}
}

// ask returns a request to gpt-5. settings are members, each with its comma.
func ask(t testing.TB, settings string, input ...string) *wire.Request {
	return requestTo(t, http.MethodPost, "https://api.openai.com/v1/responses", `{"model":"gpt-5",`+settings+`"input":[`+strings.Join(input, ",")+`]}`)
}

func after(id string) string { return `"previous_response_id":"` + id + `",` }

// answer replies to r, and returns the body.
func answer(d wire.Dialect, r *wire.Request, id string, parts ...llm.Part) gjson.Result {
	reply := d.EncodeResponse(r, llm.Response{ID: id, Message: llm.Message{Parts: parts}}, wire.Style{Seed: r.Body.Sum()})
	return gjson.Parse(reply.Frames()[0].Data)
}

// refusal returns the first rule that r breaks and where, or "".
func refusal(d wire.Dialect, r *wire.Request) string {
	for _, rule := range d.Rules() {
		if breach := rule.Check(r); breach != nil {
			return strings.TrimPrefix(rule.ID, "openai-responses/") + " at " + breach.Place
		}
	}
	return ""
}

// receive reads a body, and returns also the text and thinking that were passed on.
func receive(body string) (resp llm.Response, heard string, failure *llm.Error) {
	resp, failure = wire.ReadResponse(New(), wire.Received{Status: http.StatusOK, Body: strings.NewReader(body), Asked: wire.SSE},
		func(event llm.Event) { heard += event.Text })
	return resp, heard, failure
}

func events(data ...string) string { return "data: " + strings.Join(data, "\n\ndata: ") + "\n\n" }

func roles(req llm.Request) (found []llm.Role) {
	for _, message := range req.Messages {
		found = append(found, message.Role)
	}
	return found
}
