// Multi_round_tools feeds one tool's result to the next, then prints the
// transcript and the checks that held on it.
package main

import (
	"context"
	"fmt"
	"io"

	"github.com/understudy/understudy/examples/internal/demo"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/scenario"
)

const question = "How many orders does Ada Lovelace have?"

// The script holds no customer id and no count: both come from the tools.
var script = mockprovider.Script{
	mockprovider.OnUser("Ada Lovelace").Call("resolve_customer", llm.Args{"name": "Ada Lovelace"}),
	mockprovider.OnResult("resolve_customer").Call("fetch_orders", llm.Args{"customer_id": "${result.customer_id}"}),
	mockprovider.OnResult("fetch_orders").Say("Customer ${args.customer_id} has ${result.order_count} recent orders."),
}

var checks = []scenario.Check{
	scenario.Calls(
		scenario.Call("resolve_customer").With(llm.Args{"name": "Ada Lovelace"}),
		scenario.Call("fetch_orders").With(llm.Args{"customer_id": "C-1007"}),
	),
	scenario.Answer(scenario.Contains("3 recent orders")),
}

func main() { demo.Main(script, run) }

func run(ctx context.Context, model demo.Model, out io.Writer) error {
	if _, err := ask(ctx, model, shop{customerID: "C-1007", orders: 3}); err != nil {
		return err
	}
	text := fmt.Sprintf("%v\nChecks that held:\n", model.Transcript())
	for _, outcome := range scenario.Evaluate(model, checks...) {
		if outcome.Err != nil {
			return outcome.Err
		}
		text += "  ok  " + outcome.Check + "\n"
	}
	_, err := io.WriteString(out, text)
	return err
}

func ask(ctx context.Context, model llm.Provider, s shop) (string, error) {
	answer, _, err := loop.Complete(ctx, model, question,
		loop.WithSystem(`Use the tools, then answer "Customer ID has N recent orders."`),
		loop.WithTools(
			loop.NewTool("resolve_customer", "Find a customer by name.", s.resolveCustomer),
			loop.NewTool("fetch_orders", "Count a customer's recent orders.", s.fetchOrders),
		),
	)
	return answer, err
}
