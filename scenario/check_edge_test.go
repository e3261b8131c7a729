package scenario_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/mockprovider"
	. "github.com/understudy/understudy/scenario" //nolint:revive // the checks read as sentences
)

func TestNullIsNotAZeroValue(t *testing.T) {
	with := func(m Matcher) Check { return Calls(Call("pay").With(llm.Args{"amount": m})) }
	run := calling(did("pay", `{"amount":null}`))
	failsWith(t, run, with(Satisfies("at most 100", func(n int) bool { return n <= 100 })), "It is not a int")
	holds(t, run, with(Satisfies("unset", func(n *int) bool { return n == nil })))
}

func TestAMisspeltArgumentCannotBeForbidden(t *testing.T) {
	offering := func(schema llm.JSON) *played {
		p := play("Go.")
		p.request.Tools = []llm.Tool{{Name: "delete", Schema: schema}}
		return p
	}
	const schema = `{"type":"object","properties":{"force":{"type":"boolean"}}}`
	run, typo := offering(schema).each(did("delete", `{"force":true}`)).says("Done."), Call("delete").WithPartial(llm.Args{"forse": true})
	failsWith(t, run, Never(typo), "could not have failed", `did you mean "force"?`)
	failsWith(t, run, AtMost(1, Call("delete").With(llm.Args{"forse": true})), "could not have failed")
	holds(t, run, Never(Call("delete").WithPartial(llm.Args{"force": false, "old": Absent()})))
	holds(t, offering(schema).each(did("delete", `{"forse":false}`)).says("Done."), Never(typo))
	holds(t, offering(`{"type":"object"}`).says("Done."), Never(typo))
	holds(t, offering(`{"properties":{"force":{}},"additionalProperties":true}`).says("Done."), Never(typo))
}

func TestATurnsArgumentMayComeFromAnEarlierTurn(t *testing.T) {
	fetches := func(id string) Scenario {
		return Scenario{
			Turns: []Turn{{Prompt: "Who is Ada?"}, {Prompt: "And her orders?", Expect: []Check{
				Calls(Call("fetch_orders").With(llm.Args{"customer_id": FromResult("resolve_customer", "customer_id")})),
			}}},
			Script: mockprovider.Script{
				mockprovider.OnUser("Ada").Call("resolve_customer", nil),
				mockprovider.OnUser("orders").Call("fetch_orders", llm.Args{"customer_id": id}),
				mockprovider.OnAny().Say("Done."),
			},
		}
	}
	for _, model := range modelOf {
		require.NoError(t, fetches("C-1007").Play(context.Background(), Loop(model, orderTools)).Err)
		assert.ErrorContains(t, fetches("C-2001").Play(context.Background(), Loop(model, orderTools)).Err, `hold: "C-1007"`)
	}
}

func TestOnlyAVeryLongTrajectoryIsFolded(t *testing.T) {
	failure := func(steps int) string {
		p := play("Go.", "ping")
		for i := 1; i < steps; i++ {
			p.turn(did("ping", llm.JSON(fmt.Sprintf(`{"n":%d}`, i))))
		}
		err := Verify(p.says("Done."), Never(Call("ping").With(llm.Args{"n": steps / 2})), MaxSteps(7))
		require.Error(t, err)
		return err.Error()
	}
	assert.Equal(t, 100, strings.Count(failure(100), "\n  step ")+strings.Count(failure(100), "\n> step ")-1)

	long := failure(2000)
	assert.Less(t, strings.Count(long, "\n"), 200)
	for _, kept := range []string{
		"user: Go.", "> step 8   <-- here [2]", `>   call ping: {"n":1000}   <-- here [1]`, "assistant: Done.",
		"\n  … steps 14 to 994 are left out …\n  step 995\n", "\n  … steps 1006 to 1995 are left out …\n",
	} {
		assert.Contains(t, long, kept)
	}
}
