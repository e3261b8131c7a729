package sdk_test

import (
	"context"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/examples/sdk/support"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/recorder"
	"github.com/understudy/understudy/scenario"
)

func newAnthropic(model scenario.Endpoint) anthropic.Client {
	return anthropic.NewClient(option.WithHTTPClient(model.Client()), option.WithAPIKey(model.Key("ANTHROPIC_API_KEY")))
}

func TestAnthropicScript(t *testing.T) {
	model := mockprovider.New(t, script)
	_, err := support.AskAnthropic(t.Context(), newAnthropic(model), question)
	require.NoError(t, err)
	scenario.Assert(t, model, checks...)
}

func TestAnthropicCassette(t *testing.T) {
	model := recorder.New(t)
	_, err := support.AskAnthropic(t.Context(), newAnthropic(model), question, support.Streamed())
	require.NoError(t, err)
	scenario.Assert(t, model, checks...)
}

func TestAnthropicSweep(t *testing.T) {
	orders.Sweep(t, func(ctx context.Context, env *scenario.Env, prompt string) (string, error) {
		return support.AskAnthropic(ctx, newAnthropic(env), prompt, support.Streamed(), support.WithAudit(env.Ran))
	})
}
