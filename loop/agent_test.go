package loop_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/mockprovider"
)

func pinging(n int) *fake {
	model := playing()
	for i := range n {
		model.turns = append(model.turns, calls(call(fmt.Sprint(i), "ping", llm.JSON(fmt.Sprintf(`{"n":%d}`, i)))))
	}
	model.turns = append(model.turns, says("Done."))
	return model
}

func TestNewRefusesWhatCannotWork(t *testing.T) {
	with := func(change func(*loop.Tool)) loop.Option {
		tool, _ := echo("t")
		change(&tool)
		return loop.WithTools(tool)
	}
	ping, _ := echo("ping")
	for want, opt := range map[string]loop.Option{
		"WithMaxSteps needs at least 1, not 0": loop.WithMaxSteps(0),
		"WithParallelCalls":                    loop.WithParallelCalls(0),
		"WithRetries":                          loop.WithRetries(-1),
		"WithBackoff":                          loop.WithBackoff(-1, 0),
		`two tools are named "ping"`:           loop.WithTools(ping, ping),
		"letters, digits":                      with(func(t *loop.Tool) { t.Name = "a b" }),
		"no function":                          with(func(t *loop.Tool) { t.Run = nil }),
		"add WithApprover":                     with(func(t *loop.Tool) { t.Permission = loop.Ask }),
		"not Allow, Deny or Ask":               with(func(t *loop.Tool) { t.Permission = 9 }),
		`tool "t": the schema cannot be used: unexpected end`: with(func(t *loop.Tool) { t.Schema = `{` }),
		`"type": "object"`:         with(func(t *loop.Tool) { t.Schema = `{"type":"string"}` }),
		"circle of $ref":           with(func(t *loop.Tool) { t.Schema = `{"$ref":"#"}` }),
		"remote":                   with(func(t *loop.Tool) { t.Schema = `{"$ref":"https://schemas.invalid/s"}` }),
		"struct or a map, not int": loop.WithTools(loop.NewTool("t", "", func(context.Context, int) (int, error) { return 0, nil })),
		"there are no tools":       loop.WithToolChoice(llm.ToolChoice{Mode: llm.ChoiceRequired}),
		`names "pong"`:             loop.WithFirstToolChoice(llm.ToolChoice{Names: []string{"pong"}}),
		"unknown role":             loop.WithHistory(llm.Message{Role: "bot"}),
	} {
		_, got, err := loop.Complete(t.Context(), playing(), "Hi", opt)
		assert.ErrorContains(t, err, want)
		assert.Equal(t, loop.Failed, got.Reason)
	}
	_, err := loop.New(nil)
	assert.ErrorContains(t, err, "provider is nil")
}

func TestSettingsReachTheRequest(t *testing.T) {
	model := pinging(1)
	model.turns = append(model.turns, says("Again."))
	forced, free := llm.ToolChoice{Mode: llm.ChoiceRequired, Names: []string{"ping"}}, llm.ToolChoice{OneCall: true}
	agent := newAgent(t, model, withEcho("ping"), loop.WithSystem("Be brief."), loop.WithTemperature(0), loop.WithMaxTokens(50),
		loop.WithHistory(llm.UserMessage("Hi"), llm.AssistantMessage("Hello")), loop.WithToolChoice(free), loop.WithFirstToolChoice(forced))

	for range 2 {
		_, _, err := agent.Run(t.Context(), "Ping.")
		require.NoError(t, err)
	}

	assert.Equal(t, llm.Request{
		System: "Be brief.", Temperature: new(0.0), MaxTokens: 50, ToolChoice: forced,
		Messages: []llm.Message{llm.UserMessage("Hi"), llm.AssistantMessage("Hello"), llm.UserMessage("Ping.")},
		Tools:    []llm.Tool{{Name: "ping", Schema: `{"type":"object","properties":{}}`}},
	}, model.requests[0])
	assert.Equal(t, free, model.requests[1].ToolChoice)
	assert.Equal(t, forced, model.requests[2].ToolChoice)
	assert.Len(t, model.requests[2].Messages, 7)
}

func TestEachEndHasItsReason(t *testing.T) {
	ends := func(reply turn) *fake { return playing(reply, reply, reply) }
	for name, tc := range map[string]struct {
		model *fake
		opt   loop.Option
		want  loop.Reason
		steps int
	}{
		"default step limit": {pinging(5), nil, loop.StepLimit, 5},
		"a tool was called":  {pinging(3), loop.WithStopWhen(loop.Called("other"), loop.Called("ping")), loop.ConditionMet, 1},
		"token budget":       {pinging(3), loop.WithStopWhen(loop.TokensUsed(24)), loop.ConditionMet, 2},
		"calls that differ":  {pinging(5), loop.WithStopWhen(loop.Repeated(2)), loop.StepLimit, 5},
		"filtered prompt":    {ends(turn{err: &llm.Error{Kind: llm.KindContentFilter}}), nil, loop.Refused, 1},
		"refusal part":       {ends(turn{before: []llm.Part{llm.Refusal{Text: "No."}}}), nil, loop.Refused, 1},
		"unknown stop":       {ends(turn{pieces: []string{"Hm"}, stop: "OTHER"}), nil, loop.Failed, 1},
		"malformed call":     {ends(turn{stop: llm.StopMalformedCall}), nil, loop.Failed, 1},
		"promised call":      {ends(turn{stop: llm.StopToolCalls}), nil, loop.Failed, 1},
		"nameless call":      {ends(calls(call("1", "", "{}"))), nil, loop.Failed, 1},
		"white space":        {ends(says(" \n")), nil, loop.Failed, 1},
	} {
		t.Run(name, func(t *testing.T) {
			opts := []loop.Option{withEcho("ping")}
			if tc.opt != nil {
				opts = append(opts, tc.opt)
			}
			agent := newAgent(t, tc.model, opts...)
			answer, got, err := agent.Run(t.Context(), "Go.")
			requireEnd(t, tc.want, err)
			assert.Empty(t, answer)
			assert.Equal(t, tc.want, got.Reason)
			assert.Len(t, got.Steps, tc.steps)
			requireSendable(t, agent.History())
		})
	}
}

func TestAPausedTurnGoesOn(t *testing.T) {
	model := playing(turn{pieces: []string{"Searching."}, stop: llm.StopPause}, says("Found."))
	answer, _, err := loop.Complete(t.Context(), model, "Go.")
	require.NoError(t, err)
	assert.Equal(t, "Found.", answer)
	assert.Equal(t, llm.AssistantMessage("Searching."), lastOf(model.requests[1].Messages))
}

func TestStopWaitsForTheStepAndResumeGoesOn(t *testing.T) {
	var agent *loop.Agent
	agent = newAgent(t, pinging(1), withEcho("ping"), loop.WithHooks(loop.Hooks{StepStart: func(context.Context, int) { agent.Stop() }}))

	_, got, err := agent.Run(t.Context(), "Go.")
	requireEnd(t, loop.Stopped, err)
	require.NoError(t, got.ToolCalls()[0].Err)

	answer, _, err := agent.Resume(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "Done.", answer)
	_, _, err = agent.Resume(t.Context())
	assert.ErrorContains(t, err, "nothing to resume")
}

func TestAnAgentDoesOneRunAtATime(t *testing.T) {
	var agent *loop.Agent
	agent = newAgent(t, pinging(1), loop.WithTools(rawTool("ping", func(ctx context.Context, _ llm.JSON) (string, error) {
		_, _, err := agent.Run(ctx, "Me too.")
		assert.ErrorIs(t, err, loop.ErrBusy)
		assert.ErrorIs(t, agent.Restore([]byte(`{"version":1,"messages":[]}`)), loop.ErrBusy)
		return "", nil
	})))
	agent.Stop() // of no effect between runs
	_, _, err := agent.Run(t.Context(), "Go.")
	require.NoError(t, err)
	assert.Len(t, agent.History(), 4)
}

func TestTimeoutAndCancellationLeaveNoGoroutine(t *testing.T) {
	for _, fault := range []mockprovider.Fault{mockprovider.Stall(), mockprovider.Stall().After(5), mockprovider.RateLimit(time.Minute)} {
		inEveryDialect(t, func(t *testing.T, speak mockprovider.Option) {
			model := mock(t, speak, saying(report).FailAlways(fault))
			_, got, err := loop.Complete(t.Context(), model, "Go.", loop.WithStreaming(), loop.WithTimeout(time.Second/10))
			requireEnd(t, loop.TimedOut, err)
			require.ErrorIs(t, err, context.DeadlineExceeded)
			assert.Equal(t, time.Second/10, got.End.Sub(got.Start))

			ctx, cancel := context.WithCancelCause(t.Context())
			time.AfterFunc(time.Second/10, func() { cancel(errors.New("the user left")) })
			_, _, err = loop.Complete(ctx, model, "Go.", loop.WithStreaming(), loop.WithStallTimeout(0))
			requireEnd(t, loop.Cancelled, err)
			require.ErrorIs(t, err, context.Canceled)
			assert.ErrorContains(t, err, "the user left")
		})
	}
}

func TestBackoffDoublesUpToItsBound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		model := playing(breaksAfter(), breaksAfter(), breaksAfter(), breaksAfter(), says("Done."))
		_, got, err := loop.Complete(t.Context(), model, "Go.", loop.WithRetries(4), loop.WithBackoff(time.Second, 5*time.Second))
		require.NoError(t, err)
		var total time.Duration
		for i, most := range []time.Duration{time.Second, 2 * time.Second, 4 * time.Second, 5 * time.Second} {
			wait := got.Steps[0].Retries[i].Wait
			assert.True(t, most*3/4 <= wait && wait <= most, "wait %d is %v", i, wait)
			total += wait
		}
		assert.Equal(t, total, got.End.Sub(got.Start))
	})
}

func noSecrets(_ context.Context, text string) error {
	if strings.Contains(text, "secret") {
		return errors.New("it holds a secret")
	}
	return nil
}

func TestGuardrails(t *testing.T) {
	model := playing(says("The sec", "ret is 7."), turn{pieces: []string{"A secret is"}, stop: llm.StopTokenLimit}, says("All ", "clear."))
	agent := newAgent(t, model, loop.WithInputGuardrail(noSecrets), loop.WithOutputGuardrail(noSecrets))

	_, _, err := agent.Run(t.Context(), "My secret is 7.")
	requireEnd(t, loop.Blocked, err)
	_, _, err = agent.Run(t.Context(), " ")
	require.ErrorContains(t, err, "prompt is empty")
	assert.Empty(t, model.requests)
	assert.Empty(t, agent.History())

	for _, want := range []loop.Reason{loop.Blocked, loop.TokenLimit} {
		got := listen(agent.Stream(t.Context(), "Tell me."))
		requireEnd(t, want, got.err)
		assert.Empty(t, got.text)
		assert.NotContains(t, fmt.Sprint(agent.History(), agent.Report().Text, agent.Report().Steps[0].Reply), "secret")
	}
	assert.Equal(t, "All clear.", listen(agent.Stream(t.Context(), "Well?")).text)
}

func TestHooksAndTheReport(t *testing.T) {
	var log []string
	note := func(values ...any) { log = append(log, fmt.Sprint(values...)) }
	hooks := loop.Hooks{
		StepStart:  func(_ context.Context, n int) { note("start ", n) },
		StepEnd:    func(_ context.Context, s loop.Step) { note("end ", s.Number, " ", s.Stop) },
		ToolCall:   func(_ context.Context, c llm.ToolCall) { note("call ", c.Name) },
		ToolResult: func(_ context.Context, c loop.Call) { note("result ", c.Name, " ", c.Result.IsError) },
		Retry:      func(_ context.Context, r loop.Retry) { note("retry ", r.Step, r.Attempt) },
	}
	model := playing(calls(call("1", "ping", "{}"), call("2", "pong", "{}")), breaksAfter(), says("Done."))

	_, got, err := newAgent(t, model, withEcho("ping"), loop.WithHooks(hooks), loop.WithHooks(loop.Hooks{})).Run(t.Context(), "Go.")

	require.NoError(t, err)
	assert.Equal(t, []string{
		"start 1", "call ping", "call pong", "result ping false", "result pong true", "end 1 tool_calls", "start 2", "retry 2 1", "end 2 end",
	}, log)
	assert.Equal(t, loop.Answered, got.Reason)
	assert.Len(t, got.ToolCalls(), 2)
	assert.Len(t, got.Errors(), 2)
	assert.Equal(t, llm.Usage{InputTokens: 20, OutputTokens: 4}, got.Steps[1].Usage)
	assert.Equal(t, llm.Usage{InputTokens: 30, OutputTokens: 6}, got.Usage)
}
