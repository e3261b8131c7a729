package loop_test

import (
	"context"
	"errors"
	"iter"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/provider"
)

// A turn is one attempt of a fake provider.
type turn struct {
	pieces []string   // text, streamed if the request asks for it
	before []llm.Part // parts ahead of the text
	calls  []llm.ToolCall
	stop   llm.StopReason
	err    error
}

var errBroken = &llm.Error{Kind: llm.KindIncomplete, Message: "the stream broke"}

func says(pieces ...string) turn        { return turn{pieces: pieces} }
func breaksAfter(pieces ...string) turn { return turn{pieces: pieces, err: errBroken} }
func calls(asked ...llm.ToolCall) turn  { return turn{calls: asked} }

func call(id, name string, arguments llm.JSON) llm.ToolCall {
	return llm.ToolCall{ID: id, Name: name, Arguments: arguments}
}

// A fake plays turns in order, for replies that no script would give.
type fake struct {
	turns    []turn
	requests []llm.Request
}

func playing(turns ...turn) *fake { return &fake{turns: turns} }

func (f *fake) Generate(_ context.Context, req llm.Request, emit func(llm.Event)) (llm.Response, error) {
	if f.requests = append(f.requests, req); len(f.requests) > len(f.turns) {
		return llm.Response{}, errors.New("the fake has no more turns")
	}
	next := f.turns[len(f.requests)-1]
	reply := llm.Message{Role: llm.RoleAssistant, Parts: next.before}
	if emit != nil {
		for _, thinking := range llm.PartsOf[llm.Thinking](reply) {
			emit(llm.Event{Kind: llm.EventThinking, Text: thinking.Text})
		}
		for _, piece := range next.pieces {
			emit(llm.Event{Kind: llm.EventText, Text: piece})
		}
	}
	if len(next.pieces) > 0 {
		reply.Parts = append(reply.Parts, llm.Text{Text: strings.Join(next.pieces, "")})
	}
	for _, asked := range next.calls {
		reply.Parts = append(reply.Parts, asked)
	}
	return llm.Response{Message: reply, Stop: next.stop, Usage: llm.Usage{InputTokens: 10, OutputTokens: 2}}, next.err
}

// newAgent returns an agent that retries at once.
func newAgent(t require.TestingT, model llm.Provider, opts ...loop.Option) *loop.Agent {
	agent, err := loop.New(model, append([]loop.Option{loop.WithBackoff(0, time.Minute)}, opts...)...)
	require.NoError(t, err)
	return agent
}

var dialects = provider.Dialects()

// inEveryDialect runs test in virtual time, which also fails it if a goroutine is left behind.
func inEveryDialect(t *testing.T, test func(t *testing.T, speak mockprovider.Option)) {
	for _, dialect := range dialects {
		t.Run(string(dialect), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { test(t, mockprovider.WithDialect(dialect)) })
		})
	}
}

// heard is what a caller got from a stream.
type heard struct {
	text, thinking string
	kinds          []llm.EventKind
	err            error
}

func listen(stream iter.Seq2[llm.Event, error]) (h heard) {
	for event, err := range stream {
		switch {
		case err != nil:
			h.err = err
			continue
		case event.Kind == llm.EventText:
			h.text += event.Text
		case event.Kind == llm.EventThinking:
			h.thinking += event.Text
		}
		h.kinds = append(h.kinds, event.Kind)
	}
	return h
}

func rawTool(name string, run func(context.Context, llm.JSON) (string, error)) loop.Tool {
	return loop.Tool{Name: name, Run: run}
}

// echo returns a tool that answers with its arguments, and how often it ran.
func echo(name string) (loop.Tool, *atomic.Int32) {
	runs := new(atomic.Int32)
	return rawTool(name, func(_ context.Context, arguments llm.JSON) (string, error) {
		runs.Add(1)
		return string(arguments), nil
	}), runs
}

func withEcho(name string) loop.Option {
	tool, _ := echo(name)
	return loop.WithTools(tool)
}

func requireEnd(t *testing.T, want loop.Reason, err error) {
	t.Helper()
	var end *loop.Error
	require.ErrorAs(t, err, &end)
	require.Equal(t, want, end.Reason, err)
}

// requireSendable sends the history, with one more prompt, to the strict mock of every dialect.
func requireSendable(t *testing.T, history []llm.Message, opts ...loop.Option) {
	t.Helper()
	for _, dialect := range dialects {
		model, err := mockprovider.Open(mockprovider.Script{mockprovider.OnAny().Say("Fine.")}, mockprovider.WithDialect(dialect))
		require.NoError(t, err)
		_, _, err = loop.Complete(context.Background(), model, "And now?", append(opts, loop.WithHistory(history...))...)
		require.NoError(t, errors.Join(err, model.Close()), dialect)
	}
}

func lastOf[T any](items []T) T { return items[len(items)-1] }
