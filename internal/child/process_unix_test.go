//go:build unix

package child

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// stopOnceReady asks the script to stop when it first writes.
func stopOnceReady(t *testing.T, script string, grace time.Duration) error {
	ctx, stop := context.WithCancel(t.Context())
	return Process{Args: []string{"sh", "-c", script}, Stdout: &head{overflow: stop}, Grace: grace}.Run(ctx)
}

func TestAProgramIsAskedToStopAndThenKilled(t *testing.T) {
	const idle = "; echo ready; while :; do sleep 0.05; done"
	assert.EqualError(t, stopOnceReady(t, ":"+idle, time.Hour), "signal: terminated")
	assert.NoError(t, stopOnceReady(t, "trap 'exit 0' TERM"+idle, time.Hour))
	assert.EqualError(t, stopOnceReady(t, "trap '' TERM"+idle, time.Millisecond), "signal: killed")
}

func TestUnreadInputAndAGrandchildHoldNothingUp(t *testing.T) {
	var out strings.Builder
	p := Process{Args: []string{"sh", "-c", "sleep 3600 & echo done"}, Stdin: strings.NewReader(strings.Repeat("x", 1<<20)), Stdout: &out}
	assert.NoError(t, p.Run(t.Context()))
	assert.Equal(t, "done\n", out.String())
}
