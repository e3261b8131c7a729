package sdk_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/genai"

	"github.com/understudy/understudy/examples/sdk/support"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/recorder"
	"github.com/understudy/understudy/scenario"
)

func newGemini(t *testing.T, model scenario.Endpoint) *genai.Client {
	client, err := genai.NewClient(t.Context(), &genai.ClientConfig{
		Backend: genai.BackendGeminiAPI, HTTPClient: model.Client(), APIKey: model.Key("GEMINI_API_KEY"),
	})
	require.NoError(t, err)
	return client
}

func TestGeminiScript(t *testing.T) {
	model := mockprovider.New(t, script)
	_, err := support.AskGemini(t.Context(), newGemini(t, model), question)
	require.NoError(t, err)
	scenario.Assert(t, model, checks...)
}

func TestGeminiCassette(t *testing.T) {
	model := recorder.New(t)
	_, err := support.AskGemini(t.Context(), newGemini(t, model), question, support.Streamed())
	require.NoError(t, err)
	scenario.Assert(t, model, checks...)
}

func TestGeminiSweep(t *testing.T) {
	orders.Sweep(t, func(ctx context.Context, env *scenario.Env, prompt string) (string, error) {
		return support.AskGemini(ctx, newGemini(t, env), prompt, support.Streamed(), support.WithAudit(env.Ran))
	})
}
