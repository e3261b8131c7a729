package bipartite

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func upTo(n int) func(int) []int {
	all := make([]int, n)
	for j := range all {
		all[j] = j
	}
	return func(int) []int { return all }
}

func TestMatchIsAsLargeAsExhaustiveSearchFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		left, right, graph := random.IntN(8), random.IntN(8), random.Uint64()&random.Uint64()
		fits := func(i, j int) bool { return graph>>(i*8+j)&1 == 1 }
		var best func(i, taken int) int
		best = func(i, taken int) int {
			if i == left {
				return 0
			}
			most := best(i+1, taken)
			for j := range right {
				if taken>>j&1 == 0 && fits(i, j) {
					most = max(most, 1+best(i+1, taken|1<<j))
				}
			}
			return most
		}
		taken := map[int]bool{}
		for i, j := range Match(left, right, upTo(right), fits) {
			if j != None {
				require.True(t, fits(i, j) && !taken[j])
				taken[j] = true
			}
		}
		require.Len(t, taken, best(0, 0), "graph %x", graph)
	}
}

func TestMatchWhereGreedyChoicesAreAllWrong(t *testing.T) {
	const n = 300
	tries := 0
	partners := Match(n, n, upTo(n), func(i, j int) bool { tries++; return j < n-i })
	assert.NotContains(t, partners, None)
	assert.LessOrEqual(t, tries, 2*n*n)
}
