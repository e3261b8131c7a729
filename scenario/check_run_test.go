package scenario

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/llm"
)

func TestRunnersViewOfARun(t *testing.T) {
	ask := llm.UserMessage("Pay.")
	pay := llm.Message{Role: llm.RoleAssistant, Parts: []llm.Part{llm.ToolCall{ID: "1", Name: "pay", Arguments: "{}"}}}
	paid := llm.Message{Role: llm.RoleTool, Parts: []llm.Part{llm.ToolResult{CallID: "1", Content: "ok", Unflagged: true}}}
	transcript := llm.Transcript{Steps: []llm.Step{
		{Request: llm.Request{Messages: []llm.Message{ask}}, Response: llm.Response{Message: pay}},
		{Request: llm.Request{Messages: []llm.Message{ask, pay, paid}}, Response: llm.Response{Message: llm.AssistantMessage("model")}},
	}}
	checks := []Check{Calls(Call("pay").Succeeds()), Answer(Equals("agent"))}

	assert.NoError(t, (&run{transcript: transcript, answer: new("agent"), loopErrors: true}).verify(checks))
	assert.ErrorContains(t, (&run{transcript: transcript, answer: new("agent")}).verify(checks), "undecidable")
	assert.NoError(t, (&run{transcript: transcript, answer: new("agent")}).verify(answerChecks(checks)))
	assert.ErrorContains(t, (&run{transcript: transcript, answer: new("")}).verify(answerChecks(checks)), "the agent returned the wrong answer")
}

// A value equals its own spelling, and a comparison never panics.
func FuzzCompare(f *testing.F) {
	f.Add(`{"a":[1.50,-0,1e400,0.00012345678901234567890123]}`, `{"a":{}}`)
	f.Add(`"`+strings.Repeat("é", 150)+`a"`, `"`+strings.Repeat("é", 150)+`"`)
	f.Fuzz(func(t *testing.T, a, b string) {
		want, err := decode(llm.JSON(a))
		if err != nil {
			return
		}
		again, err := decode(llm.JSON(spell(want)))
		require.NoError(t, err)
		require.True(t, (&comparison{}).equal(want, again))
		require.Equal(t, (&comparison{}).equal(want, prose(b)), (&comparison{explain: true}).equal(want, prose(b)))
	})
}
