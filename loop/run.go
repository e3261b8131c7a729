package loop

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/understudy/understudy/internal/advice"
	"github.com/understudy/understudy/llm"
)

// A run is one user turn: steps until the model answers or something ends it.
type run struct {
	*Agent
	listener func(llm.Event) // nil unless the caller streams
	report   Report
}

func (r *run) do(ctx context.Context, prompt *string) *Error {
	if r.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, r.timeout)
		defer cancel()
	}
	r.report.Start = time.Now()
	end := r.open(ctx, prompt)
	if end == nil {
		end = r.steps(ctx)
	}
	r.report.Reason, r.report.End = Answered, time.Now()
	if end != nil {
		r.report.Reason = end.Reason
	}
	return end
}

// open leaves the history waiting for the model's reply.
func (r *run) open(ctx context.Context, prompt *string) *Error {
	switch {
	case ctx.Err() != nil:
		return interrupted(ctx)
	case prompt == nil:
		if last := r.lastRole(); last != llm.RoleUser && last != llm.RoleTool {
			return &Error{Failed, errors.New("nothing to resume: the history does not end with a prompt or a tool result")}
		}
		return nil
	case isBlank(*prompt):
		return &Error{Failed, errors.New("the prompt is empty")}
	}
	if end := guard(ctx, r.inputGuards, "prompt", *prompt); end != nil {
		return end
	}
	r.remember(llm.UserMessage(*prompt))
	return nil
}

func (r *run) steps(ctx context.Context) *Error {
	for {
		step := Step{Number: len(r.report.Steps) + 1, Start: time.Now()}
		notify(ctx, r.hooks, step.Number, func(h Hooks) hook[int] { return h.StepStart })
		answered, end := r.take(ctx, &step)
		if end != nil {
			step.Err = end
		}
		step.End = time.Now()
		r.report.Steps, r.report.Usage = append(r.report.Steps, step), r.report.Usage.Add(step.Usage)
		notify(ctx, r.hooks, step, func(h Hooks) hook[Step] { return h.StepEnd })
		if answered || end != nil {
			return end
		}
		if end := r.boundary(ctx, step); end != nil {
			return end
		}
	}
}

// take gets one reply and acts on it.
func (r *run) take(ctx context.Context, step *Step) (answered bool, end *Error) {
	guarded := len(r.outputGuards) > 0
	err := r.ask(ctx, step, func(event llm.Event) {
		if !guarded || event.Kind != llm.EventText {
			r.emit(event)
		}
	})
	r.report.Text = r.answerIn(step.Reply.Text())
	if end := unusable(ctx, step, err); end != nil {
		if guarded {
			r.withhold(step) // no guardrail has seen it
		}
		if kept := salvage(step.Reply); end.Reason == TokenLimit && !isBlank(kept.Text()) {
			r.remember(kept) // so that the next prompt can ask for the rest
		}
		return false, end
	}
	answered = step.Stop == llm.StopEnd
	if answered {
		if end := guard(ctx, r.outputGuards, "answer", r.report.Text); end != nil {
			r.withhold(step)
			return false, end
		}
	}
	if guarded && r.report.Text != "" {
		r.emit(llm.Event{Kind: llm.EventText, Text: r.report.Text})
	}
	step.Calls = r.callTools(ctx, step.Reply.ToolCalls())
	r.remember(exchange(step.Reply, step.Calls)...)
	return answered, nil
}

func (r *run) withhold(step *Step) { step.Reply.Parts, r.report.Text = nil, "" }

// unusable returns the end of the run if the step's reply cannot be acted on.
func unusable(ctx context.Context, step *Step, err error) *Error {
	if err != nil {
		if ctx.Err() != nil {
			return interrupted(ctx)
		}
		if failure, ok := errors.AsType[*llm.Error](err); ok && failure.Kind == llm.KindContentFilter {
			return &Error{Refused, err}
		}
		return &Error{Failed, err}
	}
	switch step.Stop {
	case llm.StopEnd, llm.StopToolCalls, llm.StopPause:
		return nil
	case llm.StopTokenLimit:
		if calls := step.Reply.ToolCalls(); len(calls) > 0 {
			return &Error{TokenLimit, fmt.Errorf("the reply was cut in a call to %s, so no tool ran"+advice.MaxTokens, quote(calls[len(calls)-1].Name))}
		}
		return &Error{TokenLimit, errors.New("the reply was cut short" + advice.MaxTokens)}
	case llm.StopContentFilter:
		return &Error{Refused, errors.New("the provider's content filter withheld the reply")}
	case llm.StopRefusal:
		said := step.Reply.Text()
		for _, refusal := range llm.PartsOf[llm.Refusal](step.Reply) {
			said += refusal.Text
		}
		return &Error{Refused, fmt.Errorf("the model declined, saying %s", quote(said))}
	default:
		return &Error{Failed, fmt.Errorf("the model stopped with the reason %s", quote(string(step.Stop)))}
	}
}

// boundary returns the end of the run if no step may follow this one.
func (r *run) boundary(ctx context.Context, step Step) *Error {
	if ctx.Err() != nil {
		return interrupted(ctx)
	}
	for _, call := range step.Calls {
		if r.failOnToolError && call.Err != nil && !errors.Is(call.Err, ErrDenied) {
			return &Error{Failed, fmt.Errorf("call to %s: %w", quote(call.Name), call.Err)}
		}
	}
	if r.stopping.Load() {
		return &Error{Stopped, fmt.Errorf("the agent was asked to stop, and did after step %d", step.Number)}
	}
	for _, condition := range r.conditions {
		if err := condition(r.report); err != nil {
			return &Error{ConditionMet, err}
		}
	}
	if step.Number >= r.maxSteps {
		return &Error{StepLimit, fmt.Errorf("no final answer by step %d; "+advice.MaxSteps, step.Number)}
	}
	return nil
}

func guard(ctx context.Context, guardrails []Guardrail, what, text string) *Error {
	for _, check := range guardrails {
		switch err := check(ctx, text); {
		case err == nil:
		case ctx.Err() != nil:
			return interrupted(ctx)
		default:
			return &Error{Blocked, fmt.Errorf("the %s was blocked: %w", what, err)}
		}
	}
	return nil
}

// interrupted is the end of a run whose context is done.
func interrupted(ctx context.Context) *Error {
	err := ctx.Err()
	if cause := context.Cause(ctx); !errors.Is(cause, err) {
		err = fmt.Errorf("%w: %w", err, cause)
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return &Error{TimedOut, err}
	}
	return &Error{Cancelled, err}
}

func (r *run) emit(event llm.Event) {
	if r.listener != nil {
		r.listener(event)
	}
}

type hook[T any] = func(context.Context, T)

func notify[T any](ctx context.Context, hooks []Hooks, value T, pick func(Hooks) hook[T]) {
	for _, h := range hooks {
		if call := pick(h); call != nil {
			call(ctx, value)
		}
	}
}
