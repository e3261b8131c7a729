package loop

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/understudy/understudy/llm"
)

// Causes of a failed attempt that come from the loop, not the provider. Each is
// retried like a transient error.
var (
	ErrEmptyReply    = errors.New("the model's reply is empty")
	ErrMalformedCall = errors.New("the model's tool call is malformed")
	ErrStalled       = errors.New("the provider sent nothing")
)

// ask fills in the step's reply, in as many attempts as it takes and may have.
// With an error, the reply is as much as arrived.
func (r *run) ask(ctx context.Context, step *Step, emit func(llm.Event)) error {
	req := r.request
	req.Messages = r.messages()
	if r.firstChoice != nil && step.Number == 1 && r.lastRole() == llm.RoleUser {
		req.ToolChoice = *r.firstChoice
	}
	reply := newDraft(r, step, req, emit)
	defer reply.out.flush()
	for attempt := 1; ; attempt++ {
		err := reply.attempt(ctx)
		if err == nil || ctx.Err() != nil {
			return err
		}
		wait, final := r.retryWait(attempt, err)
		if final != nil {
			return final
		}
		retry := Retry{Step: step.Number, Attempt: attempt, Err: err, Wait: wait, Continues: reply.continues()}
		step.Retries = append(step.Retries, retry)
		notify(ctx, r.hooks, retry, func(h Hooks) hook[Retry] { return h.Retry })
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// retryWait returns the wait after a failed attempt, or the error to give up with.
func (c *config) retryWait(attempt int, err error) (time.Duration, error) {
	failure, ok := errors.AsType[*llm.Error](err)
	switch {
	case !ok || !failure.Transient() || c.retries == 0:
		return 0, err
	case attempt > c.retries:
		return 0, fmt.Errorf("gave up after %d attempts: %w", attempt, err)
	case failure.RetryAfter > c.maxWait:
		return 0, fmt.Errorf("the provider asks for a wait of %v, and the longest allowed is %v: %w", failure.RetryAfter, c.maxWait, err)
	case failure.RetryAfter > 0:
		return failure.RetryAfter, nil
	}
	wait := min(c.backoff, c.maxWait)
	for range attempt - 1 {
		wait += min(wait, c.maxWait-wait)
	}
	// Jitter keeps agents that failed together from coming back together.
	return wait - rand.N(wait/4+1), nil
}

// generate is one request, broken off if the provider falls silent.
func (r *run) generate(ctx context.Context, req llm.Request, emit func(llm.Event)) (llm.Response, error) {
	if err := ctx.Err(); err != nil {
		return llm.Response{}, err
	}
	if r.listener == nil && !r.streaming {
		emit = nil
	}
	if r.stallTimeout == 0 {
		return r.provider.Generate(ctx, req, emit)
	}
	watched, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(r.stallTimeout, func() { cancel(ErrStalled) })
	defer silence.Stop()
	if pass := emit; pass != nil {
		emit = func(event llm.Event) {
			silence.Stop() // a slow reader is not a silent provider
			pass(event)
			silence.Reset(r.stallTimeout)
		}
	}
	resp, err := r.provider.Generate(watched, req, emit)
	if err != nil && errors.Is(context.Cause(watched), ErrStalled) {
		err = transient(llm.KindTransport, fmt.Errorf("%w for %v", ErrStalled, r.stallTimeout))
	}
	return resp, err
}

func transient(kind llm.ErrorKind, cause error) error {
	return &llm.Error{Kind: kind, Message: cause.Error(), Cause: cause}
}

// stopOf returns why the model stopped. It goes by the parts where a provider
// says only that the reply is over, or says nothing.
func stopOf(resp llm.Response) llm.StopReason {
	if resp.Stop != "" && resp.Stop != llm.StopEnd && resp.Stop != llm.StopToolCalls {
		return resp.Stop
	}
	calls := resp.Message.ToolCalls()
	switch {
	case slices.ContainsFunc(calls, func(call llm.ToolCall) bool { return call.Name == "" }):
		return llm.StopMalformedCall
	case len(calls) > 0:
		return llm.StopToolCalls
	case resp.Stop == llm.StopToolCalls:
		return llm.StopMalformedCall
	case len(llm.PartsOf[llm.Refusal](resp.Message)) > 0:
		return llm.StopRefusal
	}
	return llm.StopEnd
}
