package loop

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/understudy/understudy/llm"
)

// An Option configures an [Agent].
type Option func(*config)

type config struct {
	request     llm.Request // without messages
	firstChoice *llm.ToolChoice
	opening     []llm.Message
	streaming   bool
	thinkTags   bool

	tools           []Tool
	approve         func(context.Context, llm.ToolCall) error
	parallel        int
	failOnToolError bool

	maxSteps     int
	timeout      time.Duration
	conditions   []Condition
	inputGuards  []Guardrail
	outputGuards []Guardrail
	hooks        []Hooks

	retries      int
	backoff      time.Duration
	maxWait      time.Duration
	stallTimeout time.Duration
}

func defaults() config {
	return config{
		parallel: 4, maxSteps: 5,
		retries: 2, backoff: 500 * time.Millisecond, maxWait: time.Minute, stallTimeout: 5 * time.Minute,
	}
}

func (c *config) validate() error {
	return errors.Join(
		atLeast("WithMaxSteps", c.maxSteps, 1),
		atLeast("WithParallelCalls", c.parallel, 1),
		atLeast("WithRetries", c.retries, 0),
		atLeast("WithMaxTokens", c.request.MaxTokens, 0),
		atLeast("WithThinking", c.request.ThinkingBudget, 0),
		atLeast("WithTimeout", c.timeout, 0),
		atLeast("WithStallTimeout", c.stallTimeout, 0),
		atLeast("WithBackoff", min(c.backoff, c.maxWait), 0),
		c.checkChoice("WithToolChoice", &c.request.ToolChoice),
		c.checkChoice("WithFirstToolChoice", c.firstChoice),
	)
}

func atLeast[N int | time.Duration](what string, got, least N) error {
	if got < least {
		return fmt.Errorf("%s needs at least %v, not %v", what, least, got)
	}
	return nil
}

func (c *config) checkChoice(option string, choice *llm.ToolChoice) error {
	if choice == nil {
		return nil
	}
	names := c.request.ToolNames()
	if choice.Mode == llm.ChoiceRequired && len(names) == 0 {
		return fmt.Errorf("%s requires a call, but there are no tools", option)
	}
	for _, name := range choice.Names {
		if !slices.Contains(names, name) {
			return fmt.Errorf("%s names %q, but the tools are %q", option, name, names)
		}
	}
	return nil
}

// WithSystem sets the system prompt.
func WithSystem(prompt string) Option { return func(c *config) { c.request.System = prompt } }

// WithHistory sets the messages that the conversation starts with.
func WithHistory(messages ...llm.Message) Option { return func(c *config) { c.opening = messages } }

// WithTemperature sets the sampling temperature.
func WithTemperature(temperature float64) Option {
	return func(c *config) { c.request.Temperature = &temperature }
}

// WithMaxTokens limits each reply. One that is cut ends the run with [TokenLimit].
func WithMaxTokens(n int) Option { return func(c *config) { c.request.MaxTokens = n } }

// WithThinking asks for reasoning of about this many tokens in each reply.
func WithThinking(budget int) Option { return func(c *config) { c.request.ThinkingBudget = budget } }

// WithFormat asks for the answer in JSON.
func WithFormat(format llm.Format) Option { return func(c *config) { c.request.Format = &format } }

// WithStreaming makes [Agent.Run] ask for streamed replies, as [Agent.Stream]
// always does. A long reply that breaks is then continued, not paid for twice.
func WithStreaming() Option { return func(c *config) { c.streaming = true } }

// WithThinkTags treats text between <think> and </think> as thinking, for
// models that reason inside their answer. The history keeps the tags.
func WithThinkTags() Option { return func(c *config) { c.thinkTags = true } }

// WithTools adds tools.
func WithTools(tools ...Tool) Option { return func(c *config) { c.tools = append(c.tools, tools...) } }

// WithToolChoice limits which tools the model may call, in every step.
func WithToolChoice(choice llm.ToolChoice) Option {
	return func(c *config) { c.request.ToolChoice = choice }
}

// WithFirstToolChoice is [WithToolChoice] for the first step after each prompt,
// so that a forced call can be followed by an answer.
func WithFirstToolChoice(choice llm.ToolChoice) Option {
	return func(c *config) { c.firstChoice = &choice }
}

// WithApprover sets who decides on calls to tools whose permission is [Ask].
// An error refuses the call, and the model is told its text.
func WithApprover(approve func(ctx context.Context, call llm.ToolCall) error) Option {
	return func(c *config) { c.approve = approve }
}

// WithParallelCalls bounds how many tools run at once. The default is 4; with 1
// they run in call order.
func WithParallelCalls(n int) Option { return func(c *config) { c.parallel = n } }

// WithFailOnToolError ends the run with [Failed] after a step in which a tool
// failed, panicked, timed out, was unknown or got bad arguments. By default the
// model is told and goes on, as it always is for a call that was denied.
func WithFailOnToolError() Option { return func(c *config) { c.failOnToolError = true } }

// WithMaxSteps limits the model's replies in one run. The default is 5.
func WithMaxSteps(n int) Option { return func(c *config) { c.maxSteps = n } }

// WithTimeout limits each run, tools and retries included. The default is none.
func WithTimeout(timeout time.Duration) Option { return func(c *config) { c.timeout = timeout } }

// WithStopWhen adds conditions, any of which ends a run with [ConditionMet].
func WithStopWhen(conditions ...Condition) Option {
	return func(c *config) { c.conditions = append(c.conditions, conditions...) }
}

// A Guardrail returns an error for text that must not pass. The run then ends
// with [Blocked], and the text is in neither the history nor the report.
type Guardrail func(ctx context.Context, text string) error

// WithInputGuardrail checks each prompt before the model sees it.
func WithInputGuardrail(check Guardrail) Option {
	return func(c *config) { c.inputGuards = append(c.inputGuards, check) }
}

// WithOutputGuardrail checks each final answer before the caller sees it. A
// stream therefore gives each reply's text in one piece, once it is whole,
// and a reply that breaks off is dropped. Text beside tool calls is not checked.
func WithOutputGuardrail(check Guardrail) Option {
	return func(c *config) { c.outputGuards = append(c.outputGuards, check) }
}

// Hooks watch a run. Any of them may be nil.
type Hooks struct {
	StepStart  func(ctx context.Context, number int)
	StepEnd    func(ctx context.Context, step Step)
	ToolCall   func(ctx context.Context, call llm.ToolCall)
	ToolResult func(ctx context.Context, call Call)
	Retry      func(ctx context.Context, retry Retry) // before the wait
}

// WithHooks adds hooks.
func WithHooks(hooks Hooks) Option { return func(c *config) { c.hooks = append(c.hooks, hooks) } }

// WithRetries sets how often, in each step, a transient failure is retried or a
// broken stream continued. The default is 2.
func WithRetries(n int) Option { return func(c *config) { c.retries = n } }

// WithBackoff sets the wait before the first retry, which then doubles, and the
// longest wait. A provider that asks for a longer one is not retried. The
// defaults are half a second and a minute.
func WithBackoff(first, longest time.Duration) Option {
	return func(c *config) { c.backoff, c.maxWait = first, longest }
}

// WithStallTimeout sets how long the provider may send nothing before the
// attempt counts as broken. The default is five minutes, and 0 waits for ever.
func WithStallTimeout(timeout time.Duration) Option {
	return func(c *config) { c.stallTimeout = timeout }
}
