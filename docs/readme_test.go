package docs_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/scenario"
)

func TestTheReadmeShowsARealFailure(t *testing.T) {
	model := mockprovider.New(t, mockprovider.Script{
		mockprovider.OnUser("Ada Lovelace").Call("resolve_customer", llm.Args{"name": "Ada Lovelace"}),
		mockprovider.OnResult("resolve_customer").Call("fetch_orders", llm.Args{"customer_id": "${result.customer_id}"}),
		mockprovider.OnResult("fetch_orders").Say("Customer ${args.customer_id} has ${result.order_count} recent orders."),
	})
	tool := func(name, result string) loop.Tool {
		return loop.Tool{Name: name, Run: func(context.Context, llm.JSON) (string, error) { return result, nil }}
	}
	_, _, err := loop.Complete(t.Context(), model, "How many orders does Ada Lovelace have?",
		loop.WithTools(tool("resolve_customer", `{"customer_id":"C-2001"}`), tool("fetch_orders", `{"order_count":3}`)))
	require.NoError(t, err)

	err = scenario.Verify(model, scenario.Calls(scenario.Call("resolve_customer"), scenario.Call("fetch_orders").With(llm.Args{"customer_id": "C-1007"})))
	require.Error(t, err)
	_, rest, _ := strings.Cut(read(t, "../README.md"), "```text\n")
	shown, _, _ := strings.Cut(rest, "\n```")
	assert.Contains(t, err.Error(), shown)
	assert.Contains(t, shown, "C-2001")
}
