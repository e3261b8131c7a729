package bedrock

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
)

const maxCohereTexts = 96

// dimensions returns the length that a request asks for, which must be one of
// the model's. The first of those is the default.
func dimensions(asked gjson.Result, offered ...int) (int, bool) {
	if !jsonx.Present(asked) {
		return offered[0], true
	}
	return int(asked.Int()), slices.Contains(offered, int(asked.Int()))
}

type titanReply struct {
	Embedding []float32            `json:"embedding,omitempty"`
	ByType    map[string][]float32 `json:"embeddingsByType,omitempty"`
	Tokens    int                  `json:"inputTextTokenCount"`
}

func embedTitan(r *wire.Request, model string) wire.Reply {
	text := r.Body.Get("inputText").Str
	input := text + r.Body.Get("inputImage").Str
	if input == "" {
		return malformedInput(r, "required key [inputText] not found")
	}
	v2 := strings.Contains(model, "text-v2")
	size, ok := dimensions(r.Body.Get("dimensions"), 1536)
	if v2 {
		size, ok = dimensions(r.Body.Get("dimensions"), 1024, 512, 256)
	} else if strings.Contains(model, "image") {
		size, ok = dimensions(r.Body.Get("embeddingConfig").Get("outputEmbeddingLength"), 1024, 384, 256)
	}
	if !ok {
		return malformedInput(r, "the model has no embedding of length "+strconv.Itoa(size))
	}
	vector := wire.Embed(input, size)
	reply := titanReply{Embedding: vector, Tokens: wire.Tokens(text)}
	if v2 {
		reply.ByType = map[string][]float32{}
		for _, kind := range embeddingTypes(r.Body.Get("embeddingTypes")) {
			switch kind {
			case "float":
				reply.ByType[kind] = vector
			case "binary":
				reply.ByType[kind] = signs(vector)
			default:
				return malformedInput(r, kind+" is not an embedding type")
			}
		}
		reply.Embedding = reply.ByType["float"]
	}
	return answer(r, jsonx.MustMarshal(reply))
}

// embeddingTypes returns each type once, and float for none.
func embeddingTypes(asked gjson.Result) []string {
	var kinds []string
	for _, kind := range asked.Array() {
		kinds = append(kinds, kind.Str)
	}
	if kinds == nil {
		return []string{"float"}
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

func embedCohere(r *wire.Request, model string) wire.Reply {
	var texts []string
	for _, text := range r.Body.Get("texts", "images").Array() {
		texts = append(texts, text.Str)
	}
	size, ok := 1024, true
	if strings.Contains(model, "embed-v4") {
		size, ok = dimensions(r.Body.Get("output_dimension"), 1536, 1024, 512, 256)
	}
	switch {
	case len(texts) == 0 || len(texts) > maxCohereTexts:
		return malformedInput(r, "texts must hold 1 to "+strconv.Itoa(maxCohereTexts)+" items")
	case !ok:
		return malformedInput(r, "the model has no embedding of length "+strconv.Itoa(size))
	}
	asked := r.Body.Get("embedding_types")
	byType := map[string][][]float32{}
	for _, kind := range embeddingTypes(asked) {
		convert, known := cohereTypes[kind]
		if !known {
			return malformedInput(r, kind+" is not an embedding type")
		}
		for _, text := range texts {
			byType[kind] = append(byType[kind], convert(wire.Embed(text, size)))
		}
	}
	form, embeddings := "embeddings_by_type", ""
	if len(asked.Array()) == 0 {
		form, embeddings = "embeddings_floats", jsonx.MustMarshal(byType["float"])
	} else {
		embeddings = jsonx.MustMarshal(byType)
	}
	return answer(r, `{"id":"`+wire.Style{Seed: r.Body.Sum()}.ID("", 1, 32, wire.Hex)+`","response_type":"`+form+
		`","texts":`+cmp.Or(r.Body.Get("texts").Raw, "[]")+`,"embeddings":`+embeddings+`}`)
}

// cohereTypes converts a vector to each of Cohere's types. Whole numbers are
// written without a fraction, so all can be float32.
var cohereTypes = map[string]func([]float32) []float32{
	"float":   func(vector []float32) []float32 { return vector },
	"int8":    func(vector []float32) []float32 { return scaled(vector, 0) },
	"uint8":   func(vector []float32) []float32 { return scaled(vector, 128) },
	"binary":  func(vector []float32) []float32 { return packed(vector, -128) },
	"ubinary": func(vector []float32) []float32 { return packed(vector, 0) },
}

func scaled(vector []float32, offset float32) []float32 {
	bytes := make([]float32, len(vector))
	for i, x := range vector {
		bytes[i] = float32(math.Round(float64(x)*math.MaxInt8)) + offset
	}
	return bytes
}

func signs(vector []float32) []float32 {
	bits := make([]float32, len(vector))
	for i, x := range vector {
		if x > 0 {
			bits[i] = 1
		}
	}
	return bits
}

// packed puts eight signs in each number, the first in the highest bit.
func packed(vector []float32, offset float32) []float32 {
	var bytes []float32
	for bits := range slices.Chunk(signs(vector), 8) {
		var value float32
		for _, bit := range bits {
			value = 2*value + bit
		}
		bytes = append(bytes, value+offset)
	}
	return bytes
}
