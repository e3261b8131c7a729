package sdk_test

import (
	"context"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/examples/sdk/support"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/recorder"
	"github.com/understudy/understudy/scenario"
)

// The credentials are given, or the SDK would look for the machine's own.
func newBedrock(model scenario.Endpoint) *bedrockruntime.Client {
	return bedrockruntime.NewFromConfig(aws.Config{
		Region:      "us-east-1",
		HTTPClient:  model.Client(),
		Credentials: credentials.NewStaticCredentialsProvider(model.Key("AWS_ACCESS_KEY_ID"), model.Key("AWS_SECRET_ACCESS_KEY"), ""),
	})
}

func TestBedrockScript(t *testing.T) {
	model := mockprovider.New(t, script)
	_, err := support.AskBedrock(t.Context(), newBedrock(model), question)
	require.NoError(t, err)
	scenario.Assert(t, model, checks...)
}

func TestBedrockCassette(t *testing.T) {
	model := recorder.New(t)
	_, err := support.AskBedrock(t.Context(), newBedrock(model), question)
	require.NoError(t, err)
	scenario.Assert(t, model, checks...)
}

func TestBedrockSweep(t *testing.T) {
	orders.Sweep(t, func(ctx context.Context, env *scenario.Env, prompt string) (string, error) {
		return support.AskBedrock(ctx, newBedrock(env), prompt, support.WithAudit(env.Ran))
	})
}
