package sdk_test

import (
	"context"
	"crypto/rand"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/examples/sdk/support"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/scenario"
)

func TestOrdersStreamedAndNot(t *testing.T) { testOrders(t, "C-1007") }

// The script names no id: it passes on whatever resolve_customer returns.
func TestOrdersWithRandomID(t *testing.T) { testOrders(t, "C-"+rand.Text()) }

func testOrders(t *testing.T, customerID string) {
	sdks := map[string]func(context.Context, scenario.Endpoint, ...support.Option) (string, error){
		"openai": func(ctx context.Context, model scenario.Endpoint, opts ...support.Option) (string, error) {
			return support.Ask(ctx, newOpenAI(model), question, opts...)
		},
		"anthropic": func(ctx context.Context, model scenario.Endpoint, opts ...support.Option) (string, error) {
			return support.AskAnthropic(ctx, newAnthropic(model), question, opts...)
		},
	}
	for sdk, ask := range sdks {
		for mode, opts := range map[string][]support.Option{"whole": nil, "streamed": {support.Streamed()}} {
			t.Run(sdk+"/"+mode, func(t *testing.T) {
				model := mockprovider.New(t, script)

				answer, err := ask(t.Context(), model, append(opts, support.WithCustomerID(customerID))...)
				require.NoError(t, err)
				assert.Equal(t, "Customer "+customerID+" has 3 recent orders.", answer)

				scenario.Assert(t, model,
					scenario.Calls(
						scenario.Call("resolve_customer"),
						scenario.Call("fetch_orders").With(llm.Args{"customer_id": customerID}),
					),
					scenario.Answer(scenario.Contains("3 recent orders")),
				)
			})
		}
	}
}
