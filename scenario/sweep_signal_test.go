package scenario_test

import (
	"context"
	"os"
	"os/exec"
	"os/signal"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/understudy/understudy/scenario"
)

// Only the first request for signals in a process is at risk, so the sweep runs in a new one.
func TestSweepOfAnAgentThatAsksForSignals(t *testing.T) {
	const inChild = "SWEEP_SIGNAL_CHILD"
	if os.Getenv(inChild) == "" {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), inChild+"=1")
		output, err := child.CombinedOutput()
		assert.NoError(t, err, "%s", output)
		return
	}
	orders.Sweep(t, func(ctx context.Context, env *scenario.Env, prompt string) (string, error) {
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
		defer stop()
		return streamingAgent(ctx, env, prompt)
	}, scenario.WithFaults("quota"))
}
