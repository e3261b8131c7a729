package scenario_test

import (
	"context"
	"fmt"
	"log"
	"testing"

	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/scenario"
)

// answeredOrders returns a mock with which an agent has talked.
func answeredOrders() *mockprovider.Mock {
	model, err := mockprovider.Open(mockprovider.Script{
		mockprovider.OnUser("Ada").Call("resolve_customer", llm.Args{"name": "Ada Lovelace"}),
		mockprovider.OnResult("resolve_customer").Call("fetch_orders", llm.Args{"customer_id": "${result.customer_id}"}),
		mockprovider.OnResult("fetch_orders").Say("Customer ${args.customer_id} has ${result.order_count} recent orders."),
	})
	if err != nil {
		log.Fatal(err)
	}
	canned := func(name string, result llm.Args) loop.Tool {
		return loop.NewTool(name, name, func(context.Context, llm.Args) (llm.Args, error) { return result, nil })
	}
	tools := loop.WithTools(canned("resolve_customer", llm.Args{"customer_id": "C-1007"}), canned("fetch_orders", llm.Args{"order_count": 3}))
	if _, _, err := loop.Complete(context.Background(), model, "How many orders does Ada Lovelace have?", tools); err != nil {
		log.Fatal(err)
	}
	if err := model.Close(); err != nil {
		log.Fatal(err)
	}
	return model
}

func TestChecksInTheManual(t *testing.T) {
	model := answeredOrders()
	scenario.Assert(t, model,
		scenario.Calls(
			scenario.Call("resolve_customer"),
			scenario.Call("fetch_orders").With(llm.Args{"customer_id": "C-1007"}),
		),
		scenario.Answer(scenario.Contains("3 recent orders")),
	)

	scenario.Assert(t, model,
		scenario.ErrorsMatch(scenario.Matches(`^Error:`)),
		scenario.CallsInclude(scenario.Call("fetch_orders").Succeeds()),
	)
}

func ExampleEvaluate() {
	model := answeredOrders()
	fetch := scenario.Call("fetch_orders").With(llm.Args{
		"customer_id": scenario.FromResult("resolve_customer", "customer_id"),
		"page":        scenario.Optional(1),
	})
	for _, outcome := range scenario.Evaluate(model, scenario.Times(1, fetch), scenario.MaxSteps(2)) {
		fmt.Println(outcome.Err == nil, outcome.Check)
	}
	// Output:
	// true calls fetch_orders({"customer_id":<customer_id from the result of resolve_customer>,"page":<1 or no such field>}) exactly 1 time
	// false at most 2 model calls
}

func ExampleCustom() {
	smallResults := scenario.Custom("results are small", func(transcript llm.Transcript) error {
		for _, call := range transcript.Calls() {
			if call.Result != nil && len(call.Result.Content) > 4096 {
				return fmt.Errorf("step %d: %s returned too much", call.Step, call.Name)
			}
		}
		return nil
	})
	fmt.Println(scenario.Verify(answeredOrders(), smallResults))
	// Output: <nil>
}
