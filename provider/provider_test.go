package provider_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/playback"
	"github.com/understudy/understudy/internal/wire/dialects"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/provider"
)

const key = "made-up-key-0123456789"

var hello = llm.Request{Messages: []llm.Message{llm.UserMessage("Hello")}}

// clearEnv keeps the developer's own keys and addresses out of a test.
func clearEnv(t *testing.T) {
	names := []string{"LLM_MODEL", "LLM_API_KEY", "LLM_BASE_URL"}
	for _, d := range dialects.New() {
		for _, vendor := range d.Vendors() {
			names = append(append(names, vendor.KeyVars...), vendor.BaseURLVars...)
		}
	}
	for _, name := range names {
		t.Setenv(name, "")
	}
}

// sent returns the request that a client makes, which the strict mock must accept.
func sent(t *testing.T, open func(provider.Option) (*provider.Client, error)) (seen *http.Request) {
	t.Helper()
	mock := mockprovider.New(t, mockprovider.Script{mockprovider.OnUser("Hello").Say("Hi")})
	client, err := open(provider.WithHTTPClient(&http.Client{Transport: playback.Transport(func(req *http.Request) (*http.Response, error) {
		seen = req
		return mock.Client().Transport.RoundTrip(req)
	})}))
	require.NoError(t, err)
	for _, emit := range []func(llm.Event){func(llm.Event) {}, nil} {
		resp, err := client.Generate(t.Context(), hello, emit)
		require.NoError(t, err)
		assert.Equal(t, "Hi", resp.Message.Text())
	}
	assert.Equal(t, client.Dialect(), mock.Transcript().Steps[0].Dialect)
	assert.True(t, strings.HasSuffix(client.String(), "/"+mock.Transcript().Steps[0].Request.Model), client)
	return seen
}

func named(model string, opts ...provider.Option) func(provider.Option) (*provider.Client, error) {
	return func(client provider.Option) (*provider.Client, error) {
		return provider.New(model, append(opts, client)...)
	}
}

func TestEveryVendor(t *testing.T) {
	clearEnv(t)
	t.Setenv("AZURE_OPENAI_ENDPOINT", "https://mine.openai.azure.com")
	seen := map[string]bool{}
	for _, vendor := range provider.Vendors() {
		t.Run(vendor, func(t *testing.T) {
			require.False(t, seen[vendor], "two dialects claim the vendor")
			seen[vendor] = true
			req := sent(t, named(vendor+"/some-model:1", provider.WithKey(key)))
			assert.Contains(t, fmt.Sprint(req.Header), key)
			assert.NotContains(t, req.URL.String(), key)
		})
	}
	assert.Len(t, provider.Dialects(), 6)
}

func TestAddresses(t *testing.T) {
	clearEnv(t)
	for _, tc := range []struct{ model, baseURL, want string }{
		{"openai/gpt-5", "", "https://api.openai.com/v1/chat/completions"},
		{" Anthropic/claude-sonnet-4-5\n", "", "https://api.anthropic.com/v1/messages"},
		{"openrouter/meta-llama/llama-4", "", "https://openrouter.ai/api/v1/chat/completions"},
		{"openai/local", "http://127.0.0.1:8000/v1/", "http://127.0.0.1:8000/v1/chat/completions"},
		{"ollama/qwen3", "localhost", "http://localhost:11434/api/chat"},
		{"ollama/qwen3", "localhost:9", "http://localhost:9/api/chat"},
	} {
		assert.Equal(t, tc.want, sent(t, named(tc.model, provider.WithKey(key), provider.WithBaseURL(tc.baseURL))).URL.String())
	}
	assert.Empty(t, sent(t, named("ollama/qwen3")).Header.Get("Authorization"))
}

func TestOptionsOutrankOurVariablesWhichOutrankTheVendors(t *testing.T) {
	clearEnv(t)
	t.Setenv("LLM_MODEL", "openai/gpt-5")
	t.Setenv("OPENAI_API_KEY", "vendor\n")
	t.Setenv("OPENAI_BASE_URL", "https://vendor.test/v1")
	fromEnv := func(opts ...provider.Option) func(provider.Option) (*provider.Client, error) {
		return func(client provider.Option) (*provider.Client, error) {
			return provider.FromEnv(append(opts, client)...)
		}
	}
	uses := func(want string, req *http.Request) {
		assert.Equal(t, "Bearer "+want, req.Header.Get("Authorization"))
		assert.Equal(t, want+".test", req.URL.Host)
	}
	uses("vendor", sent(t, fromEnv()))

	t.Setenv("LLM_API_KEY", "ours")
	t.Setenv("LLM_BASE_URL", "https://ours.test/v1")
	uses("ours", sent(t, fromEnv()))
	uses("option", sent(t, fromEnv(provider.WithKey("option"), provider.WithBaseURL("https://option.test"))))
	uses("vendor", sent(t, named("openai/gpt-5")))
}

func TestMistakesAreExplained(t *testing.T) {
	clearEnv(t)
	failure := func(_ *provider.Client, err error) error { return err }
	withKey := provider.WithKey(key)
	for want, err := range map[string]error{
		"LLM_MODEL is not set":         failure(provider.FromEnv()),
		"write vendor/name":            failure(provider.New("gpt-5")),
		`did you mean "anthropic"?`:    failure(provider.New("antropic/claude")),
		`unknown dialect "chat"`:       failure(provider.ForDialect("chat", "m")),
		"name is empty":                failure(provider.New("openai/", withKey)),
		"set OPENAI_API_KEY":           failure(provider.New("openai/gpt-5")),
		"control character":            failure(provider.New("openai/gpt-5", provider.WithKey(key+"\n"+key))),
		"set AZURE_OPENAI_ENDPOINT":    failure(provider.New("azure/gpt-5", withKey)),
		"must start with http":         failure(provider.New("openai/gpt-5", withKey, provider.WithBaseURL("gateway.test/"+key))),
		"cannot have a query or a fra": failure(provider.New("openai/gpt-5", withKey, provider.WithBaseURL("https://gateway.test?key="+key))),
	} {
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), key)
	}
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func generate(t *testing.T, dialect llm.Dialect, opts ...provider.Option) (llm.Response, error) {
	client, err := provider.ForDialect(dialect, "some-model", append(opts, provider.WithKey(key))...)
	require.NoError(t, err)
	assert.NotContains(t, fmt.Sprintf("%v %+v %#v", client, *client, client), key)
	return client.Generate(t.Context(), hello, nil)
}

func TestARedirectToAnotherHostIsRefused(t *testing.T) {
	elsewhere := serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
	origin := serve(t, http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect))
	for _, dialect := range provider.Dialects() {
		own := &http.Client{}
		_, err := generate(t, dialect, provider.WithBaseURL(origin), provider.WithHTTPClient(own))
		var failure *llm.Error
		require.ErrorAs(t, err, &failure)
		assert.Contains(t, failure.Message, elsewhere)
		assert.False(t, failure.Transient())
		assert.Nil(t, own.CheckRedirect)
	}
}

func TestRedirectsOnTheSameHost(t *testing.T) {
	mux := http.NewServeMux()
	mux.Handle("/old/", http.RedirectHandler("/v1/messages", http.StatusPermanentRedirect))
	mux.Handle("/circle/", http.RedirectHandler("/circle/", http.StatusPermanentRedirect))
	mux.Handle("/", mockprovider.New(t, mockprovider.Script{mockprovider.OnAny().Say("Hi")}).Handler())
	origin := serve(t, mux)

	resp, err := generate(t, llm.Anthropic, provider.WithBaseURL(origin+"/old"))
	require.NoError(t, err)
	assert.Equal(t, "Hi", resp.Message.Text())

	_, err = generate(t, llm.Anthropic, provider.WithBaseURL(origin+"/circle"))
	require.ErrorContains(t, err, "after 10 in a row")

	errNever := errors.New("never")
	strict := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return errNever }}
	_, err = generate(t, llm.Anthropic, provider.WithBaseURL(origin+"/old"), provider.WithHTTPClient(strict))
	assert.ErrorIs(t, err, errNever)
}

func TestAnEchoedKeyIsNotInTheError(t *testing.T) {
	refusing := func(body string) provider.Option {
		return provider.WithBaseURL(serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, http.StatusUnauthorized) })))
	}
	for _, opt := range []provider.Option{
		refusing(`{"message":"bad ` + key + `","error":{"message":"bad ` + key + `","code":"` + key + `"}}`),
		refusing(strings.Repeat("x", 485) + key),
		provider.WithHTTPClient(&http.Client{Transport: playback.Transport(func(req *http.Request) (*http.Response, error) {
			return nil, fmt.Errorf("cannot send %v", req.Header)
		})}),
	} {
		for _, dialect := range provider.Dialects() {
			_, err := generate(t, dialect, opt)
			var failure *llm.Error
			require.ErrorAs(t, err, &failure)
			assert.NotContains(t, fmt.Sprint(failure.Message, failure.Code, failure.Cause), key[:10], dialect)
		}
	}
}
