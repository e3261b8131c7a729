package scenario_test

import (
	"strings"
	"testing"

	"github.com/sebdah/goldie/v2"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/llm"
	. "github.com/understudy/understudy/scenario" //nolint:revive // the checks read as sentences
)

func TestFailureMessages(t *testing.T) {
	resolve, fetch := Call("resolve_customer"), Call("fetch_orders")
	ping, long := did("ping", "{}"), strings.Repeat("All work and no play. ", 40)
	for name, err := range map[string]error{
		"wrong_order":    Verify(playOrders(), Calls(fetch, resolve)),
		"wrong_argument": Verify(playOrders(), Calls(resolve, fetch.With(llm.Args{"customer_id": "C-2001"}))),
		"wrong_answer":   Verify(playOrders(), Answer(Contains("4 recent orders"))),
		"long_answer":    Verify(play("Go.").says(long+"The end."), Answer(Equals(long+"More."))),
		"missing_call":   Verify(playOrders(), Calls(resolve, fetch, Call("delete_custome"))),
		"surplus_call":   Verify(play("Go.").turn(ping, ping, ping).says("Done."), Calls(Call("ping"))),
		"any_order":      Verify(playOrders(), CallsInAnyOrder(fetch.With(llm.Args{"customer_id": "C-1"}), Call("delete_customer"))),
		"in_order":       Verify(playOrders(), CallsInOrder(fetch, resolve)),
		"together":       Verify(playOrders(), Calls(Together(resolve, fetch))),
		"data_flow":      Verify(playOrders(), CallsInclude(fetch.With(llm.Args{"customer_id": FromResult("resolve_customer", "tier")}))),
		"undecidable":    Verify(calling(ping.unflagged("pong")), Calls(Call("ping").Succeeds())),
		"unanswered":     Verify(play("Go.").turn(ping.unanswered()), Calls(Call("ping"))),
		"no_traffic":     Verify(&played{}, Never(Call("delete"))),
		"not_offered":    Verify(playOrders(), Never(Call("delete_customers"))),
		"several":        Verify(playOrders(), Never(fetch), MaxSteps(2), Model("large")),
		"conversation":   Verify(playOrders().and(calling(ping)), Conversation("Go.", Times(2, Call("ping")))),
	} {
		t.Run(name, func(t *testing.T) {
			require.Error(t, err)
			goldie.New(t, goldie.WithFixtureDir("testdata/failures")).Assert(t, name, []byte(err.Error()+"\n"))
		})
	}
}
