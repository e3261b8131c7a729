package sdk_test

import (
	"context"
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/examples/sdk/support"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/recorder"
	"github.com/understudy/understudy/scenario"
)

func newOpenAI(model scenario.Endpoint) openai.Client {
	return openai.NewClient(option.WithHTTPClient(model.Client()), option.WithAPIKey(model.Key("OPENAI_API_KEY")))
}

func TestOpenAIScript(t *testing.T) {
	model := mockprovider.New(t, script)
	_, err := support.Ask(t.Context(), newOpenAI(model), question)
	require.NoError(t, err)
	scenario.Assert(t, model, checks...)
}

func TestOpenAICassette(t *testing.T) {
	model := recorder.New(t)
	_, err := support.Ask(t.Context(), newOpenAI(model), question, support.Streamed())
	require.NoError(t, err)
	scenario.Assert(t, model, checks...)
}

func TestOpenAISweep(t *testing.T) {
	orders.Sweep(t, func(ctx context.Context, env *scenario.Env, prompt string) (string, error) {
		return support.Ask(ctx, newOpenAI(env), prompt, support.Streamed(), support.WithAudit(env.Ran))
	})
}
