package integration_test

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/smithy-go"
	ollama "github.com/ollama/ollama/api"
	"github.com/openai/openai-go/v3"
	sashabaranov "github.com/sashabaranov/go-openai"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/genai"

	"github.com/understudy/understudy/integration/agents"
	"github.com/understudy/understudy/llm"
	mock "github.com/understudy/understudy/mockprovider"
)

// typed returns the status and the name that an SDK's own error type holds.
func typed(err error) string {
	if e, ok := errors.AsType[*openai.Error](err); ok {
		return fmt.Sprint(e.StatusCode, " ", cmp.Or(e.Code, e.Type))
	}
	if e, ok := errors.AsType[*sashabaranov.APIError](err); ok {
		code, _ := e.Code.(string)
		return fmt.Sprint(e.HTTPStatusCode, " ", cmp.Or(code, e.Type))
	}
	if e, ok := errors.AsType[*anthropic.Error](err); ok {
		return strings.TrimSpace(fmt.Sprint(e.StatusCode, " ", e.Type()))
	}
	if e, ok := errors.AsType[genai.APIError](err); ok {
		return fmt.Sprint(e.Code, " ", e.Status)
	}
	if e, ok := errors.AsType[smithy.APIError](err); ok {
		if response, ok := errors.AsType[*awshttp.ResponseError](err); ok {
			return fmt.Sprint(response.HTTPStatusCode(), " ", e.ErrorCode())
		}
	}
	if e, ok := errors.AsType[ollama.StatusError](err); ok {
		return fmt.Sprint(e.StatusCode)
	}
	if e, ok := errors.AsType[ollama.AuthorizationError](err); ok {
		return fmt.Sprint(e.StatusCode)
	}
	return fmt.Sprintf("untyped: %T: %v", err, err)
}

var refusals = []struct {
	fault                                      mock.Fault
	kind                                       llm.ErrorKind
	openai, anthropic, gemini, bedrock, ollama string
}{
	{mock.InvalidRequest(), llm.KindInvalidRequest, "400 invalid_request_error", "400 invalid_request_error", "400 INVALID_ARGUMENT", "400 ValidationException", "400"},
	{mock.BadKey(), llm.KindAuth, "401 invalid_api_key", "401 authentication_error", "400 INVALID_ARGUMENT", "403 UnrecognizedClientException", "401"},
	{mock.ContextOverflow(), llm.KindContextOverflow, "400 context_length_exceeded", "400 invalid_request_error", "400 INVALID_ARGUMENT", "400 ValidationException", "400"},
	{mock.Quota(), llm.KindQuota, "429 insufficient_quota", "400 invalid_request_error", "429 RESOURCE_EXHAUSTED", "400 ServiceQuotaExceededException", "429"},
	{mock.RateLimit(time.Second), llm.KindRateLimit, "429 rate_limit_exceeded", "429 rate_limit_error", "429 RESOURCE_EXHAUSTED", "429 ThrottlingException", "429"},
	{mock.Overload(), llm.KindOverloaded, "503 server_is_overloaded", "529 overloaded_error", "503 UNAVAILABLE", "503 ServiceUnavailableException", "503"},
	{mock.ServerError(), llm.KindServer, "500 server_error", "500 api_error", "500 INTERNAL", "500 InternalServerException", "500"},
}

func TestRefusalsArriveAsTypedErrors(t *testing.T) {
	for _, c := range refusals {
		t.Run(c.fault.Name(), func(t *testing.T) {
			forEachRoute(t, func(t *testing.T, r route) {
				want := map[llm.Dialect]string{llm.OpenAIChat: c.openai, llm.OpenAIResponses: c.openai,
					llm.Anthropic: c.anthropic, llm.Gemini: c.gemini, llm.BedrockConverse: c.bedrock, llm.Ollama: c.ollama}[r.sdk.Dialect]
				switch {
				case r.sdk.Name == agents.AnthropicOnBedrock.Name:
					want = c.bedrock[:len("400")] // the host answers, in a shape that this SDK has no names for
				case r.sdk.Name == agents.GeminiOnVertex.Name && c.kind == llm.KindAuth:
					want = "401 UNAUTHENTICATED"
				}
				run := r.start(t, agents.Config{NoRetries: true}, mock.Script{mock.OnAny().FailAlways(c.fault)})
				_, err := run.Ask(t.Context(), "Go on.")
				assert.Equal(t, want, typed(err))

				steps := run.mock.Transcript().Steps
				require.Len(t, steps, 1)
				require.NotNil(t, steps[0].Error)
				assert.Equal(t, c.kind, steps[0].Error.Kind)
			})
		})
	}
}

func (r route) retries() bool {
	return r.sdk.Dialect != llm.Gemini && r.sdk.Dialect != llm.Ollama && r.sdk.Name != agents.Sashabaranov.Name
}

func TestSDKsRetryTransientFaults(t *testing.T) {
	const wait = 30 * time.Second
	script := mock.Script{mock.OnAny().Say("At last.").FailOnce(mock.RateLimit(wait)).FailOnce(mock.Overload())}
	forEachSDKThat(t, route.retries, func(t *testing.T, r route) {
		synctest.Test(t, func(t *testing.T) {
			run, start := r.start(t, agents.Config{}, script), time.Now()
			answer, err := run.Ask(t.Context(), "Go on.")
			require.NoError(t, err)
			assert.Equal(t, "At last.", answer)
			assert.Len(t, run.mock.Transcript().Steps, 3)
			if !strings.Contains(r.sdk.Name, "bedrock") { // which announces no wait
				assert.GreaterOrEqual(t, time.Since(start), wait)
			}
		})
	})
}

func TestAStrayResultIsRefusedOnce(t *testing.T) {
	pairsResults := func(r route) bool { return r.sdk.Dialect != llm.Ollama }
	forEachSDKThat(t, pairsResults, func(t *testing.T, r route) {
		model, err := mock.Open(mock.Script{mock.OnAny().Say("Hello.").Optional()})
		require.NoError(t, err)
		session, err := r.sdk.Open(t.Context(), model, agents.Config{Stream: r.stream, Tools: new(trial).tools()})
		require.NoError(t, err)
		session.AddUser("Go on.")
		session.AddResults([]agents.Result{{Call: agents.Call{ID: "call_1", Name: "weather"}, Output: llm.Args{"sky": "clear"}}})

		_, err = session.Generate(t.Context())
		assert.Regexp(t, "^400", typed(err))
		assert.Len(t, model.Transcript().Steps, 1)
		var failure *mock.Failure
		require.ErrorAs(t, model.Close(), &failure)
		assert.Equal(t, mock.FailureContract, failure.Kind)
	})
}
