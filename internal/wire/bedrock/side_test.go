package bedrock_test

import (
	"encoding/base64"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/wire/wiretest"
)

func TestSideCalls(t *testing.T) {
	const titan, cohere, count = "amazon.titan-embed-text-v2:0/invoke", "cohere.embed-v4:0/invoke", claudeModel + "/count-tokens"
	invoked := base64.StdEncoding.EncodeToString([]byte(`{"messages":[{"role":"user","content":"twelve bytes"}]}`))
	for _, c := range []struct{ path, body, query, want string }{
		{count, `{"input":{"converse":{"messages":[` + user(`{"text":"twelve bytes"}`) + `]}}}`, "inputTokens", "3"},
		{count, `{"input":{"invokeModel":{"body":"` + invoked + `"}}}`, "inputTokens", "3"},
		{"amazon.titan-embed-text-v1/invoke", `{"inputText":"a"}`, "[embedding.#,inputTextTokenCount]", "[1536,1]"},
		{titan, `{"inputText":"a","dimensions":256}`, "[embedding.#,embeddingsByType.float.#]", "[256,256]"},
		{titan, `{"inputText":"a","embeddingTypes":["binary"]}`, "[embedding.#,embeddingsByType.binary.#]", "[1024]"},
		{"cohere.embed-english-v3/invoke", `{"texts":["a","b"]}`, "[response_type,texts,embeddings.#,embeddings.1.#]", `["embeddings_floats",["a","b"],2,1024]`},
		{cohere, `{"texts":["a"],"output_dimension":256,"embedding_types":["int8","ubinary"]}`, "[embeddings.int8.0.#,embeddings.ubinary.0.#]", "[256,32]"},

		{count, `{}`, "", "input must hold"},
		{count, `{"input":{"invokeModel":{"body":"!"}}}`, "", "not base64"},
		{titan, `{}`, "", "inputText"},
		{titan, `{"inputText":"a","dimensions":7}`, "", "length 7"},
		{cohere, `{"texts":[]}`, "", "1 to 96"},
		{cohere, `{"texts":["a"],"embedding_types":["int3"]}`, "", "int3"},
	} {
		reply, ok := converse.Side(wiretest.Post(t, "/model/"+c.path, c.body))
		require.True(t, ok, c.path)
		if c.query == "" {
			assert.Equal(t, 400, reply.Status, c.body)
			assert.Contains(t, reply.Frames()[0].Data, c.want)
		} else {
			assert.Equal(t, c.want, gjson.Get(reply.Frames()[0].Data, c.query).Raw, c.body)
		}
	}
	_, ok := converse.Side(wiretest.Post(t, "/model/"+novaModel+"/invoke", `{}`))
	assert.False(t, ok)
}

func TestModelList(t *testing.T) {
	for path, query := range map[string]string{"/foundation-models": "modelSummaries.2.modelId", "/foundation-models/amazon.nova-pro-v1%3A0": "modelDetails.modelId"} {
		reply, ok := converse.Side(wiretest.Get(t, path))
		require.True(t, ok)
		assert.Equal(t, "amazon.nova-pro-v1:0", gjson.Get(reply.Frames()[0].Data, query).Str)
	}
}
