package openai

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"math"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
)

// Side answers the model list, one model, and embeddings. It goes by the path
// alone, so it is for the last dialect in the list to call.
func Side(r *wire.Request) (wire.Reply, bool) {
	path := strings.TrimSuffix(r.URL.Path, "/")
	_, name, named := strings.Cut(path, "/models/")
	switch {
	case r.Method == http.MethodGet && strings.HasSuffix(path, "/models"):
		return OK(modelList()), true
	case r.Method == http.MethodGet && named:
		return OK(newModel(name)), true
	case r.Method == http.MethodPost && strings.HasSuffix(path, "/embeddings"):
		return embeddings(r), true
	}
	return wire.Reply{}, false
}

// OK returns a 200 whose body is one of our wire structs.
func OK(body any) wire.Reply {
	return wire.NewReply(http.StatusOK, wire.Whole, wire.Frame{Data: jsonx.MustMarshal(body)})
}

type list[T any] struct {
	Object string `json:"object"`
	Data   []T    `json:"data"`
}

type model struct {
	ID      string `json:"id"`
	Object  string `json:"object"`
	Created int64  `json:"created"`
	OwnedBy string `json:"owned_by"`
}

func newModel(name string) model { return model{name, "model", wire.Created.Unix(), "system"} }

func modelList() list[model] {
	models := list[model]{Object: "list"}
	for _, name := range []string{"gpt-5", "gpt-5-mini", "gpt-4.1", "gpt-4o", "gpt-4o-mini", "o3", "o4-mini",
		"text-embedding-3-small", "text-embedding-3-large"} {
		models.Data = append(models.Data, newModel(name))
	}
	return models
}

type embedding struct {
	Object    string `json:"object"`
	Index     int    `json:"index"`
	Embedding any    `json:"embedding"` // a list of numbers, or its bytes in base64
}

type embeddingList struct {
	list[embedding]
	Model string `json:"model"`
	Usage struct {
		PromptTokens int `json:"prompt_tokens"`
		TotalTokens  int `json:"total_tokens"`
	} `json:"usage"`
}

// maxInputs is OpenAI's own limit. It also bounds the size of the reply.
const maxInputs = 2048

func embeddings(r *wire.Request) wire.Reply {
	reply := embeddingList{list: list[embedding]{Object: "list"}, Model: Model(r)}
	inputs := embeddingInputs(r.Body.Get("input"))
	dimensions := int64(1536)
	if asked := r.Body.Get("dimensions"); jsonx.Present(asked) {
		dimensions = asked.Int()
	} else if strings.HasSuffix(reply.Model, "-3-large") {
		dimensions = 3072
	}
	if breach := checkEmbedding(len(inputs), dimensions); breach != nil {
		return EncodeError(breach.Error)
	}
	packed := r.Body.Get("encoding_format").Str == "base64"
	for i, input := range inputs {
		vector := wire.Embed(input.String(), int(dimensions))
		entry := embedding{"embedding", i, vector}
		if packed {
			entry.Embedding = pack(vector)
		}
		reply.Data = append(reply.Data, entry)
		reply.Usage.PromptTokens += wire.Tokens(input.String())
	}
	reply.Usage.TotalTokens = reply.Usage.PromptTokens
	return OK(reply)
}

func embeddingInputs(input gjson.Result) []gjson.Result {
	if input.IsArray() && input.Get("0").Type == gjson.Number { // the tokens of one text
		return []gjson.Result{input}
	}
	return input.Array()
}

func checkEmbedding(inputs int, dimensions int64) *wire.Breach {
	switch {
	case inputs == 0:
		return Missing("input")
	case inputs > maxInputs:
		return Refuse("input", "input", "array_above_max_length", fmt.Sprintf("Invalid 'input': array length must be %d or less.", maxInputs))
	case dimensions < 1 || dimensions > wire.MaxDimensions:
		return Refuse("dimensions", "dimensions", "invalid_value", fmt.Sprintf("Invalid 'dimensions': expected a value from 1 to %d.", wire.MaxDimensions))
	}
	return nil
}

func pack(vector []float32) string {
	packed := make([]byte, 0, 4*len(vector))
	for _, value := range vector {
		packed = binary.LittleEndian.AppendUint32(packed, math.Float32bits(value))
	}
	return base64.StdEncoding.EncodeToString(packed)
}
