package agent

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/examples/frameworks/shop/shoptest"
	"github.com/understudy/understudy/examples/internal/frommock"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/recorder"
	"github.com/understudy/understudy/scenario"
)

// LangChainGo offers every tool with one parameter, __arg1, so the shared script
// would be one that no real model could follow. It sends the arguments back as
// bare text, which ${args} reads.
var orders = scenario.Scenario{
	Prompt: shoptest.Orders.Prompt,
	Script: mockprovider.Script{
		mockprovider.OnUser("Ada Lovelace").Call("resolve_customer", llm.Args{"__arg1": "Ada Lovelace"}),
		mockprovider.OnResult("resolve_customer").Call("fetch_orders", llm.Args{"__arg1": "${result.customer_id}"}),
		mockprovider.OnResult("fetch_orders").Say("Customer ${args} has ${result.order_count} recent orders."),
	},
	Expect: []scenario.Check{
		scenario.Calls(
			scenario.Call("resolve_customer"),
			scenario.Call("fetch_orders").With(llm.Args{"__arg1": "C-1007"}),
		),
		scenario.Answer(scenario.Matches(`\b(3|three)\b`)),
	},
}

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

// LangChainGo hands a tool arguments that are not JSON, and ignores the finish reason.
func TestSweep(t *testing.T) {
	orders.Sweep(t, shoptest.Agent(Ask, false),
		scenario.WithKnownFailure("a tool ran", "token_limit_in_arguments", "malformed_arguments"),
		scenario.WithKnownFailure("wrong answer", "token_limit", "content_filter"))
}

// In a stream it also skips broken events and error events, and misses an early end.
// Cancelling a stall goes wrong in the same ways, but by a race, which cannot be pinned.
func TestSweepStreamed(t *testing.T) {
	orders.Sweep(t, shoptest.Agent(Ask, true), scenario.WithoutFaults("stall"),
		scenario.WithKnownFailure("a tool ran", "token_limit_in_arguments", "malformed_arguments", "cut", "malformed_body", "overload"),
		scenario.WithKnownFailure("wrong answer", "token_limit", "content_filter", "cut", "malformed_body", "overload"))
}

// TestMain only adds the flag -record-from-mock. Your own tests need no TestMain.
func TestMain(m *testing.M) { frommock.Run(m, orders.Script) }
