package integration_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/integration/agents"
	"github.com/understudy/understudy/llm"
	mock "github.com/understudy/understudy/mockprovider"
)

const longAnswer = "This answer is long enough to be streamed in a good many pieces."

func (r route) askThrough(ctx context.Context, t *testing.T, rule mock.Rule) error {
	answer, err := r.start(t, agents.Config{NoRetries: true}, mock.Script{rule}).Ask(ctx, "Go on.")
	require.Error(t, err, "answered %q", answer)
	return err
}

func failing(fault mock.Fault) mock.Rule { return mock.OnAny().Say(longAnswer).FailAlways(fault) }

func TestSDKsTakeACutStreamForASuccess(t *testing.T) {
	forEachRoute(t, func(t *testing.T, r route) {
		err := r.askThrough(t.Context(), t, failing(mock.Cut()))
		if r.stream {
			assert.ErrorIs(t, err, agents.ErrUnfinished)
		}
	})
}

func TestSDKsReportBrokenReplies(t *testing.T) {
	for _, fault := range []mock.Fault{mock.Reset(), mock.Reset().After(3), mock.MalformedBody(), mock.MalformedBody().After(0), mock.Overload().After(0), mock.Overload().After(3), mock.InvalidRequest().After(3)} {
		t.Run(fault.String(), func(t *testing.T) {
			forEachRoute(t, func(t *testing.T, r route) {
				err := r.askThrough(t.Context(), t, failing(fault))
				// bedrockruntime takes a connection that drops between two events for the end.
				if silent := r.stream && fault.Name() == "reset" && r.sdk.Dialect == llm.BedrockConverse; !silent {
					assert.NotErrorIs(t, err, agents.ErrUnfinished)
				}
			})
		})
	}
}

func TestAnErrorEventKeepsItsName(t *testing.T) {
	forEachSDKThat(t, func(r route) bool { return r.stream }, func(t *testing.T, r route) {
		err := r.askThrough(t.Context(), t, failing(mock.Overload().After(3)))
		assert.Regexp(t, "(?i)overloaded|unavailable|busy", err.Error())
	})
}

func TestAStallEndsWithItsContext(t *testing.T) {
	for _, fault := range []mock.Fault{mock.Stall(), mock.Stall().After(3)} {
		t.Run(fault.String(), func(t *testing.T) {
			forEachSDK(t, func(t *testing.T, r route) {
				synctest.Test(t, func(t *testing.T) {
					ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
					defer cancel()
					assert.ErrorIs(t, r.askThrough(ctx, t, failing(fault)), context.DeadlineExceeded)
				})
			})
		})
	}
}

func TestEarlyStops(t *testing.T) {
	stopOf := func(t *testing.T, r route, rule mock.Rule) llm.StopReason {
		var stop *agents.StopError
		require.ErrorAs(t, r.askThrough(t.Context(), t, rule), &stop)
		return stop.Reason
	}
	forEachSDK(t, func(t *testing.T, r route) {
		assert.Equal(t, llm.StopTokenLimit, stopOf(t, r, failing(mock.TokenLimit())))
		assert.ErrorIs(t, r.askThrough(t.Context(), t, failing(mock.EmptyReply())), agents.ErrEmpty)
		if r.sdk.Dialect != llm.Ollama { // which has no word for either
			withheld := []llm.StopReason{llm.StopContentFilter, llm.StopRefusal}
			assert.Contains(t, withheld, stopOf(t, r, failing(mock.ContentFilter())))
			assert.Contains(t, withheld, stopOf(t, r, mock.OnAny().Refuse("I would rather not.")))
		}
	})
}

func TestASpoiledCallNeverRuns(t *testing.T) {
	for _, fault := range []mock.Fault{mock.TokenLimitInArguments(), mock.MalformedArguments(), mock.UnknownTool(), mock.Cut().After(1)} {
		script := mock.Script{
			mock.OnUser("Go").Call("locate", nil).Call("weather", oslo).FailOnce(fault),
			mock.OnResult("weather").Say("${args.city} is ${result.sky}.").Optional(),
		}
		t.Run(fault.String(), func(t *testing.T) {
			forEachSDK(t, func(t *testing.T, r route) {
				run := r.start(t, agents.Config{NoRetries: true}, script)
				answer, err := run.Ask(t.Context(), "Go on.")
				if stop, ok := errors.AsType[*agents.StopError](err); fault.Name() == "token_limit_in_arguments" {
					require.True(t, ok, "got %v", err)
					assert.Equal(t, llm.StopTokenLimit, stop.Reason)
				}
				if err != nil {
					assert.NotEqual(t, "unknown_tool", fault.Name(), "the agent reports that to the model, and goes on: %v", err)
					assert.Empty(t, run.ran)
					return
				}
				assert.Equal(t, "Oslo is clear.", answer)
				assert.Equal(t, []string{"locate", "weather Oslo"}, run.ran)
				assert.Len(t, run.Replies, 3, "the call is made again")
			})
		})
	}
}
