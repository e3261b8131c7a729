package mockprovider

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/understudy/understudy/llm"
)

func TestAnIndexFindsWhatASearchWould(t *testing.T) {
	text := rapid.StringMatching(`[aé]{0,7}`)
	triggers := rapid.SampledFrom([]func(string) Trigger{OnUser, OnUser, OnResult, OnError, func(string) Trigger { return OnAny() }})
	rapid.Check(t, func(t *rapid.T) {
		var script Script
		var all []int
		for i := range indexFrom {
			script, all = append(script, triggers.Draw(t, "trigger")(text.Draw(t, "subject")).Say("Yes.")), append(all, i)
		}
		latest := latestMessage{Latest: llm.Latest{Text: text.Draw(t, "text")}}
		for _, tool := range rapid.SliceOfN(text, 0, 2).Draw(t, "tools") {
			latest.Results = append(latest.Results, llm.Answered{Call: llm.ToolCall{Name: tool}, Result: llm.ToolResult{IsError: len(tool) > 3}})
		}
		latest.fromUser = len(latest.Results) == 0
		assert.Equal(t, script.matches(all, llm.Request{}, latest), script.matches(newIndex(script).candidates(latest), llm.Request{}, latest))
	})
}
