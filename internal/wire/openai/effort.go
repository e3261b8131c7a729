package openai

// OpenAI takes a level of effort where other providers take a number of tokens.
const (
	minimalBudget = 512
	lowBudget     = 2048
	mediumBudget  = 8192
	highBudget    = 24576
)

// Effort returns the reasoning effort for a thinking budget, or "" for none.
// It keeps to the three levels that every reasoning model takes.
func Effort(budget int) string {
	switch {
	case budget <= 0:
		return ""
	case budget <= lowBudget:
		return "low"
	case budget <= mediumBudget:
		return "medium"
	}
	return "high"
}

// Budget is the reverse of [Effort].
func Budget(effort string) int {
	switch effort {
	case "minimal":
		return minimalBudget
	case "low":
		return lowBudget
	case "medium":
		return mediumBudget
	case "high", "xhigh", "max":
		return highBudget
	}
	return 0
}
