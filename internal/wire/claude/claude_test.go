package claude_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/wire/claude"
	"github.com/understudy/understudy/llm"
)

func TestSettings(t *testing.T) {
	enabled := func(budget int) *claude.Thinking { return &claude.Thinking{Type: "enabled", Budget: budget} }
	for name, c := range map[string]struct {
		req  llm.Request
		want claude.Settings
	}{
		"default":      {llm.Request{Temperature: new(0.5)}, claude.Settings{MaxTokens: 8192, Temperature: new(0.5)}},
		"Claude 3":     {llm.Request{Model: "claude-3-haiku-20240307"}, claude.Settings{MaxTokens: 4096}},
		"small budget": {llm.Request{ThinkingBudget: 10, Temperature: new(0.5)}, claude.Settings{MaxTokens: 9216, Thinking: enabled(1024)}},
		"tight limit":  {llm.Request{Model: "claude-opus-4-20250514", ThinkingBudget: 5000, MaxTokens: 2000}, claude.Settings{MaxTokens: 2000, Thinking: enabled(1999)}},
		"no room":      {llm.Request{ThinkingBudget: 5000, MaxTokens: 1024}, claude.Settings{MaxTokens: 1024}},
		"forced tool":  {llm.Request{ThinkingBudget: 5000, ToolChoice: llm.ToolChoice{Mode: llm.ChoiceRequired}}, claude.Settings{MaxTokens: 8192}},
		"newer model":  {llm.Request{Model: "claude-opus-4-8", ThinkingBudget: 2000}, claude.Settings{MaxTokens: 10192, Thinking: &claude.Thinking{Type: "adaptive"}}},
	} {
		assert.Equal(t, c.want, claude.SettingsFor(c.req), name)
	}
}

func TestOutputSchemaClosesEveryOpenObject(t *testing.T) {
	closed, err := claude.OutputSchema(` { "type": "object", "properties": {
		"a": {"anyOf": [ {"type": "null"}, {"type": "object"} ]},
		"b": {"type": "array", "items": {"type": "object", "default": {"type": "object"}}},
		"c": {"type": "object", "additionalProperties": true} } } `)
	require.NoError(t, err)
	assert.JSONEq(t, `{"type": "object", "additionalProperties": false, "properties": {
		"a": {"anyOf": [{"type": "null"}, {"type": "object", "additionalProperties": false}]},
		"b": {"type": "array", "items": {"type": "object", "default": {"type": "object"}, "additionalProperties": false}},
		"c": {"type": "object", "additionalProperties": true}}}`, string(closed))

	_, err = claude.OutputSchema(`[`)
	assert.ErrorContains(t, err, "not a JSON object")
}
