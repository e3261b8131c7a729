package dialects_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/corpus"
	"github.com/understudy/understudy/internal/wire/dialects"
	"github.com/understudy/understudy/llm"
)

// forEachRecorded runs check on each real exchange of each dialect. The set has
// read the earlier exchanges of that conversation.
func forEachRecorded(t *testing.T, check func(t *testing.T, set dialects.Set, e corpus.Exchange)) {
	conversations := corpus.Conversations(t)
	forEachDialect(t, func(t *testing.T, name llm.Dialect) {
		checked := 0
		for _, conversation := range conversations {
			set := dialects.New()
			for i, e := range conversation.Exchanges {
				if e.Dialect == name {
					t.Run(fmt.Sprintf("%s/%d", conversation.Name, i), func(t *testing.T) { check(t, set, e) })
					checked++
				}
			}
		}
		assert.Positive(t, checked)
	})
}

func TestRealRepliesDecode(t *testing.T) {
	forEachRecorded(t, func(t *testing.T, set dialects.Set, e corpus.Exchange) {
		step := recordedStep(t, set, e)
		require.Equal(t, e.Dialect, step.Dialect)
		switch {
		case e.Want == nil:
			assertQuirk(t, e.Quirk, step)
		case e.Want.ErrorStatus != 0:
			require.NotNil(t, step.Error)
			assert.Equal(t, e.Want.ErrorStatus, step.Error.Status)
			assert.NotEmpty(t, step.Error.Kind)
			assert.NotEmpty(t, step.Error.Message)
		default:
			assertWant(t, *e.Want, step)
		}
	})
}

func assertWant(t *testing.T, want corpus.Want, step llm.Step) {
	require.Nil(t, step.Error)
	assert.NotEmpty(t, step.Response.Stop)
	assert.Equal(t, want.Text, step.Response.Message.Text())
	var calls []llm.ToolCall
	for _, call := range want.ToolCalls {
		calls = append(calls, llm.ToolCall{Name: call.Name, Arguments: call.Arguments})
	}
	assert.Equal(t, callLines(calls), callLines(step.Response.Message.ToolCalls()))

	usage := step.Response.Usage
	input, output := usage.InputTokens, usage.OutputTokens
	switch step.Dialect {
	case llm.Anthropic, llm.BedrockConverse:
		input -= usage.CachedTokens + usage.CacheWriteTokens
	case llm.Gemini:
		output -= usage.ReasoningTokens
	case llm.OpenAIChat:
		// Some compatible vendors count reasoning beside the completion.
		if want.OutputTokens != nil && output != *want.OutputTokens {
			output -= usage.ReasoningTokens
		}
	}
	if want.InputTokens != nil {
		assert.Equal(t, *want.InputTokens, input, "plain input tokens of %+v", usage)
	}
	if want.OutputTokens != nil {
		assert.Equal(t, *want.OutputTokens, output, "plain output tokens of %+v", usage)
	}
}

func assertQuirk(t *testing.T, quirk string, step llm.Step) {
	message := step.Response.Message
	switch {
	case strings.Contains(quirk, "an error"):
		require.NotNil(t, step.Error, quirk)
		assert.NotContains(t, []llm.ErrorKind{llm.KindMalformed, llm.KindIncomplete}, step.Error.Kind, "the provider's own error is lost")
		assert.NotEmpty(t, step.Error.Message)
	case strings.Contains(quirk, "no choices"):
		assert.NotNil(t, step.Error, "a reply without choices is no answer")
	case strings.Contains(quirk, "not valid JSON"):
		require.Nil(t, step.Error, quirk)
		assert.NotEmpty(t, message.ToolCalls())
	default:
		require.Nil(t, step.Error, quirk)
		assert.NotEmpty(t, message.Parts, quirk)
		assert.Contains(t, []llm.StopReason{llm.StopEnd, llm.StopToolCalls, llm.StopTokenLimit}, step.Response.Stop, quirk)
		assert.Positive(t, step.Response.Usage.InputTokens, quirk)
		assert.Positive(t, step.Response.Usage.OutputTokens, quirk)
		assert.False(t, strings.HasPrefix(message.Text(), `[{"type"`), "typed parts were taken for text")
	}
}

func TestRealRequestsAreAccepted(t *testing.T) {
	issued := map[string]bool{}
	forEachRecorded(t, func(t *testing.T, set dialects.Set, e corpus.Exchange) {
		// One recorder cut a body short, so what it kept is not what was accepted.
		if r := recordedRequest(t, e); e.Response.Status == http.StatusOK && r.Body != nil {
			for _, rule := range set.Named(e.Dialect).Rules() {
				if rule.ID == "openai-responses/unknown-previous-response" && !issued[r.Body.Get("previous_response_id").Str] {
					continue // the provider stored it before the recording began
				}
				if breach := rule.Check(r); breach != nil {
					t.Errorf("%s refuses %s: %s", rule.ID, breach.Place, breach.Error.Message)
				}
			}
		}
		issued[recordedStep(t, set, e).Response.ID] = true
	})
}

func TestRealSideCallsAreNoModelCalls(t *testing.T) {
	for _, conversation := range corpus.Conversations(t) {
		for _, e := range conversation.Exchanges {
			hostedAnthropic := strings.Contains(e.Request.URL, "anthropic.") && strings.Contains(e.Request.URL, "/invoke")
			if e.Dialect == llm.Other && !hostedAnthropic {
				assert.Equal(t, llm.Other, recordedStep(t, dialects.New(), e).Dialect, e.Request.URL)
			}
		}
	}
}
