package scenario

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/bipartite"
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

func TestTheIndexChangesNoPairing(t *testing.T) {
	spellings := []llm.JSON{`1`, `1.0`, `10e-1`, `"1"`, `0`, `-0.0`, `9007199254740992`, `9007199254740993`, `9007199254740993.0`, `1e400`, `true`, `null`, `"\u0031"`, `[]`, `{}`}
	anyNumber := cmp.Comparer(func(_, _ float64) bool { return true })
	random := rand.New(rand.NewPCG(1, 2))
	// draw returns a value as a call holds it, and a wanted value that often fits it.
	var draw func(depth int, object bool) (llm.JSON, any)
	draw = func(depth int, object bool) (got llm.JSON, want any) {
		switch kind := random.IntN(4); {
		case object || depth > 0 && kind == 0:
			a, wantA := draw(depth-1, false)
			b, wantB := draw(depth-1, false)
			got = `{"a":` + a + `,"b":` + b + `}`
			want = []any{llm.Args{"a": wantA, "b": wantB}, Partial(llm.Args{"b": wantB}), llm.Args{"a": wantA, "b": wantB, "c": Optional(wantA)}}[random.IntN(3)]
		case depth > 0 && kind == 1:
			item, wantItem := draw(depth-1, false)
			got, want = `[`+item+`]`, []any{wantItem}
		default:
			i := random.IntN(len(spellings))
			got, want = spellings[i], spellings[max(0, i-random.IntN(4)/3)]
		}
		others := []any{Anything(), Optional(want), OneOf(2, want), AllOf(want), Not("x"), Equals(want, anyNumber), Equals(2, anyNumber)}
		if i := random.IntN(4 * len(others)); i < len(others) {
			want = others[i]
		}
		return got, want
	}
	paired := 0
	for range 500 {
		arguments, wants := make([]llm.JSON, 6), make([]ExpectedCall, 6)
		for i, j := range random.Perm(len(wants)) {
			got, want := draw(2, true)
			arguments[i], wants[j] = got, Call("lookup").Matching(Equals(want))
		}
		require.NoError(t, validateCalls(wants, false))
		calls, c := lookups(arguments...), &comparison{run: &run{}}
		var missing []string
		for i, j := range bipartite.Match(len(wants), len(calls), func(int) []int { return []int{0, 1, 2, 3, 4, 5} },
			func(i, j int) bool { return wants[i].fits(c, calls[j]) }) {
			if j == bipartite.None {
				missing = append(missing, wants[i].String())
			}
		}
		require.Equal(t, fmt.Sprint(missing), fmt.Sprint(c.run.pairUp(wants, calls, (*ExpectedCall).fits).missing), arguments)
		paired += len(wants) - len(missing)
	}
	assert.InDelta(t, 2000, paired, 700, "many calls must fit, and many not")
}
