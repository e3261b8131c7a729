// Package agents holds a small, correct tool-calling agent on each provider SDK.
//
// A [Session] does what only its SDK can do, and reports what came back without
// judging it. The [Agent] judges, the same way for every SDK, so a test can put
// a faulty loop on a sound session.
package agents

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/understudy/understudy/llm"
)

// The ways in which a reply that the SDK took for a success is not an answer.
var (
	ErrUnfinished = errors.New("the reply ended without its end marker")
	ErrEmpty      = errors.New("the reply is empty")
	ErrSteps      = errors.New("the model is still calling tools at the step limit")
)

// A StopError is a reply that the model did not end of its own accord.
type StopError struct{ Reason llm.StopReason }

func (e *StopError) Error() string { return "the model stopped early: " + string(e.Reason) }

const maxSteps = 8

// An Agent answers prompts, and keeps its conversation between them.
type Agent struct {
	Session Session
	Tools   []Tool
	Replies []Reply // every reply that was kept
}

// New returns an agent that reaches the endpoint through the SDK.
func New(ctx context.Context, sdk SDK, endpoint Endpoint, config Config) (*Agent, error) {
	session, err := sdk.Open(ctx, endpoint, config)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", sdk.Name, err)
	}
	return &Agent{Session: session, Tools: config.Tools}, nil
}

// Ask runs the model and its tools until it has an answer. Retries are the SDK's own.
func (a *Agent) Ask(ctx context.Context, prompt string) (string, error) {
	a.Session.AddUser(prompt)
	for range maxSteps {
		reply, err := a.Session.Generate(ctx)
		if err == nil {
			err = reply.Check()
		}
		if err != nil {
			return "", errors.Join(err, ctx.Err()) // some SDKs report a cancelled read as a broken reply
		}
		reply.Keep()
		a.Replies = append(a.Replies, reply)
		if len(reply.Calls) == 0 {
			return reply.Text, nil
		}
		results := make([]Result, len(reply.Calls))
		for i, call := range reply.Calls {
			results[i] = a.Run(ctx, call)
		}
		a.Session.AddResults(results)
	}
	return "", ErrSteps
}

// Check returns why the reply cannot be acted on, or nil.
func (r Reply) Check() error {
	switch {
	case r.Stop == "":
		return ErrUnfinished
	case r.Stop != llm.StopEnd:
		return &StopError{r.Stop}
	case r.Text == "" && len(r.Calls) == 0:
		return ErrEmpty
	}
	return nil
}

// Run runs one call. Whatever is wrong with it goes back to the model.
func (a *Agent) Run(ctx context.Context, call Call) Result {
	output, err := a.run(ctx, call)
	if err != nil {
		return Result{Call: call, Output: llm.Args{"error": err.Error()}, Failed: true}
	}
	return Result{Call: call, Output: output}
}

func (a *Agent) run(ctx context.Context, call Call) (llm.Args, error) {
	i := slices.IndexFunc(a.Tools, func(tool Tool) bool { return tool.Name == call.Name })
	if i < 0 {
		return nil, fmt.Errorf("there is no tool named %q", call.Name)
	}
	args, err := call.args()
	if err != nil {
		return nil, fmt.Errorf("the arguments are not a JSON object: %w", err)
	}
	for _, name := range a.Tools[i].Params {
		if _, ok := args[name].(string); !ok {
			return nil, fmt.Errorf("the argument %q must be a string", name)
		}
	}
	return a.Tools[i].Run(ctx, args)
}

// args returns the call's arguments, which are empty if they are broken.
func (c Call) args() (llm.Args, error) {
	args := llm.Args{}
	if c.Arguments == "" {
		return args, nil
	}
	return args, json.Unmarshal([]byte(c.Arguments), &args)
}
