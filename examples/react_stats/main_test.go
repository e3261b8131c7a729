package main

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/scenario"
)

func TestStats(t *testing.T) {
	// In virtual time, a slow model costs nothing and the times are exact.
	synctest.Test(t, func(t *testing.T) {
		model := mockprovider.New(t, script, mockprovider.WithPacing(mockprovider.Pacing{FirstToken: 3 * time.Second}))
		start := time.Now()
		var out strings.Builder

		require.NoError(t, run(t.Context(), model, &out))

		scenario.Assert(t, model,
			scenario.SystemPrompt(scenario.Equals(system)),
			scenario.Calls(scenario.Call("get_weather").With(llm.Args{"city": "Karachi"})),
			scenario.Answer(scenario.Equals("It is 32°C and sunny in Karachi.")),
		)
		assert.Contains(t, out.String(), "Answer: It is 32°C and sunny in Karachi.\n\nSteps: 2\nTool calls: 1\nErrors: 0\n")
		assert.Contains(t, out.String(), "Start: "+start.Format(time.RFC3339Nano))
		assert.Contains(t, out.String(), "End: "+start.Add(6*time.Second).Format(time.RFC3339Nano))
	})
}
