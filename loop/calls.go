package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/understudy/understudy/llm"
)

// windDown is how long a tool has to return once its context is done. Go cannot
// kill a goroutine, so after that the run leaves it behind rather than hang.
const windDown = time.Second

// callTools gives every call of a reply a result, in call order.
func (r *run) callTools(ctx context.Context, asked []llm.ToolCall) []Call {
	if len(asked) == 0 {
		return nil
	}
	calls := make([]Call, len(asked))
	tools := make([]readyTool, len(asked))
	for i, call := range asked {
		if isBlank(string(call.Arguments)) {
			call.Arguments = "{}"
		}
		notify(ctx, r.hooks, call, func(h Hooks) hook[llm.ToolCall] { return h.ToolCall })
		r.emit(llm.Event{Kind: llm.EventToolCall, Call: call})
		calls[i].ToolCall = call
		tools[i], calls[i].Err = r.admit(ctx, call)
	}

	var running sync.WaitGroup
	slots := make(chan struct{}, r.parallel)
	for i := range calls {
		if call := &calls[i]; call.Err == nil {
			slots <- struct{}{}
			running.Go(func() {
				call.Result.Content, call.Err = tools[i].invoke(ctx, call.Arguments)
				<-slots
			})
		}
	}
	running.Wait()

	for i := range calls {
		call := &calls[i]
		call.Result = tools[i].result(*call)
		notify(ctx, r.hooks, *call, func(h Hooks) hook[Call] { return h.ToolResult })
		r.emit(llm.Event{Kind: llm.EventToolResult, Call: call.ToolCall, Result: call.Result})
	}
	return calls
}

// admit returns the call's tool, and an error unless it may run.
func (r *run) admit(ctx context.Context, call llm.ToolCall) (readyTool, error) {
	tool, err := r.toolbox.find(call)
	switch {
	case tool.Permission == Deny:
		return tool, ErrDenied
	case err != nil:
		return tool, err
	case tool.Permission == Ask && ctx.Err() == nil: // a cancelled call never starts, so nobody is asked
		if err := r.approve(ctx, call); err != nil {
			return tool, fmt.Errorf("%w: %w", ErrDenied, err)
		}
	}
	return tool, nil
}

// invoke runs the tool until it returns or its time is up.
func (t readyTool) invoke(ctx context.Context, arguments llm.JSON) (string, error) {
	if ctx.Err() != nil {
		return "", fmt.Errorf("the tool did not start: %w", ctx.Err())
	}
	if t.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, t.Timeout, fmt.Errorf("it timed out after %v: %w", t.Timeout, context.DeadlineExceeded))
		defer cancel()
	}
	var content string
	err := errors.New("the tool ended its goroutine without returning")
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() {
			if value := recover(); value != nil {
				err = fmt.Errorf("%w: %v", ErrToolPanic, value)
			}
		}()
		content, err = t.Run(ctx, arguments)
	}()
	select {
	case <-done:
	case <-ctx.Done():
		select {
		case <-done:
		case <-time.After(windDown):
			return "", fmt.Errorf("the tool did not finish, and may still be running: %w", context.Cause(ctx))
		}
	}
	if err != nil && ctx.Err() != nil {
		return "", fmt.Errorf("the tool did not finish: %w", context.Cause(ctx))
	}
	// A late success is still reported as one, or the model would do the work again.
	return content, err
}

// result returns what the model is told about a call.
func (t readyTool) result(call Call) llm.ToolResult {
	content := call.Result.Content
	if call.Err != nil {
		content = cmp.Or(call.Err.Error(), "the tool failed") // Anthropic refuses an empty error
	}
	if t.MaxResultBytes > 0 {
		content = clip(content, t.MaxResultBytes)
	}
	return llm.ToolResult{CallID: call.ID, Name: call.Name, Content: content, IsError: call.Err != nil}
}
