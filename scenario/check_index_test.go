package scenario

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"

	"github.com/understudy/understudy/llm"
)

func lookups(arguments ...llm.JSON) []*madeCall {
	calls := make([]llm.Call, len(arguments))
	for i := range calls {
		calls[i] = llm.Call{Step: 1, Name: "lookup", Arguments: arguments[i], Result: &llm.ToolResult{}}
	}
	return decodeCalls(calls)
}

func TestEveryCallThatFitsIsACandidate(t *testing.T) {
	calls := lookups(`{}`, `{"a":1}`, `{"a":1.0,"b":"x"}`, `{"a":"1"}`, `{"a":null}`, `{"a":[1,1,true]}`, `{"a":{"b":"x","c":2}}`,
		`{"a":9007199254740993}`, `{"a":"{\"b\":2}"}`, `{"a":`)
	index, c := indexCalls(calls), &comparison{run: &run{}}
	anyNumber := cmp.Comparer(func(_, _ float64) bool { return true })
	for _, value := range []any{
		1, "1", nil, []any{1, Anything(), true}, int64(9007199254740993), Partial(llm.Args{"b": "x"}), llm.Args{"b": "x", "c": 2, "d": Optional(3)},
		Optional(7), Absent(), Not(1), OneOf(7, "1"), AllOf(1), Equals(7, anyNumber), JSON(llm.Args{"b": 2}), Contains("b"),
	} {
		for _, want := range []ExpectedCall{Call("lookup").With(llm.Args{"a": value}), Call("lookup").WithPartial(llm.Args{"a": value})} {
			fitting := 0
			for j, call := range calls {
				if want.fits(c, call) {
					fitting++
					assert.Contains(t, index.candidates(&want), j, "%s on %s", want, call.Arguments)
				}
			}
			assert.Positive(t, fitting, "%s", want)
		}
	}
}

func TestPairingTriesOnlyCallsWithTheWantedValues(t *testing.T) {
	const n = 500
	var arguments []llm.JSON
	var wants []ExpectedCall
	for i := range n {
		arguments = append(arguments, llm.JSON(fmt.Sprintf(`{"kind":"order","filter":{"id":%d}}`, i)))
		wants = append(wants, Call("lookup").With(llm.Args{"kind": "order", "filter": llm.Args{"id": n - i}}))
	}
	tries := 0
	p := (&run{}).pairUp(wants, lookups(arguments...), func(want *ExpectedCall, c *comparison, call *madeCall) bool {
		tries++
		return want.fits(c, call)
	})
	assert.Len(t, p.missing, 1)
	assert.Len(t, p.surplus, 1)
	assert.LessOrEqual(t, tries, n)
}
