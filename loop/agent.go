package loop

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"
	"sync/atomic"

	"github.com/understudy/understudy/llm"
)

// ErrBusy is the cause when a run is started on an agent that is still running.
var ErrBusy = errors.New("the agent is already running; give each conversation its own agent")

// An Agent is one conversation with a model. It does one run at a time; its
// other methods may be called from any goroutine, and from hooks.
type Agent struct {
	config
	provider llm.Provider
	toolbox  toolbox
	stopping atomic.Bool

	mu      sync.Mutex
	history []llm.Message // appended to or replaced, never edited, so requests can share it
	report  Report
	running bool
}

// New returns an agent, or an error for an option or tool that cannot work.
func New(provider llm.Provider, opts ...Option) (*Agent, error) {
	a := &Agent{config: defaults(), provider: provider}
	for _, opt := range opts {
		opt(&a.config)
	}
	if err := a.prepare(); err != nil {
		return nil, fmt.Errorf("loop: %w", err)
	}
	return a, nil
}

func (a *Agent) prepare() (err error) {
	if a.provider == nil {
		return errors.New("the provider is nil")
	}
	if a.toolbox, err = newToolbox(a.tools, a.approve != nil); err != nil {
		return err
	}
	for _, tool := range a.tools {
		a.request.Tools = append(a.request.Tools, llm.Tool{Name: tool.Name, Description: tool.Description, Schema: tool.schema()})
	}
	a.history = cloneMessages(a.opening)
	return errors.Join(a.validate(), checkHistory(a.history))
}

// Complete runs one prompt on a new agent.
func Complete(ctx context.Context, provider llm.Provider, prompt string, opts ...Option) (answer string, report Report, err error) {
	agent, err := New(provider, opts...)
	if err != nil {
		return "", Report{Reason: Failed}, err
	}
	return agent.Run(ctx, prompt)
}

// Run takes one user turn and returns the model's final answer. Any other end
// gives an empty answer and an [*Error]. The report is filled in either way.
func (a *Agent) Run(ctx context.Context, prompt string) (answer string, report Report, err error) {
	return a.start(ctx, &prompt, nil)
}

// Resume is [Agent.Run] with no new prompt. It takes up a turn that ended
// early, or one that a starting or restored history leaves unanswered.
func (a *Agent) Resume(ctx context.Context) (answer string, report Report, err error) {
	return a.start(ctx, nil, nil)
}

// Stream is [Agent.Run] as a sequence of text, thinking, tool calls and results.
// A run without a final answer ends with its error. Leaving the loop cancels
// the run. Afterwards [Agent.Report] has the answer and the report.
func (a *Agent) Stream(ctx context.Context, prompt string) iter.Seq2[llm.Event, error] {
	return func(yield func(llm.Event, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		listening := true
		_, _, err := a.start(ctx, &prompt, func(event llm.Event) {
			if listening && !yield(event, nil) {
				listening = false
				cancel()
			}
		})
		if err != nil && listening {
			yield(llm.Event{}, err)
		}
	}
}

// Stop ends the current run once its step is over, tools included. It does
// nothing if no run is going on, or if that step gives the final answer.
func (a *Agent) Stop() { a.stopping.Store(true) }

// Report returns the report of the last run that ended.
func (a *Agent) Report() Report {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.report
}

// start does one run. prompt is nil to resume, and emit is nil unless the
// caller streams.
func (a *Agent) start(ctx context.Context, prompt *string, emit func(llm.Event)) (string, Report, error) {
	if !a.claim() {
		return "", Report{Reason: Failed}, &Error{Failed, ErrBusy}
	}
	r := &run{Agent: a, listener: emit}
	defer func() { a.release(r.report) }()
	if err := r.do(ctx, prompt); err != nil {
		return "", r.report, err
	}
	return r.report.Text, r.report, nil
}

func (a *Agent) claim() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.running {
		return false
	}
	a.running = true
	a.stopping.Store(false)
	return true
}

func (a *Agent) release(report Report) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.running, a.report = false, report
}
