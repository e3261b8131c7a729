package loop_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
)

type transfer struct {
	Account int64  `json:"account" jsonschema:"whose money"`
	Memo    string `json:"memo,omitempty"`
}

func transferTool() loop.Tool {
	return loop.NewTool("transfer", "Move money.", func(_ context.Context, args transfer) (transfer, error) { return args, nil })
}

// results runs one step with these calls, and returns what came of them.
func results(t *testing.T, asked []llm.ToolCall, opts ...loop.Option) []loop.Call {
	t.Helper()
	model := playing(calls(asked...), says("Done."))
	agent := newAgent(t, model, opts...)
	_, got, err := agent.Run(t.Context(), "Go.")
	require.NoError(t, err)
	sent := llm.PartsOf[llm.ToolResult](lastOf(model.requests[1].Messages))
	require.Len(t, sent, len(asked))
	for i, made := range got.ToolCalls() {
		assert.Equal(t, asked[i].ID, sent[i].CallID)
		assert.Equal(t, made.Result.Content, sent[i].Content)
		assert.Equal(t, made.Err != nil, sent[i].IsError)
	}
	requireSendable(t, agent.History())
	return got.ToolCalls()
}

func TestATypedTool(t *testing.T) {
	assert.JSONEq(t, `{"type":"object","required":["account"],"additionalProperties":false,
		"properties":{"account":{"type":"integer","description":"whose money"},"memo":{"type":"string"}}}`, string(transferTool().Schema))
	const arguments = `{"account":9007199254740993,"memo":"<a&b>"}`
	got := results(t, []llm.ToolCall{call("1", "transfer", arguments)}, loop.WithTools(transferTool()))
	assert.Equal(t, arguments, got[0].Result.Content)
}

func TestBadArgumentsGoBackAndOtherCallsStillRun(t *testing.T) {
	huge := llm.JSON(strings.Repeat("é", 1<<19))
	for i, arguments := range []llm.JSON{
		`{"a":`, `null`, `[]`, `7`, `{}`, `{"account":"x"}`, `{"account":1,"extra":1}`, `{"account":1e30}`, `{"account":1} x`,
		`{"memo":"` + huge, `{"account":"` + huge + `"}`,
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			got := results(t, []llm.ToolCall{call("1", "transfer", arguments), call("2", "transfer", `{"account":2}`)}, loop.WithTools(transferTool()))
			require.ErrorIs(t, got[0].Err, loop.ErrBadArguments)
			assert.Less(t, len(got[0].Result.Content), 600)
			assert.Equal(t, `{"account":2}`, got[1].Result.Content)
		})
	}
}

func TestSeveralWrongArgumentsAlwaysReadTheSame(t *testing.T) {
	var asked []llm.ToolCall
	for i := range 20 {
		asked = append(asked, call(fmt.Sprint(i), "transfer", `{"memo":1,"account":"x","y":1,"z":1}`))
	}
	for _, made := range results(t, asked, loop.WithTools(transferTool())) {
		assert.Equal(t, `invalid arguments: /properties/account: type: x has type "string", want "integer"`, made.Result.Content)
	}
}

func TestRawSchemas(t *testing.T) {
	for _, schema := range []llm.JSON{
		`{"$schema":"http://json-schema.org/draft-04/schema#","type":"object","required":["n"]}`,
		`{"$schema":"https://json-schema.org/draft/2019-09/schema","type":"object","required":["n"]}`,
		`{"type":"object","required":["n"],"properties":{"child":{"$ref":"#"}}}`,
	} {
		tool, runs := echo("raw")
		tool.Schema = schema
		got := results(t, []llm.ToolCall{call("1", "raw", `{"n":1}`), call("2", "raw", `{}`)}, loop.WithTools(tool))
		require.ErrorIs(t, got[1].Err, loop.ErrBadArguments)
		assert.EqualValues(t, 1, runs.Load())
	}
}

func FuzzSchemas(f *testing.F) {
	f.Add(`{"properties":{"a":{"$ref":"#/$defs/a"}},"$defs":{"a":{"not":{"$ref":"#/properties/a"}}}}`, `{"a":1}`)
	f.Add(`{"$id":"http://example.com/s","allOf":[{"$ref":"s"}]}`, `{}`)
	f.Add(`{"dependentSchemas":{"a":{"$ref":"#"}}}`, `{"a":1}`)
	f.Add(`{"properties":{"a":null}}`, `{"a":1}`)
	f.Add(`{"type":"object"}`, `{"a":1e999}`)
	f.Fuzz(func(t *testing.T, schema, arguments string) {
		tool, _ := echo("raw")
		tool.Schema = llm.JSON(schema)
		if agent, err := loop.New(playing(calls(call("1", "raw", llm.JSON(arguments))), says("Done.")), loop.WithTools(tool)); err == nil {
			_, _, err = agent.Run(t.Context(), "Go.")
			assert.NoError(t, err)
		}
	})
}

func TestToolFailuresGoBackOrEndTheRun(t *testing.T) {
	errFull := errors.New("the disk is full")
	slow := rawTool("slow", func(ctx context.Context, _ llm.JSON) (string, error) { <-ctx.Done(); return "", ctx.Err() })
	slow.Timeout = time.Second
	tools := loop.WithTools(slow, transferTool(),
		rawTool("fails", func(context.Context, llm.JSON) (string, error) { return "half", errFull }),
		rawTool("panics", func(context.Context, llm.JSON) (string, error) { panic("oh no") }),
	)
	for name, want := range map[string]error{
		"fails": errFull, "panics": loop.ErrToolPanic, "slow": context.DeadlineExceeded,
		"transfer": loop.ErrBadArguments, "multi_tool_use.parallel": loop.ErrUnknownTool,
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				got := results(t, []llm.ToolCall{call("1", name, "{}")}, tools)
				require.ErrorIs(t, got[0].Err, want)
				assert.Contains(t, got[0].Result.Content, want.Error())

				agent := newAgent(t, playing(calls(call("1", name, "{}"))), tools, loop.WithFailOnToolError())
				_, _, err := agent.Run(t.Context(), "Go.")
				requireEnd(t, loop.Failed, err)
				require.ErrorIs(t, err, want)
				requireSendable(t, agent.History())
			})
		})
	}
}

func TestOddToolsStillGetAResult(t *testing.T) {
	got := results(t, []llm.ToolCall{call("1", "exits", "{}"), call("2", "channel", "{}")}, loop.WithTools(
		rawTool("exits", func(context.Context, llm.JSON) (string, error) { runtime.Goexit(); return "", nil }),
		loop.NewTool("channel", "", func(context.Context, struct{}) (chan int, error) { return nil, nil }),
	))
	assert.ErrorContains(t, got[0].Err, "without returning")
	assert.ErrorContains(t, got[1].Err, "the tool ran, but")
}

func TestPermissions(t *testing.T) {
	denied, deniedRuns := echo("denied")
	asked, askedRuns := echo("asked")
	denied.Permission, asked.Permission = loop.Deny, loop.Ask
	approver := loop.WithApprover(func(_ context.Context, call llm.ToolCall) error {
		if call.ID == "3" {
			return errors.New("not on Fridays")
		}
		return nil
	})

	got := results(t, []llm.ToolCall{call("1", "denied", "{}"), call("2", "asked", "{}"), call("3", "asked", "{}")},
		loop.WithTools(denied, asked), approver, loop.WithFailOnToolError())

	require.ErrorIs(t, got[0].Err, loop.ErrDenied)
	require.NoError(t, got[1].Err)
	assert.Equal(t, "permission denied: not on Fridays", got[2].Result.Content)
	assert.Zero(t, deniedRuns.Load())
	assert.EqualValues(t, 1, askedRuns.Load())
}

func TestTheCapCutsBetweenCharacters(t *testing.T) {
	tool := rawTool("long", func(context.Context, llm.JSON) (string, error) { return "ééééé", nil })
	tool.MaxResultBytes = 5
	assert.Equal(t, "éé… [6 more bytes cut]", results(t, []llm.ToolCall{call("1", "long", "{}")}, loop.WithTools(tool))[0].Result.Content)
}

func TestParallelCallsAreBoundedAndKeepTheirOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		nap := loop.NewTool("nap", "", func(_ context.Context, args struct{ Seconds int }) (int, error) {
			time.Sleep(time.Duration(args.Seconds) * time.Second)
			return args.Seconds, nil
		})
		asked := []llm.ToolCall{call("a", "nap", `{"Seconds":4}`), call("b", "nap", `{"Seconds":3}`), call("c", "nap", `{"Seconds":2}`)}
		for bound, want := range map[int]time.Duration{1: 9 * time.Second, 2: 5 * time.Second, 3: 4 * time.Second} {
			start := time.Now()
			got := results(t, asked, loop.WithTools(nap), loop.WithParallelCalls(bound))
			assert.Equal(t, want, time.Since(start))
			assert.Equal(t, "432", got[0].Result.Content+got[1].Result.Content+got[2].Result.Content)
		}
	})
}

func TestCancelledDuringTheSecondOfThreeCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		var returned atomic.Bool
		quick, runs := echo("quick")
		hangs := rawTool("hangs", func(ctx context.Context, _ llm.JSON) (string, error) {
			defer returned.Store(true)
			cancel()
			time.Sleep(100 * time.Millisecond)
			return "", ctx.Err()
		})
		model := playing(calls(call("1", "quick", "{}"), call("2", "hangs", "{}"), call("3", "quick", "{}")), says("Done."))
		agent := newAgent(t, model, loop.WithTools(quick, hangs), loop.WithParallelCalls(1))

		_, _, err := agent.Run(ctx, "Go.")

		requireEnd(t, loop.Cancelled, err)
		require.ErrorIs(t, err, context.Canceled)
		assert.True(t, returned.Load(), "the run waits for its tools")
		sent := llm.PartsOf[llm.ToolResult](agent.History()...)
		require.Len(t, sent, 3)
		assert.Equal(t, []bool{false, true, true}, []bool{sent[0].IsError, sent[1].IsError, sent[2].IsError})
		requireSendable(t, agent.History())

		answer, _, err := agent.Resume(t.Context())
		require.NoError(t, err)
		assert.Equal(t, "Done.", answer)
		assert.EqualValues(t, 1, runs.Load())
	})
}

func TestAToolThatIgnoresItsContextDoesNotHangTheRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		defer close(release)
		deaf := rawTool("deaf", func(context.Context, llm.JSON) (string, error) { <-release; return "late", nil })
		deaf.Timeout = time.Second
		assert.ErrorContains(t, results(t, []llm.ToolCall{call("1", "deaf", "{}")}, loop.WithTools(deaf))[0].Err, "may still be running")
	})
}
