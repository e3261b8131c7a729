package gemini_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/wire"
)

func side(t *testing.T, r *wire.Request) gjson.Result {
	reply, ok := dialect.Side(r)
	require.True(t, ok, r.URL)
	require.True(t, gjson.Valid(bodyOf(reply)))
	return gjson.Parse(bodyOf(reply))
}

func TestModels(t *testing.T) {
	get := func(address string) *wire.Request { return request(t, http.MethodGet, address, "") }
	assert.Equal(t, "models/gemini-2.5-flash", side(t, get("/v1/models?key=k")).Get("models.0.name").Str)
	assert.Equal(t, "models/mine", side(t, get("/v1beta/models/mine")).Get("name").Str)
	assert.NotEmpty(t, side(t, get("/v1beta1/publishers/google/models")).Get("publisherModels").Array())
	for _, other := range []string{"/v1/models", "/v1beta/openai/models", "/v1beta/files", "/v1beta/models/m/operations/1"} {
		_, ok := dialect.Side(get(other))
		assert.False(t, ok, other)
	}
}

func TestCountTokens(t *testing.T) {
	body := history(user(`{"text":"twelve bytes"}`))
	for _, body := range []string{body, `{"generateContentRequest":` + body + `}`} {
		assert.EqualValues(t, 3, side(t, post(t, "/v1/models/m:countTokens", body)).Get("totalTokens").Int())
	}
}

func TestEmbeddings(t *testing.T) {
	const path = "/v1beta/models/gemini-embedding-001"
	item := `{"content":` + user(text) + `,"outputDimensionality":8}`
	one := side(t, post(t, path+":embedContent", item)).Get("embedding.values")
	assert.Len(t, one.Array(), 8)

	batch := side(t, post(t, path+":batchEmbedContents", `{"requests":[`+item+`,{"content":`+user(text)+`}]}`))
	assert.Equal(t, one.Raw, batch.Get("embeddings.0.values").Raw)
	assert.Len(t, batch.Get("embeddings.1.values").Array(), 3072)

	predicted := side(t, post(t, "/v1/publishers/google/models/text-embedding-005:predict", `{"instances":[{"content":"Hi"}],"parameters":{"outputDimensionality":8}}`))
	assert.Equal(t, one.Raw, predicted.Get("predictions.0.embeddings.values").Raw)

	assert.EqualValues(t, 400, side(t, post(t, path+":batchEmbedContents", `{}`)).Get("error.code").Int())
}
