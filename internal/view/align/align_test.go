package align_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/understudy/understudy/internal/view/align"
)

// matches checks that an alignment holds each item once and in order, and counts its pairs.
func matches(t require.TestingT, a, b []int) (n int) {
	var gotA, gotB []int
	for _, p := range align.By(a, b, func(x, y int) bool { return x == y }) {
		if p.A != align.None {
			require.Equal(t, len(gotA), p.A)
			gotA = append(gotA, a[p.A])
		}
		if p.B != align.None {
			require.Equal(t, len(gotB), p.B)
			gotB = append(gotB, b[p.B])
		}
		if p.Both() {
			require.Equal(t, a[p.A], b[p.B])
			n++
		}
	}
	require.True(t, slices.Equal(a, gotA) && slices.Equal(b, gotB))
	return n
}

func longestCommon(a, b []int) int {
	row := make([]int, len(b)+1)
	for _, x := range a {
		above := slices.Clone(row)
		for j, y := range b {
			if row[j+1] = max(row[j], above[j+1]); x == y {
				row[j+1] = above[j] + 1
			}
		}
	}
	return row[len(b)]
}

func TestPairsAsManyAsPossible(t *testing.T) {
	sequences := rapid.SliceOfN(rapid.IntRange(0, 3), 0, 12)
	for seed := range 1000 {
		a, b := sequences.Example(2*seed), sequences.Example(2*seed+1)
		require.Equal(t, longestCommon(a, b), matches(t, a, b), "%v and %v", a, b)
	}
}

func TestLooserLikenessFillsTheGaps(t *testing.T) {
	got := align.By([]string{"a", "b", "c"}, []string{"x", "a", "y", "B", "c"}, func(a, b string) bool { return a == b }, strings.EqualFold)
	assert.Equal(t, []align.Pair{{A: align.None, B: 0}, {A: 0, B: 1}, {A: align.None, B: 2}, {A: 1, B: 3}, {A: 2, B: 4}}, got)
}

func TestSequencesFarApart(t *testing.T) {
	var a, everyOther, extra []int
	for i := range 2000 {
		a, everyOther, extra = append(a, i), append(everyOther, i*(1-i%2*2)), append(extra, -1-i)
	}
	assert.Equal(t, 1000, matches(t, a, everyOther))
	assert.Equal(t, 0, matches(t, a, extra))
	assert.Equal(t, 2000, matches(t, a, slices.Concat(a[:100], extra, a[100:])))
}
