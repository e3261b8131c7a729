package sdk_test

import (
	"context"
	"net/url"
	"testing"

	"github.com/ollama/ollama/api"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/examples/sdk/support"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/recorder"
	"github.com/understudy/understudy/scenario"
)

func newOllama(model scenario.Endpoint) *api.Client {
	return api.NewClient(&url.URL{Scheme: "http", Host: "localhost:11434"}, model.Client())
}

func TestOllamaScript(t *testing.T) {
	model := mockprovider.New(t, script)
	_, err := support.AskOllama(t.Context(), newOllama(model), question)
	require.NoError(t, err)
	scenario.Assert(t, model, checks...)
}

func TestOllamaCassette(t *testing.T) {
	model := recorder.New(t)
	_, err := support.AskOllama(t.Context(), newOllama(model), question, support.Streamed())
	require.NoError(t, err)
	scenario.Assert(t, model, checks...)
}

func TestOllamaSweep(t *testing.T) {
	orders.Sweep(t, func(ctx context.Context, env *scenario.Env, prompt string) (string, error) {
		return support.AskOllama(ctx, newOllama(env), prompt, support.Streamed(), support.WithAudit(env.Ran))
	})
}
