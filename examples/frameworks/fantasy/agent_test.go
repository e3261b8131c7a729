package agent

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/examples/frameworks/shop/shoptest"
	"github.com/understudy/understudy/examples/internal/frommock"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/recorder"
	"github.com/understudy/understudy/scenario"
)

var orders = shoptest.Orders

func TestScript(t *testing.T) {
	model := mockprovider.New(t, orders.Script)
	_, err := Ask(t.Context(), shoptest.Config(model), orders.Prompt)
	require.NoError(t, err)
	scenario.Assert(t, model, orders.Expect...)
}

func TestCassette(t *testing.T) {
	model := recorder.New(t)
	_, err := Ask(t.Context(), shoptest.Config(model), orders.Prompt)
	require.NoError(t, err)
	scenario.Assert(t, model, orders.Expect...)
}

// By default fantasy mends arguments that were cut off, and runs the tool:
// {"name":"Ad becomes {"name":"Ad"}.
func TestSweep(t *testing.T) {
	orders.Sweep(t, shoptest.Agent(Ask, false),
		scenario.WithKnownFailure("a tool ran", "token_limit_in_arguments", "malformed_arguments"))
}

// It also takes a stream that ends inside a call for a finished one.
func TestSweepStreamed(t *testing.T) {
	orders.Sweep(t, shoptest.Agent(Ask, true),
		scenario.WithKnownFailure("a tool ran", "token_limit_in_arguments", "malformed_arguments", "cut"))
}

// TestMain only adds the flag -record-from-mock. Your own tests need no TestMain.
func TestMain(m *testing.M) { frommock.Run(m, orders.Script) }
