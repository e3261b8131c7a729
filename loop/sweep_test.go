package loop_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/mockprovider"
)

// The texts repeat themselves, so that some cuts fall between two copies.
const sweptAnswer = "Go on. Go on. Très, très, très bien.\n\n"

var sweptScript = mockprovider.Script{
	mockprovider.OnUser("Look").Think("Two lookups.").Say("On it. On it.").Call("a", llm.Args{"n": 1}).Call("b", llm.Args{"n": 2}),
	mockprovider.OnResult("a").Think("Enough.").Say(sweptAnswer),
}

// What no retry mends.
var fatal = []string{"quota", "bad_key", "context_overflow", "invalid_request", "content_filter", "token_limit", "token_limit_in_arguments"}

// A scenario's sweep accepts any error. Here the loop must also recover, and
// run each tool exactly once.
func TestEveryFaultAtEveryPoint(t *testing.T) {
	for _, dialect := range dialects {
		for name, streamed := range map[string]bool{"whole": false, "streamed": true} {
			t.Run(string(dialect)+"/"+name, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) { sweep(t, dialect, streamed) })
			})
		}
	}
}

func sweep(t *testing.T, dialect llm.Dialect, streamed bool) {
	run := func(name string, choose func(mockprovider.Point) (mockprovider.Fault, bool)) {
		model, err := mockprovider.Open(sweptScript, mockprovider.WithDialect(dialect),
			mockprovider.WithPacing(mockprovider.Pacing{ChunkSize: len("Go on. ")}), mockprovider.WithFaults(choose))
		require.NoError(t, err)
		a, runsOfA := echo("a")
		b, runsOfB := echo("b")
		agent := newAgent(t, model, loop.WithTools(a, b))
		var got heard
		if streamed {
			got = listen(agent.Stream(t.Context(), "Look."))
		} else {
			_, _, got.err = agent.Run(t.Context(), "Look.")
		}
		if slices.Contains(fatal, name) {
			_ = model.Close() // rules are left unused
			require.Error(t, got.err, name)
			return
		}
		require.NoError(t, errors.Join(got.err, model.Close()), name)
		assert.Equal(t, sweptAnswer, agent.Report().Text, name)
		assert.Equal(t, sweptAnswer, lastOf(agent.History()).Text(), name)
		assert.Equal(t, [2]int32{1, 1}, [2]int32{runsOfA.Load(), runsOfB.Load()}, name)
		if streamed {
			assert.Equal(t, "On it. On it."+sweptAnswer, got.text, name)
			assert.LessOrEqual(t, strings.Count(got.thinking, "Enough"), 1, name)
		}
	}
	var points [][]mockprovider.Fault
	run("clean", func(p mockprovider.Point) (mockprovider.Fault, bool) {
		points = append(points, p.Faults())
		return mockprovider.Fault{}, false
	})
	require.Len(t, points, 2)
	for i, faults := range points {
		for _, fault := range faults {
			run(fault.String(), func(p mockprovider.Point) (mockprovider.Fault, bool) { return fault, p.Number == i+1 })
		}
	}
}
