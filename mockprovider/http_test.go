package mockprovider_test

import (
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/llm"
	. "github.com/understudy/understudy/mockprovider" //nolint:revive // scripts read as users write them
)

func TestEveryRunGivesTheSameBytes(t *testing.T) {
	script := Script{OnAny().Say("Hello there.")}
	for _, request := range []string{hello, helloStream} {
		_, inMemory := post(t, New(t, script).Client(), chatURL, request)
		busy := New(t, script)
		_, other := post(t, busy.Client(), chatURL, strings.Replace(request, "hello", "other", 1))
		_, overLoopback := post(t, http.DefaultClient, busy.URL()+"/v1/chat/completions", request)
		assert.Equal(t, inMemory, overLoopback)
		assert.NotEqual(t, inMemory, other)
	}
}

func TestTheBodyTellsTheDialectWhenThePathDoesNot(t *testing.T) {
	m := New(t, Script{OnUser("hi").Say("ok")})
	post(t, m.Client(), "https://gateway.example/llm", `{"contents":[{"role":"user","parts":[{"text":"hi"}]}]}`)
	assert.Equal(t, llm.Gemini, m.Transcript().Steps[0].Dialect)
}

func TestSideCallsNeedNoRule(t *testing.T) {
	m := New(t, nil)
	_, embeddings := post(t, m.Client(), "https://api.openai.com/v1/embeddings", `{"model":"e","input":"hi","dimensions":4}`)
	assert.Contains(t, embeddings, `"embedding":[`)
	_, count := post(t, m.Client(), anthropicURL+"/count_tokens", `{"model":"m","messages":[{"role":"user","content":"12345678"}]}`)
	assert.JSONEq(t, `{"input_tokens":2}`, count)
	assert.Equal(t, llm.Other, m.Transcript().Steps[1].Dialect)
}

func TestBadRequestsFailTheTest(t *testing.T) {
	for want, test := range map[string]struct {
		url, body string
		status    int
	}{
		"POST shop.example/orders, is no call that a model provider answers": {"https://shop.example/orders?key=secret", "{}", 404},
		"not a JSON object: jsontext: unexpected EOF":                        {chatURL, `{"model":`, 400},
		"exceeded max depth": {chatURL, `{"a":` + strings.Repeat("[", 20_000), 400},
	} {
		m := open(t, nil)
		resp, _ := post(t, m.Client(), test.url, test.body)
		assert.Equal(t, test.status, resp.StatusCode)
		assert.ErrorContains(t, m.Close(), want)
		assert.NotContains(t, m.Close().Error()+m.Transcript().String(), "secret")
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestABodyPastTheLimitIsRefused(t *testing.T) {
	m := open(t, nil)
	resp, err := m.Client().Post(chatURL, "application/json", endless{})
	require.NoError(t, err)
	assert.Equal(t, 413, resp.StatusCode)
	assert.ErrorContains(t, m.Close(), "larger than the limit of 64 MiB")
}

func TestSetEnvPointsSDKsAtTheMock(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "made-up-real-key")
	m := New(t, nil)
	m.SetEnv(t)
	assert.Equal(t, m.URL()+"/v1", os.Getenv("OPENAI_BASE_URL"))
	for _, name := range []string{"ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "OLLAMA_HOST"} {
		assert.Equal(t, m.URL(), os.Getenv(name), name)
	}
	assert.Equal(t, m.Key("ANTHROPIC_API_KEY"), os.Getenv("ANTHROPIC_API_KEY"))
	assert.NotEqual(t, "made-up-real-key", m.Key("ANTHROPIC_API_KEY"))
}

func TestAClosedMockKeepsItsTranscriptAndServesNoMore(t *testing.T) {
	m := open(t, Script{OnAny().Say("${user}")}, WithTranscriptLimit(2))
	for _, text := range []string{"a", "b", "c"} {
		_, _ = newChat(m).say(text)
	}
	require.NoError(t, m.Close())
	assert.Contains(t, brief(newChat(m).say("d")), "after the mock was closed")
	steps := m.Transcript().Steps
	require.Len(t, steps, 2)
	assert.Equal(t, "bc", steps[0].Text()+steps[1].Text())
}

func TestFailuresTakeBoundedMemory(t *testing.T) {
	m := open(t, nil)
	for range 150 {
		resp, err := m.Client().Post(chatURL, "application/json", strings.NewReader(hello))
		require.NoError(t, err)
		_, _ = io.Copy(io.Discard, resp.Body)
	}
	assert.ErrorContains(t, m.Close(), "and 50 more failures")
}
