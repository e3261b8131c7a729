package integration_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/bedrock"
	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/types"
	"github.com/openai/openai-go/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/genai"

	mock "github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/recorder"
)

var madeUpAWS = aws.Credentials{AccessKeyID: "AKIAMADEUP0123456789", SecretAccessKey: "secret/" + madeUpKey, SessionToken: "session+" + madeUpKey}

// checkingSignatures refuses a signed request unless AWS's own signer comes to the same signature.
func checkingSignatures(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, req *http.Request) {
		got := req.Header.Get("Authorization")
		if _, rest, signed := strings.Cut(got, "SignedHeaders="); signed {
			names, _, _ := strings.Cut(rest, ",")
			body, _ := io.ReadAll(req.Body)
			req.Body = io.NopCloser(bytes.NewReader(body))
			want, _ := http.NewRequestWithContext(req.Context(), req.Method, "http://"+req.Host+req.RequestURI, nil)
			for name := range req.Header {
				if slices.Contains(strings.Split(names, ";"), strings.ToLower(name)) {
					want.Header[name] = req.Header[name]
				}
			}
			sum := sha256.Sum256(body)
			at, _ := time.Parse("20060102T150405Z", req.Header.Get("X-Amz-Date"))
			_ = v4.NewSigner().SignHTTP(req.Context(), madeUpAWS, want, hex.EncodeToString(sum[:]), "bedrock", "us-east-1", at)
			if got != want.Header.Get("Authorization") {
				w.Header().Set("X-Amzn-Errortype", "InvalidSignatureException")
				w.WriteHeader(http.StatusForbidden)
				return
			}
		}
		next.ServeHTTP(w, req)
	}
}

// recordFromEnvironment gives the SDKs made-up credentials, and a provider that checks AWS signatures.
func recordFromEnvironment(t *testing.T, path string) *recorder.Recorder {
	provider := mock.New(t, mock.Script{mock.OnAny().Say(greeting).Optional()})
	provider.SetEnv(t) // hides the developer's own credentials
	for name, value := range map[string]string{"OPENAI_API_KEY": madeUpKey, "ANTHROPIC_API_KEY": madeUpKey, "GOOGLE_API_KEY": madeUpKey,
		"AWS_ACCESS_KEY_ID": madeUpAWS.AccessKeyID, "AWS_SECRET_ACCESS_KEY": madeUpAWS.SecretAccessKey, "AWS_SESSION_TOKEN": madeUpAWS.SessionToken} {
		t.Setenv(name, value)
	}
	upstream := httptest.NewServer(checkingSignatures(provider.Handler()))
	t.Cleanup(upstream.Close)
	model, err := recorder.Open(path, recorder.WithMode(recorder.RecordAll), recorder.WithUpstream(upstream.URL))
	require.NoError(t, err)
	model.SetEnv(t)
	return model
}

func awsFromEnvironment(t *testing.T) aws.Config {
	require.Equal(t, "true", os.Getenv("AWS_EC2_METADATA_DISABLED"))
	settings, err := config.LoadDefaultConfig(t.Context(), config.WithSharedConfigFiles([]string{}), config.WithSharedCredentialsFiles([]string{}))
	require.NoError(t, err)
	return settings
}

func converseThroughProfile(ctx context.Context, settings aws.Config) error {
	_, err := bedrockruntime.NewFromConfig(settings).Converse(ctx, &bedrockruntime.ConverseInput{
		ModelId:  aws.String("arn:aws:bedrock:us-east-1:123456789012:inference-profile/" + bedrockClaude),
		Messages: []types.Message{{Role: types.ConversationRoleUser, Content: []types.ContentBlock{&types.ContentBlockMemberText{Value: greeting}}}}})
	return err
}

func TestRecorderFromTheEnvironment(t *testing.T) {
	run := func(model *recorder.Recorder) {
		for _, name := range []string{"OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "ANTHROPIC_BEDROCK_BASE_URL"} {
			require.Contains(t, os.Getenv(name), model.URL(), name)
		}
		ctx, settings := t.Context(), awsFromEnvironment(t)
		chat := openai.NewClient()
		_, err := chat.Chat.Completions.New(ctx, openai.ChatCompletionNewParams{Model: "gpt-5", Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage(greeting)}})
		assert.NoError(t, err)
		for _, client := range []anthropic.Client{anthropic.NewClient(), anthropic.NewClient(bedrock.WithConfig(settings))} {
			_, err = client.Messages.New(ctx, anthropic.MessageNewParams{Model: bedrockClaude, MaxTokens: 100, Messages: anthropicGreeting})
			assert.NoError(t, err)
		}
		gemini, err := genai.NewClient(ctx, &genai.ClientConfig{Backend: genai.BackendGeminiAPI})
		require.NoError(t, err)
		_, err = gemini.Models.GenerateContent(ctx, "gemini-2.5-flash", genai.Text(greeting), nil)
		assert.NoError(t, err)
		assert.NoError(t, converseThroughProfile(ctx, settings))

		require.NoError(t, model.Close())
		require.Len(t, model.Transcript().Steps, 5)
		for _, step := range model.Transcript().Steps {
			assert.Equal(t, greeting, step.Text())
		}
	}
	path := cassetteIn(t)
	run(recordFromEnvironment(t, path))
	for _, secret := range []string{madeUpKey, madeUpAWS.AccessKeyID, "123456789012"} {
		assert.NotContains(t, read(t, path), secret)
	}
	replay, err := recorder.Open(path, recorder.WithMode(recorder.Replay))
	require.NoError(t, err)
	replay.SetEnv(t)
	run(replay)
}

func TestTheRecorderSignsOnlyForAClientThatHasTheSecret(t *testing.T) {
	model := recordFromEnvironment(t, cassetteIn(t))
	t.Setenv("AWS_SECRET_ACCESS_KEY", "another-secret")
	settings := awsFromEnvironment(t)
	t.Setenv("AWS_SECRET_ACCESS_KEY", madeUpAWS.SecretAccessKey)
	require.Contains(t, os.Getenv("AWS_ENDPOINT_URL_BEDROCK_RUNTIME"), model.URL())
	assert.Error(t, converseThroughProfile(t.Context(), settings))
	assert.ErrorContains(t, model.Close(), "set AWS_SECRET_ACCESS_KEY to the agent's secret")
}
