package agent

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/examples/frameworks/shop/shoptest"
	"github.com/understudy/understudy/examples/internal/frommock"
	"github.com/understudy/understudy/llm"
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

func TestSweep(t *testing.T) { orders.Sweep(t, shoptest.Agent(Ask, false)) }

func TestSweepStreamed(t *testing.T) { orders.Sweep(t, shoptest.Agent(Ask, true)) }

// By default Eino ends a streamed run at the first text, even if a call follows it.
func TestTextBeforeACall(t *testing.T) {
	chatty := orders
	chatty.Script = slices.Clone(orders.Script)
	chatty.Script[0] = mockprovider.OnUser("Ada Lovelace").Say("Let me look.").Call("resolve_customer", llm.Args{"name": "Ada Lovelace"})

	chatty.Run(t, shoptest.Agent(Ask, false))

	streamed := chatty.Play(t.Context(), shoptest.Agent(Ask, true))
	require.ErrorContains(t, streamed.Err, `its finish reason is "tool_calls"`)
	require.Len(t, streamed.Transcript.Steps, 1)
}

// TestMain only adds the flag -record-from-mock. Your own tests need no TestMain.
func TestMain(m *testing.M) { frommock.Run(m, orders.Script) }
