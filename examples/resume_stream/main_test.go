package main

import (
	"io"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/scenario"
)

func TestSurvivesA503AndACutStream(t *testing.T) {
	const conclusion = "The logs of checkout say: connection pool exhausted since deploy 412. " +
		"Roll back that deploy, raise the pool size, and alert on pool saturation."
	// In virtual time, the waits between attempts cost nothing.
	synctest.Test(t, func(t *testing.T) {
		model := mockprovider.New(t, script, mockprovider.WithDialect(llm.OpenAIChat))
		var out strings.Builder

		require.NoError(t, run(t.Context(), model, &out))

		scenario.Assert(t, model,
			scenario.Calls(
				scenario.Call("query_metrics").With(llm.Args{"metric": "http_5xx_rate"}),
				scenario.Call("search_logs").With(llm.Args{"service": "checkout"}),
			),
			scenario.Answer(scenario.Equals(conclusion)),
			scenario.MaxSteps(maxSteps),
		)
		assert.True(t, strings.HasPrefix(out.String(), "Question: "+question+"\n"))
		assert.Contains(t, out.String(), "\n"+conclusion+"\n\nFinished in 3 of at most 8 steps.\n")
		assert.Regexp(t, `Step 1 was retried .*HTTP 503.*\nStep 3 was continued`, out.String())
	})
}

func TestStopsAModelThatNeverConcludes(t *testing.T) {
	model := mockprovider.New(t, mockprovider.Script{
		mockprovider.OnAny().Call("search_logs", llm.Args{"service": "checkout"}),
	})

	var end *loop.Error
	require.ErrorAs(t, run(t.Context(), model, io.Discard), &end)

	assert.Equal(t, loop.StepLimit, end.Reason)
	assert.Len(t, model.Transcript().Steps, maxSteps)
}
