package sdk_test

import (
	"testing"

	"github.com/understudy/understudy/examples/internal/frommock"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/scenario"
)

const question = "How many orders does Ada Lovelace have?"

// checks hold through every SDK, and leave a real model its own wording.
var checks = []scenario.Check{
	scenario.Calls(
		scenario.Call("resolve_customer"),
		scenario.Call("fetch_orders").With(llm.Args{"customer_id": "C-1007"}),
	),
	scenario.Answer(scenario.Matches(`\b(3|three)\b`)),
}

var orders = scenario.Scenario{Prompt: question, Script: script, Expect: checks}

// TestMain only adds the flag -record-from-mock. Your own tests need no TestMain.
func TestMain(m *testing.M) { frommock.Run(m, script) }
