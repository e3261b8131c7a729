// Package claude holds what Claude models ask of a request, whether it reaches
// them through the Messages API or through Bedrock's Converse.
package claude

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

const (
	minBudget     = 1024
	answerTokens  = 8192
	claude3Tokens = 4096 // the most that Claude 3 writes
)

// adaptiveOnly matches the models from 4.7 on, which take no thinking budget.
var adaptiveOnly = regexp.MustCompile(`claude-[a-z]+-(4-[7-9]|[5-9])\b`)

// Named reports whether a model id names a Claude model.
func Named(model string) bool { return strings.Contains(model, "claude") }

// Settings are generation settings that Claude accepts together.
type Settings struct {
	MaxTokens   int
	Thinking    *Thinking
	Temperature *float64
}

// Thinking is the request field of that name.
type Thinking struct {
	Type   string `json:"type"`
	Budget int    `json:"budget_tokens,omitzero"`
}

// SettingsFor settles the conflicts in req. A token limit and a forced tool
// outrank thinking, and thinking outranks the temperature.
func SettingsFor(req llm.Request) Settings {
	room := answerTokens
	if strings.Contains(req.Model, "claude-3-") && !strings.Contains(req.Model, "claude-3-7") {
		room = claude3Tokens
	}
	plain := Settings{MaxTokens: cmp.Or(req.MaxTokens, room), Temperature: req.Temperature}
	if req.ThinkingBudget <= 0 {
		return plain
	}
	budget := max(req.ThinkingBudget, minBudget)
	limit := cmp.Or(req.MaxTokens, budget+room)
	switch {
	case adaptiveOnly.MatchString(req.Model):
		return Settings{MaxTokens: limit, Thinking: &Thinking{Type: "adaptive"}}
	case limit <= minBudget || req.ToolChoice.Mode == llm.ChoiceRequired:
		return plain
	}
	return Settings{MaxTokens: limit, Thinking: &Thinking{Type: "enabled", Budget: min(budget, limit-1)}}
}

// System returns the system prompt. Claude has no setting for JSON without a
// schema, so that is asked for in words.
func System(req llm.Request) string {
	if req.Format != nil && req.Format.Schema == "" {
		return wire.JoinSystem(req.System, "Answer with one JSON value and nothing else.")
	}
	return req.System
}
