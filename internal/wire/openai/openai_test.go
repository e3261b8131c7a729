package openai_test

import (
	"encoding/base64"
	"encoding/binary"
	"math"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/openai"
)

func newRequest(t *testing.T, method, address, body string) *wire.Request {
	parsed, err := url.Parse(address)
	require.NoError(t, err)
	doc, _ := jsondoc.Parse([]byte(body))
	return &wire.Request{Method: method, URL: parsed, Body: doc}
}

func TestRulesHoldOnlyForOpenAIAzureAndTheMock(t *testing.T) {
	refuseAll := openai.Scoped(wire.Rule{Check: func(*wire.Request) *wire.Breach { return wire.Refuse("", "no") }})[0]
	for host, want := range map[string]bool{
		"api.openai.com": true, "API.OpenAI.com:443": true, "eu.api.openai.com": true,
		"acme.openai.azure.com": true, "acme.cognitiveservices.azure.com": true,
		"api.groq.com": false, "localhost:11434": false, "127.0.0.1:8000": false,
		"myapi.openai.com": false, "api.openai.com.example.com": false,
	} {
		r := newRequest(t, http.MethodPost, "https://"+host+"/openai/v1/responses", "{}")
		assert.Equal(t, want, refuseAll.Check(r) != nil, host)
		r.Own = true
		assert.NotNil(t, refuseAll.Check(r), host)
	}
}

func TestAzure(t *testing.T) {
	deployed := newRequest(t, http.MethodPost, "https://gateway.test/openai/deployments/prod/chat/completions", "{}")
	assert.True(t, openai.IsAzure(deployed))
	assert.Equal(t, "prod", openai.Model(deployed))
	assert.False(t, openai.IsAzure(newRequest(t, http.MethodPost, "https://api.openai.com/v1/responses", "{}")))
	assert.True(t, openai.ValidName("files.read", true))
	assert.False(t, openai.ValidName("files.read", false))
	assert.False(t, openai.ValidName("", true))
}

func TestReasoningModels(t *testing.T) {
	for model, want := range map[string]bool{
		"o1": true, "o4-mini": true, "gpt-5": true, "gpt-5.2-pro": true, "ft:o4-mini:acme": true,
		"gpt-5-chat-latest": false, "gpt-4o": false, "gpt-50": false, "olmo": false, "": false,
	} {
		assert.Equal(t, want, openai.IsReasoningModel(model), model)
	}
	for _, effort := range []string{"", "low", "medium", "high"} {
		assert.Equal(t, effort, openai.Effort(openai.Budget(effort)))
	}
}

func TestSchemaFaults(t *testing.T) {
	const nested = `{"type":"object","additionalProperties":false,"required":["a"],"properties":{"a":{"anyOf":[
		{"type":["object","null"],"properties":{"tags":{"type":"array"}}}]}}}`
	message := func(fault *openai.SchemaFault) string {
		require.NotNil(t, fault)
		return fault.InFunction("tools[0].parameters", "f").Error.Message
	}
	faults := openai.CheckSchema(gjson.Parse(nested), true)
	assert.Equal(t, "Invalid schema for function 'f': In context=('properties', 'a', 'anyOf', '0', 'properties', 'tags'), array schema missing items.",
		message(faults.ArrayWithoutItems))
	assert.Contains(t, message(faults.OpenObject), "('properties', 'a', 'anyOf', '0'), 'additionalProperties'")
	assert.Contains(t, message(faults.OptionalProperty), "Missing 'tags'.")
	assert.Equal(t, "schema.properties.a.anyOf.0", faults.OpenObject.InFormat("schema", "f").Place)

	lax := openai.CheckSchema(gjson.Parse(nested), false)
	assert.NotNil(t, lax.ArrayWithoutItems)
	assert.Nil(t, lax.OpenObject.InFunction("", ""))
	assert.Nil(t, lax.OptionalProperty)

	for _, sound := range []string{
		`{}`,
		`{"type":"object","additionalProperties":false}`,
		`{"type":"array","items":{},"default":{"type":"array"}}`,
		`{"type":"object","additionalProperties":false,"required":["type"],"properties":{"type":{"enum":["array"]}}}`,
	} {
		assert.Zero(t, openai.CheckSchema(gjson.Parse(sound), true), sound)
	}
}

func side(t *testing.T, method, path, body string) (int, gjson.Result) {
	reply, ok := openai.Side(newRequest(t, method, "https://api.openai.com"+path, body))
	require.True(t, ok)
	return reply.Status, gjson.Parse(reply.Frames()[0].Data)
}

func TestModels(t *testing.T) {
	_, list := side(t, http.MethodGet, "/v1/models", "")
	assert.Equal(t, "model", list.Get(`data.#(id=="gpt-4o").object`).Str)
	_, one := side(t, http.MethodGet, "/v1/models/acme/tiny", "")
	assert.Equal(t, "acme/tiny", one.Get("id").Str)
	_, ok := openai.Side(newRequest(t, http.MethodDelete, "https://api.openai.com/v1/models/gpt-4o", ""))
	assert.False(t, ok)
}

func TestEmbeddings(t *testing.T) {
	embed := func(body string) gjson.Result {
		status, reply := side(t, http.MethodPost, "/v1/embeddings", body)
		require.Equal(t, http.StatusOK, status, reply.Raw)
		return reply
	}
	assert.Len(t, embed(`{"model":"text-embedding-3-small","input":"a"}`).Get("data.0.embedding").Array(), 1536)
	assert.Len(t, embed(`{"model":"text-embedding-3-large","input":"a"}`).Get("data.0.embedding").Array(), 3072)
	assert.Len(t, embed(`{"input":[1,2,3]}`).Get("data").Array(), 1)
	assert.Len(t, embed(`{"input":[[1],[2]]}`).Get("data").Array(), 2)

	plain := embed(`{"input":["red fox","blue whale"],"dimensions":4}`)
	packed, err := base64.StdEncoding.DecodeString(embed(`{"input":"blue whale","dimensions":4,"encoding_format":"base64"}`).Get("data.0.embedding").Str)
	require.NoError(t, err)
	require.Len(t, packed, 16)
	for i, value := range plain.Get("data.1.embedding").Array() {
		assert.InDelta(t, value.Num, math.Float32frombits(binary.LittleEndian.Uint32(packed[4*i:])), 1e-6)
	}

	for body, param := range map[string]string{
		`{}`: "input", `{"input":[]}`: "input", `{"input":[` + strings.Repeat(`"a",`, 2048) + `"a"]}`: "input",
		`{"input":"a","dimensions":0}`: "dimensions", `{"input":"a","dimensions":1e9}`: "dimensions",
	} {
		status, refusal := side(t, http.MethodPost, "/v1/embeddings", body)
		assert.Equal(t, http.StatusBadRequest, status)
		assert.Equal(t, param, refusal.Get("error.param").Str)
	}
}
