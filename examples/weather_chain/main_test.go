package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/provider"
	"github.com/understudy/understudy/scenario"
)

func TestWeatherInEveryDialect(t *testing.T) {
	for _, dialect := range provider.Dialects() {
		t.Run(string(dialect), func(t *testing.T) {
			mock := mockprovider.New(t, script)
			model, err := provider.ForDialect(dialect, "any-model",
				provider.WithHTTPClient(mock.Client()), provider.WithKey(mock.Key("LLM_API_KEY")))
			require.NoError(t, err)
			var out strings.Builder

			require.NoError(t, chat(t.Context(), model, &out))

			scenario.Assert(t, mock,
				scenario.Calls(
					scenario.Call("get_user_city").With(llm.Args{}).Returns("Paris"),
					scenario.Call("get_weather").With(llm.Args{"city": "Paris"}).Returns("sunny"),
				),
				scenario.Answer(scenario.Contains("leave the umbrella")),
			)
			assert.Contains(t, out.String(), "Agent: It is sunny in Paris.\n")

			transcript := mock.Transcript()
			require.Len(t, transcript.Steps, 4)
			followUp := transcript.Steps[3]
			assert.Equal(t, dialect, followUp.Dialect)
			assert.Equal(t, "It is sunny in Paris.", followUp.Request.Messages[5].Text(), "the follow-up carries the first turn")

			usage := transcript.Usage()
			assert.Positive(t, usage.OutputTokens)
			assert.Contains(t, out.String(), fmt.Sprintf("Total usage: %d tokens in, %d out", usage.InputTokens, usage.OutputTokens))
		})
	}
}
