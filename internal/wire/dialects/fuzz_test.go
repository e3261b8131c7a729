package dialects_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/dialects"
	"github.com/understudy/understudy/llm"
)

func busyRequest(name llm.Dialect) llm.Request {
	req := greeting(name)
	req.Tools = offeredTools
	req.Messages = append(req.Messages, busyReply(name).Message, llm.Message{Role: llm.RoleTool, Parts: []llm.Part{
		llm.ToolResult{Name: "search", Content: "4 C"}, llm.ToolResult{Name: "search", Content: "no query", IsError: true},
	}})
	return req
}

func FuzzRequests(f *testing.F) {
	for _, d := range dialects.New() {
		for _, stream := range []bool{false, true} {
			r := send(f, d, busyRequest(d.Name()), stream)
			f.Add(r.URL.Path, r.Body.String())
			f.Add(r.URL.Path, `{"model":7,"messages":[null,[],{"role":{},"content":[1,{}]}],"input":[{},0],"contents":[{"parts":[null]}],"tools":[0,{}]}`)
			f.Add(r.URL.Path, "")
		}
	}
	for _, path := range []string{"/v1/models", "/v1/embeddings", "/api/embed", "/v1/messages/count_tokens", "/v1beta/models/m:batchEmbedContents"} {
		f.Add(path, `{"model":"m","input":["a"],"dimensions":-1,"requests":[{}]}`)
	}
	f.Fuzz(checkAnyRequest)
}

func checkAnyRequest(t *testing.T, path, body string) {
	doc, _ := jsondoc.Parse([]byte(body)) // nil for a body that is no JSON object
	set := dialects.New()
	for _, method := range []string{http.MethodGet, http.MethodPost} {
		r := &wire.Request{Method: method, URL: &url.URL{Path: path}, Body: doc, Own: true}
		set.Detect(r)
		if owner, reply := set.Side(r); owner != nil {
			requireWellFormed(t, reply)
		}
	}
	for _, d := range set {
		checkRequestIn(t, d, path, body)
	}
}

func checkRequestIn(t *testing.T, d wire.Dialect, path, body string) {
	doc, _ := jsondoc.Parse([]byte(body))
	r := &wire.Request{Method: http.MethodPost, URL: &url.URL{Path: path}, Body: doc, Own: true}
	req := d.DecodeRequest(r)
	if _, breach := firstBreach(d, r); breach != nil {
		requireWellFormed(t, d.EncodeError(r, breach.Error))
	}
	requireWellFormed(t, d.EncodeResponse(r, busyReply(d.Name()), wire.Style{}))
	for _, other := range dialects.New() {
		if out, err := other.EncodeRequest(req, false, other.Vendors()[0], ""); err == nil {
			require.NoError(t, jsonx.Check(out.Body), "%s to %s: %s", d.Name(), other.Name(), out.Body)
		}
	}
}

func requireWellFormed(t *testing.T, reply wire.Reply) {
	require.NotEmpty(t, reply.Frames())
	for _, frame := range reply.Frames() {
		if frame.Data != "[DONE]" {
			require.NoError(t, jsonx.Check(frame.Data), frame.Data)
		}
	}
}

func FuzzResponses(f *testing.F) {
	for _, d := range dialects.New() {
		for _, stream := range []bool{false, true} {
			r := send(f, d, greeting(d.Name()), stream)
			f.Add(bodyOf(d.EncodeResponse(r, busyReply(d.Name()), wire.Style{ChunkSize: 8})))
			f.Add(bodyOf(d.EncodeError(r, llm.Error{Kind: llm.KindRateLimit})))
		}
	}
	f.Add("<html>Bad Gateway</html>")
	f.Add(`data: {"type":"content_block_delta","index":-1,"choices":[{"delta":{"tool_calls":[{"index":99999999999}]}}]}` + "\n\n")
	f.Fuzz(checkAnyResponse)
}

func checkAnyResponse(t *testing.T, body string) {
	for _, d := range dialects.New() {
		for _, asked := range []wire.Framing{wire.Whole, wire.SSE, wire.NDJSON, wire.EventStream} {
			resp, failure := wire.ReadResponse(d, wire.Received{Status: http.StatusOK, Body: strings.NewReader(body), Asked: asked}, nil)
			require.Equal(t, failure == nil, resp.Stop != "", "%s: a reply is either finished or failed", d.Name())
			if failure != nil {
				require.NotEmpty(t, failure.Kind, d.Name())
			}
		}
		failure := d.DecodeError(http.StatusTooManyRequests, nil, body)
		require.NotEmpty(t, failure.Kind, d.Name())
		require.GreaterOrEqual(t, failure.RetryAfter.Nanoseconds(), int64(0), d.Name())
	}
}

// Random bytes are seldom JSON, so this keeps the syntax and breaks the types.
func TestValuesOfTheWrongType(t *testing.T) {
	forEachDialect(t, func(t *testing.T, name llm.Dialect) {
		d := fresh(name)
		r := send(t, d, busyRequest(name), false)
		for _, body := range mistyped(gjson.Parse(r.Body.String())) {
			require.NoError(t, jsonx.Check(body))
			checkRequestIn(t, d, r.URL.Path, body)
		}
		for _, stream := range []bool{false, true} {
			r := send(t, d, greeting(name), stream)
			reply := d.EncodeResponse(r, busyReply(name), wire.Style{})
			for i, frame := range reply.Frames() {
				variants := mistyped(gjson.Parse(frame.Data))
				// Long events repeat the whole reply, so a sample of them is enough.
				for j := 0; j < len(variants); j += 1 + len(variants)/40 {
					changed, frames := reply, reply.Frames()
					frames[i].Data = variants[j]
					changed.Stream = wire.StreamOf(frames...)
					resp, failure := receive(d, r, changed, bodyOf(changed), nil)
					require.Equal(t, failure == nil, resp.Stop != "", variants[j])
				}
			}
		}
	})
}

// mistyped returns copies of value, each with one value inside it replaced.
func mistyped(value gjson.Result) []string {
	var variants []string
	if !value.IsObject() && !value.IsArray() {
		return nil
	}
	value.ForEach(func(_, inner gjson.Result) bool {
		start := inner.Index - value.Index
		for _, other := range append(mistyped(inner), "null", "-1", `""`, "[]", "{}", "[null]") {
			variants = append(variants, value.Raw[:start]+other+value.Raw[start+len(inner.Raw):])
		}
		return true
	})
	return variants
}
