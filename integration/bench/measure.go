package main

import (
	"cmp"
	"context"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// The names of the contenders.
const (
	us     = "understudy"
	goVCR  = "go-vcr"
	aimock = "aimock"
	floor  = "floor"
)

// A bench is one section's run.
type bench struct {
	*testing.T
	settings
	programs *programs
	table    table
}

// A contender does the work once, and returns an error if its answer was wrong.
type contender struct {
	name  string
	run   func() error
	clock func() time.Duration // nil for this process's CPU time
}

// A series is what one run cost a contender in each of its turns.
type series []time.Duration

func (s series) String() string { return duration(median(s)) }

// over returns how many times other's cost this is. It compares turn by turn,
// since the machine's speed changes less within a round than between them.
func (s series) over(other series) float64 {
	ratios := make([]float64, len(s))
	for i := range s {
		ratios[i] = ratio(s[i], other[i])
	}
	return median(ratios)
}

// measure lets the contenders take turns.
func (b *bench) measure(contenders ...contender) []series {
	const slow, roundsIfSlow = time.Second, 3
	rounds := b.rounds
	runs := make([]int, len(contenders))
	for i, c := range contenders {
		if b.only != "" && b.only != c.name {
			continue
		}
		began := time.Now() // a batch that only warms up, and finds how many runs fill one
		for ; runs[i] == 0 || time.Since(began) < b.batch; runs[i]++ {
			require.NoError(b, c.run(), c.name)
		}
		if time.Since(began) > b.batch+slow {
			rounds = min(rounds, roundsIfSlow)
		}
	}
	samples := make([]series, len(contenders))
	for range rounds {
		for i, c := range contenders {
			samples[i] = append(samples[i], b.sample(c, runs[i]))
		}
	}
	return samples
}

// sample starts and ends with a collection, so a contender pays for all its own garbage and no other.
func (b *bench) sample(c contender, runs int) time.Duration {
	if runs == 0 {
		return 0
	}
	clock := c.clock
	if clock == nil {
		clock = ownCPU
	}
	runtime.GC()
	began := clock()
	pprof.Do(b.Context(), pprof.Labels("contender", c.name), func(context.Context) {
		for range runs {
			if err := c.run(); err != nil {
				b.Fatalf("%s: %v", c.name, err)
			}
		}
	})
	if c.clock == nil {
		runtime.GC()
	}
	return (clock() - began) / time.Duration(runs)
}

// cost is measure for work that has no peer.
func (b *bench) cost(run func() error) series {
	return b.measure(contender{name: us, run: run})[0]
}

// allocated returns the bytes that one run allocates. It takes the least of
// several with no collection between, since that would empty the buffer pools.
func (b *bench) allocated(run func() error) int {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	totals := make([]int, 3)
	for i := range totals {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		require.NoError(b, run())
		runtime.ReadMemStats(&after)
		totals[i] = int(after.TotalAlloc - before.TotalAlloc)
	}
	return slices.Min(totals)
}

func (b *bench) wants(row string) bool { return b.rows.MatchString(row) }

func median[N cmp.Ordered](values []N) N {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}
