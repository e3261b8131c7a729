package gemini

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

// The provider's own limits on embeddings in one call.
const (
	maxBatch       = 100
	maxVertexBatch = 250
)

var listedModels = []string{"gemini-2.5-flash", "gemini-2.5-pro", "gemini-3-flash-preview", "gemini-3-pro-preview", "gemini-embedding-001"}

func (d dialect) Side(r *wire.Request) (wire.Reply, bool) {
	model, method := target(r.URL)
	var body string
	switch {
	case r.Method == http.MethodGet && !addressedToGoogle(r):
	case r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, "/models"):
		body = listModels(r)
	case r.Method == http.MethodGet && model != "" && strings.HasSuffix(r.URL.Path, "/models/"+model) && !strings.Contains(model, "/"):
		body = describeModel(r, model)
	case r.Method != http.MethodPost:
	case method == "countTokens":
		body = d.countTokens(r)
	case method == "embedContent":
		body = object(member("embedding", embedRequest(model, gjson.Parse(r.Body.String()))))
	case method == "batchEmbedContents":
		return d.embedBatch(r, "requests", maxBatch, "embeddings", func(item gjson.Result) string { return embedRequest(model, item) }), true
	case method == "predict" && onVertex(r.URL) && strings.Contains(model, "embedding"):
		dimensions := field(r.Body.Get("parameters"), "outputDimensionality")
		return d.embedBatch(r, "instances", maxVertexBatch, "predictions", func(item gjson.Result) string {
			text := item.Get("content").Str
			statistics := object(`"truncated":false`, count("token_count", wire.Tokens(text)))
			return object(member("embeddings", object(embed(model, text, dimensions), member("statistics", statistics))))
		}), true
	}
	if body == "" {
		return wire.Reply{}, false
	}
	return newReply(http.StatusOK, wire.Whole, wire.Frame{Data: body}), true
}

// addressedToGoogle tells its /v1/models from other vendors', and from its own
// endpoint in OpenAI's format.
func addressedToGoogle(r *wire.Request) bool {
	path := r.URL.Path
	return !strings.Contains(path, "/openai/") && (r.URL.Hostname() == developerHost || r.Header.Get(keyHeader) != "" ||
		r.URL.Query().Has("key") || strings.Contains(path, "/v1beta/") || strings.Contains(path, "/publishers/google/"))
}

func listModels(r *wire.Request) string {
	models := make([]string, len(listedModels))
	for i, model := range listedModels {
		models[i] = describeModel(r, model)
	}
	if onVertex(r.URL) {
		return object(member("publisherModels", list(models...)))
	}
	return object(member("models", list(models...)))
}

func describeModel(r *wire.Request, model string) string {
	if onVertex(r.URL) {
		return object(member("name", jsonx.Quote("publishers/google/models/"+model)), `"versionId":"default"`)
	}
	abilities := `"inputTokenLimit":1048576,"outputTokenLimit":65536,"supportedGenerationMethods":["generateContent","countTokens"]`
	if strings.Contains(model, "embedding") {
		abilities = `"inputTokenLimit":2048,"outputTokenLimit":1,"supportedGenerationMethods":["embedContent","countTokens"]`
	}
	return object(member("name", jsonx.Quote("models/"+model)), `"version":"001"`, member("displayName", jsonx.Quote(model)), abilities)
}

func (d dialect) countTokens(r *wire.Request) string {
	if inner, err := jsondoc.Parse([]byte(r.Body.Get("generateContentRequest", "generate_content_request").Raw)); err == nil {
		r = &wire.Request{URL: r.URL, Body: inner}
	}
	tokens := wire.RequestTokens(d.DecodeRequest(r))
	return object(count("totalTokens", tokens), promptDetails(tokens, wantsNumbers(r)))
}

func (d dialect) embedBatch(r *wire.Request, inputKey string, most int, outputKey string, embedItem func(gjson.Result) string) wire.Reply {
	items := repeated(r.Body, inputKey)
	if len(items) == 0 || len(items) > most {
		message := fmt.Sprintf("%s: at least 1 and at most %d requests can be in one batch", inputKey, most)
		return d.EncodeError(r, llm.Error{Kind: llm.KindInvalidRequest, Message: message})
	}
	embeddings := make([]string, len(items))
	for i, item := range items {
		embeddings[i] = embedItem(gjson.Parse(item.Raw))
	}
	return newReply(http.StatusOK, wire.Whole, wire.Frame{Data: object(member(outputKey, list(embeddings...)))})
}

func embedRequest(model string, request gjson.Result) string {
	dimensions := field(request, "outputDimensionality")
	if !dimensions.Exists() {
		dimensions = field(field(request, "embedContentConfig"), "outputDimensionality")
	}
	return object(embed(model, decodeContent(request.Get("content").Raw).message.Text(), dimensions))
}

func embed(model, text string, dimensions gjson.Result) string {
	usual := 768
	if strings.HasPrefix(model, "gemini-embedding") {
		usual = 3072
	}
	return member("values", jsonx.MustMarshal(wire.Embed(text, cmp.Or(int(dimensions.Int()), usual))))
}
