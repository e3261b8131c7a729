package bedrock

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire/claude"
	"github.com/understudy/understudy/internal/wire/openai"
	"github.com/understudy/understudy/llm"
)

// Converse has no setting for thinking. Each maker has its own, which travels
// in additionalModelRequestFields.

func decodeBudget(fields gjson.Result) int {
	if budget := cmp.Or(fields.Get("thinking.budget_tokens").Int(), fields.Get("reasoning_config.budget_tokens").Int()); budget > 0 {
		return int(budget)
	}
	return openai.Budget(cmp.Or(fields.Get("reasoningConfig.maxReasoningEffort").Str, fields.Get("reasoning_effort").Str))
}

// encodeSettings leaves the budget out for a model whose setting is not known.
func encodeSettings(req llm.Request) (inference inferenceBody, makerFields llm.JSON) {
	inference = inferenceBody{req.MaxTokens, req.Temperature}
	switch {
	case req.ThinkingBudget <= 0:
	case claude.Named(req.Model):
		if settings := claude.SettingsFor(req); settings.Thinking != nil {
			return inferenceBody{MaxTokens: settings.MaxTokens}, llm.JSON(`{"thinking":` + jsonx.MustMarshal(settings.Thinking) + `}`)
		}
	case strings.Contains(req.Model, "amazon.nova-2"):
		return inference, llm.JSON(`{"reasoningConfig":{"type":"enabled","maxReasoningEffort":"` + openai.Effort(req.ThinkingBudget) + `"}}`)
	case strings.Contains(req.Model, "openai."):
		return inference, llm.JSON(`{"reasoning_effort":"` + openai.Effort(req.ThinkingBudget) + `"}`)
	}
	return inference, ""
}
