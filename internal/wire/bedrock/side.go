package bedrock

import (
	"encoding/base64"
	"net/http"
	"strconv"
	"strings"

	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/amazon"
	"github.com/understudy/understudy/internal/wire/anthropic"
	"github.com/understudy/understudy/llm"
)

var listedModels = []string{"anthropic.claude-sonnet-4-5-20250929-v1:0", "anthropic.claude-haiku-4-5-20251001-v1:0", "amazon.nova-pro-v1:0"}

func (d dialect) Side(r *wire.Request) (wire.Reply, bool) {
	if r.Method == http.MethodGet {
		return describeModels(r)
	}
	switch model, operation := amazon.Operation(r); {
	case r.Method != http.MethodPost:
	case operation == "count-tokens":
		return d.countTokens(r), true
	case operation == "invoke" && strings.Contains(model, "amazon.titan-embed"):
		return embedTitan(r, model), true
	case operation == "invoke" && strings.Contains(model, "cohere.embed"):
		return embedCohere(r, model), true
	}
	return wire.Reply{}, false
}

func answer(r *wire.Request, body string) wire.Reply {
	return amazon.NewReply(http.StatusOK, wire.Style{Seed: r.Body.Sum()}, wire.Whole, wire.Frame{Data: body})
}

func malformedInput(r *wire.Request, fault string) wire.Reply {
	return amazon.EncodeError(r, llm.Error{Kind: llm.KindInvalidRequest, Message: "Malformed input request: " + fault + ", please reformat your input and try again."})
}

// countTokens counts a Converse body, or a Messages body as invoke would get it.
func (d dialect) countTokens(r *wire.Request) wire.Reply {
	input := r.Body.Get("input")
	reader, body := wire.Dialect(d), []byte(input.Get("converse").Raw)
	if invoke := input.Get("invokeModel.body"); invoke.Exists() {
		var err error
		if body, err = base64.StdEncoding.DecodeString(invoke.Str); err != nil {
			return malformedInput(r, "input.invokeModel.body is not base64")
		}
		reader = anthropic.New()
	}
	doc, _ := jsondoc.Parse(body)
	if doc == nil {
		return malformedInput(r, "input must hold the JSON object of a converse or an invokeModel request")
	}
	tokens := wire.RequestTokens(reader.DecodeRequest(&wire.Request{Method: r.Method, URL: r.URL, Body: doc}))
	return answer(r, `{"inputTokens":`+strconv.Itoa(tokens)+`}`)
}

func describeModels(r *wire.Request) (wire.Reply, bool) {
	if _, id, ok := strings.Cut(r.URL.Path, "/foundation-models/"); ok && id != "" {
		return answer(r, `{"modelDetails":`+modelSummary(id)+`}`), true
	}
	if !strings.HasSuffix(r.URL.Path, "/foundation-models") {
		return wire.Reply{}, false
	}
	summaries := make([]string, len(listedModels))
	for i, id := range listedModels {
		summaries[i] = modelSummary(id)
	}
	return answer(r, `{"modelSummaries":[`+strings.Join(summaries, ",")+`]}`), true
}

func modelSummary(id string) string {
	maker, name, _ := strings.Cut(id, ".")
	return `{"modelArn":` + jsonx.Quote("arn:aws:bedrock:"+defaultRegion+"::foundation-model/"+id) + `,"modelId":` + jsonx.Quote(id) +
		`,"modelName":` + jsonx.Quote(name) + `,"providerName":` + jsonx.Quote(maker) +
		`,"inputModalities":["TEXT","IMAGE"],"outputModalities":["TEXT"],"responseStreamingSupported":true,"inferenceTypesSupported":["ON_DEMAND"],"modelLifecycle":{"status":"ACTIVE"}}`
}
