package scenario_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/recorder"
	"github.com/understudy/understudy/scenario"
)

var ordersAgent = scenario.Loop(modelOf[llm.OpenAIChat], orderTools)

func TestRunPassesACorrectAgent(t *testing.T) { orders.Run(t, ordersAgent) }

func TestPlayChecksWhatTheAgentReturned(t *testing.T) {
	result := orders.Play(t.Context(), func(ctx context.Context, env *scenario.Env, prompt string) (string, error) {
		_, err := ordersAgent(ctx, env, prompt)
		return "something else", err
	})
	assert.ErrorContains(t, result.Err, "the agent returned the wrong answer")
	require.Len(t, result.Outcomes, 2)
	assert.NoError(t, result.Outcomes[0].Err)
	assert.Contains(t, result.Transcript.Answer(), "3 recent orders")
}

func TestPlayFailsAnAgentThatNeverCalled(t *testing.T) {
	result := orders.Play(t.Context(), func(context.Context, *scenario.Env, string) (string, error) { return "3 recent orders", nil })
	assert.ErrorContains(t, result.Err, "no traffic was seen")
	assert.ErrorContains(t, result.Err, "was never used")
}

func TestEachTurnHasItsOwnChecks(t *testing.T) {
	s := busy
	s.Turns = []scenario.Turn{
		{Prompt: "Look up Ada.", Expect: []scenario.Check{scenario.Times(1, scenario.Call("ping")), scenario.Answer(scenario.Contains("gold"))}},
		{Prompt: "Laugh.", Expect: []scenario.Check{scenario.Never(scenario.Call("ping"))}},
		{Prompt: "Laugh.", Expect: []scenario.Check{scenario.Answer(scenario.Contains("gold"))}},
	}
	result := s.Play(t.Context(), ordersAgent)
	assert.Equal(t, []string{"She is gold.", "ha ha ha ha ha ha ha ha", "héé 😀 héé 😀"}, result.Answers)
	assert.ErrorContains(t, result.Err, "turn 3: check failed")
	assert.NotContains(t, result.Err.Error(), "turn 2")
	assert.Len(t, result.Transcript.Steps[3].Request.Messages, 8, "the history lasts across turns")
}

func TestExpectError(t *testing.T) {
	failing := scenario.Scenario{Prompt: "hi", Script: mockprovider.Script{mockprovider.OnAny().FailAlways(mockprovider.BadKey())}}
	result := failing.Play(t.Context(), ordersAgent)
	assert.ErrorContains(t, result.Err, "the agent failed in turn 1")
	_, isProviders := errors.AsType[*llm.Error](result.Err)
	assert.True(t, isProviders)

	failing.ExpectError = true
	assert.NoError(t, failing.Play(t.Context(), ordersAgent).Err)
	passing := orders
	passing.ExpectError = true
	assert.ErrorContains(t, passing.Play(t.Context(), ordersAgent).Err, "expected to fail, but it answered")
}

func TestIncompleteScenariosAreRefused(t *testing.T) {
	for want, s := range map[string]scenario.Scenario{
		"no agent":  orders,
		"no prompt": {Agent: ordersAgent, Script: orders.Script},
		"neither":   {Agent: ordersAgent, Prompt: "hi"},
		"both":      {Agent: ordersAgent, Prompt: "hi", Script: orders.Script, Cassette: "x"},
	} {
		assert.ErrorContains(t, s.Play(t.Context(), nil).Err, want)
	}
}

func TestOnlyAPassingScenarioRecordsItsCassette(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "made-up-key-for-this-test")
	t.Setenv("TMPDIR", t.TempDir())
	s := orders
	s.Script, s.Cassette = nil, filepath.Join(t.TempDir(), "orders.txtar")
	s.RecorderOptions = []recorder.Option{
		recorder.WithMode(recorder.RecordAll), recorder.WithTransport(mockprovider.New(t, orders.Script).Client().Transport),
	}
	failing := s
	failing.Expect = []scenario.Check{scenario.MaxSteps(1)}
	require.Error(t, failing.Play(t.Context(), ordersAgent).Err)
	_, err := os.Stat(s.Cassette)
	require.ErrorIs(t, err, os.ErrNotExist)

	require.NoError(t, s.Play(t.Context(), ordersAgent).Err)
	s.RecorderOptions = []recorder.Option{recorder.WithMode(recorder.Replay)}
	s.Run(t, ordersAgent)
}
