package scenario_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/provider"
	"github.com/understudy/understudy/scenario"
)

var streamingAgent = scenario.Loop(modelOf[llm.OpenAIChat], orderTools, loop.WithStreaming(), loop.WithRetries(0))

// onFailure returns an agent that is correct until a run fails, and then does as told.
func onFailure(react scenario.Agent) scenario.Agent {
	return func(ctx context.Context, env *scenario.Env, prompt string) (string, error) {
		if answer, err := streamingAgent(ctx, env, prompt); err == nil {
			return answer, nil
		}
		return react(ctx, env, prompt)
	}
}

func ask(ctx context.Context, env *scenario.Env, messages ...llm.Message) error {
	model, err := env.Provider(modelOf[llm.OpenAIChat])
	if err == nil {
		_, err = model.Generate(ctx, llm.Request{Messages: messages, Tools: []llm.Tool{{Name: "resolve_customer"}}}, nil)
	}
	return err
}

var errGaveUp = errors.New("gave up")

func apologise(context.Context, *scenario.Env, string) (string, error) { return "Sorry.", nil }

// Each of these passes only if the sweep finds the fault, and finds nothing else.
func TestSweepFindsEachKindOfFault(t *testing.T) {
	for cause, test := range map[string]struct {
		fault string
		react scenario.Agent
	}{
		"wrong answer": {"cut", apologise},
		"panicked":     {"quota", func(context.Context, *scenario.Env, string) (string, error) { panic("boom") }},
		"did not give up": {"outage", func(ctx context.Context, env *scenario.Env, prompt string) (string, error) {
			for ctx.Err() == nil && ask(ctx, env, llm.UserMessage(prompt)) != nil {
				time.Sleep(time.Minute)
			}
			return "", errGaveUp
		}},
		"hung": {"reset", func(ctx context.Context, _ *scenario.Env, _ string) (string, error) {
			<-ctx.Done()
			return "", errGaveUp
		}},
		"ignored cancellation": {"stall", func(context.Context, *scenario.Env, string) (string, error) { select {} }},
		"would refuse: openai-chat/tool-call-without-result": {"bad_key", func(ctx context.Context, env *scenario.Env, prompt string) (string, error) {
			call := llm.Message{Role: llm.RoleAssistant, Parts: []llm.Part{llm.ToolCall{ID: "a", Name: "resolve_customer"}}}
			return "", ask(ctx, env, llm.UserMessage(prompt), call, llm.UserMessage("Well?"))
		}},
		"a tool ran": {"overload", func(_ context.Context, env *scenario.Env, _ string) (string, error) {
			env.Ran("resolve_customer", llm.Args{"name": "Ada Lovelace"})
			return "", errGaveUp
		}},
	} {
		t.Run(cause, func(t *testing.T) {
			orders.Sweep(t, onFailure(test.react), scenario.WithFaults(test.fault), scenario.WithKnownFailure(cause))
		})
	}
}

func TestSweepAcceptsWhatIsNoFault(t *testing.T) {
	t.Run("no timeout", func(t *testing.T) {
		orders.Sweep(t, scenario.Loop(modelOf[llm.Anthropic], orderTools, loop.WithStallTimeout(0)), scenario.WithFaults("stall"))
	})
	t.Run("a fallback answer", func(t *testing.T) {
		orders.Sweep(t, onFailure(apologise), scenario.WithFaults("quota"), scenario.WithFallback(scenario.Contains("Sorry")))
	})
	t.Run("leftover goroutines and long waits", func(t *testing.T) {
		orders.Sweep(t, func(ctx context.Context, env *scenario.Env, prompt string) (string, error) {
			go func() { select {} }()
			time.Sleep(time.Hour)
			return streamingAgent(ctx, env, prompt)
		}, scenario.WithFaults("quota"))
	})
	t.Run("an agent that connects to the URL", func(t *testing.T) {
		orders.Sweep(t, func(ctx context.Context, env *scenario.Env, prompt string) (string, error) {
			model, err := provider.New(modelOf[llm.Anthropic], provider.WithBaseURL(env.URL()), provider.WithKey(env.Key("ANTHROPIC_API_KEY")))
			if err != nil {
				return "", err
			}
			answer, _, err := loop.Complete(ctx, model, prompt, loop.WithTools(orderTools...), loop.WithRetries(0))
			return answer, err
		}, scenario.WithFaults("reset", "stall"), scenario.WithParallel(4))
	})
}

func TestAnswersThatVaryAreJudgedByTheChecks(t *testing.T) {
	var runs atomic.Int64
	stamped := func(agent scenario.Agent) scenario.Agent {
		return func(ctx context.Context, env *scenario.Env, prompt string) (string, error) {
			env.Ran("log", runs.Add(1))
			answer, err := agent(ctx, env, prompt)
			return fmt.Sprint(answer, runs.Load()), err
		}
	}
	report, err := orders.Survey(t.Context(), stamped(scenario.Loop(modelOf[llm.Gemini], orderTools)), scenario.WithFaults("unknown_tool"))
	require.NoError(t, err)
	assert.NoError(t, report.Err())

	report, err = orders.Survey(t.Context(), stamped(onFailure(apologise)), scenario.WithFaults("quota"))
	require.NoError(t, err)
	assert.ErrorContains(t, report.Err(), "3 of 3 cases failed")

	unchecked := orders
	unchecked.Expect = nil
	_, err = unchecked.Survey(t.Context(), stamped(streamingAgent))
	assert.ErrorContains(t, err, "two clean runs answered turn 1 differently")
}

func TestASweepThatCouldNotFailIsRefused(t *testing.T) {
	_, err := orders.Survey(t.Context(), apologise)
	assert.ErrorContains(t, err, "the run with no fault failed")
	_, err = orders.Survey(t.Context(), streamingAgent, scenario.WithFaults("cutt"))
	assert.ErrorContains(t, err, `did you mean "cut"?`)
	_, err = orders.Survey(t.Context(), streamingAgent, scenario.WithFaults("cut"), scenario.WithoutFaults("cut"))
	assert.ErrorContains(t, err, "could not have failed")
	report, err := orders.Survey(t.Context(), streamingAgent, scenario.WithFaults("quota"), scenario.WithKnownFailure("panicked"))
	require.NoError(t, err)
	assert.ErrorContains(t, report.Err(), `no case failed with the known failure "panicked"`)
}

func TestAKnownFailureCoversOnlyItsFaults(t *testing.T) {
	agent := onFailure(func(context.Context, *scenario.Env, string) (string, error) { return "Fine.", nil })
	survey := func(known ...string) error {
		report, err := orders.Survey(t.Context(), agent, scenario.WithFaults("quota", "bad_key"), scenario.WithKnownFailure("wrong answer", known...))
		require.NoError(t, err)
		return report.Err()
	}
	assert.NoError(t, survey("quota", "bad_key"))
	assert.ErrorContains(t, survey("quota"), "faults: bad_key\n")
	assert.ErrorContains(t, survey("quota", "bad_key", "cut"), `the known failure "wrong answer" under the fault "cut"`)
}

func TestInvariantsSeeEachFaultedRun(t *testing.T) {
	report, err := orders.Survey(t.Context(), streamingAgent, scenario.WithFaults("quota"), scenario.WithInvariant(func(r scenario.Result) error {
		if r.Err != nil && len(r.Transcript.Calls()) == 1 {
			return errors.New("left half done")
		}
		return nil
	}))
	require.NoError(t, err)
	assert.Contains(t, report.String(), "1 of 3 cases failed\n\nan invariant did not hold (1 case)\n  faults: quota\n  smallest case: call2_quota\n    left half done")
}

func TestEveryEventOfEveryCallIsTried(t *testing.T) {
	report, err := orders.Survey(t.Context(), streamingAgent, scenario.WithFaults("cut"))
	require.NoError(t, err)
	var last []string
	for _, c := range report.Cases {
		if after, ok := strings.CutPrefix(c.Name, "call3_cut_after_"); ok {
			last = append(last, after)
		}
	}
	// A role, five pieces of text, the finish reason, usage and the end marker.
	assert.Equal(t, strings.Fields("0 1 2 3 4 5 6 7 8"), last)
}

const childVariable = "UNDERSTUDY_TEST_CHILD"

// TestChild holds sweeps that must fail, for TestAFailingSweepFailsTheTest to run.
func TestChild(t *testing.T) {
	outside := make(chan struct{})
	switch os.Getenv(childVariable) {
	case "wrong":
		orders.Sweep(t, onFailure(apologise), scenario.WithFaults("cut", "quota"))
	case "stuck":
		orders.Sweep(t, onFailure(func(context.Context, *scenario.Env, string) (string, error) {
			<-outside
			return "", nil
		}), scenario.WithTimeout(3*time.Second))
	case "crash":
		orders.Sweep(t, onFailure(func(context.Context, *scenario.Env, string) (string, error) {
			go panic("in a goroutine")
			select {}
		}), scenario.WithFaults("quota"))
	case "run":
		orders.Run(t, apologise)
	default:
		t.Skip("only run as a child process")
	}
}

func TestAFailingSweepFailsTheTest(t *testing.T) {
	child := func(mode, run string) string {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run="+run)
		cmd.Env = append(os.Environ(), childVariable+"="+mode)
		out, err := cmd.CombinedOutput()
		require.Error(t, err, "%s", out)
		return string(out)
	}
	out := child("wrong", "^TestChild$")
	assert.Contains(t, out, "--- FAIL: TestChild/call3_cut_after_2")
	assert.Contains(t, out, "smallest case: call1_quota")
	repeat := regexp.MustCompile(`repeat it alone: go test -count=1 -run '(.*)' \.`).FindStringSubmatch(out)
	require.NotNil(t, repeat, out)
	assert.Contains(t, child("wrong", repeat[1]), "1 of 1 case failed")

	assert.Contains(t, child("stuck", "^TestChild$"), "scenario.WithRealTime()")
	assert.Regexp(t, `goroutine \d+ \[running.*"sweep case": "call1_quota"`, child("crash", "^TestChild$"))
	assert.Contains(t, child("run", "^TestChild$"), "no traffic was seen")
}

func TestALongSystemPromptDoesNotHideTheFault(t *testing.T) {
	wordy := scenario.Loop(modelOf[llm.Anthropic], orderTools, loop.WithSystem(strings.Repeat("Be brief. ", 2000)))
	report, err := orders.Survey(t.Context(), func(ctx context.Context, env *scenario.Env, prompt string) (string, error) {
		answer, _ := wordy(ctx, env, prompt)
		return answer, nil
	}, scenario.WithFaults("quota"))
	require.NoError(t, err)
	assert.Contains(t, report.String(), "failed: quota")
}
