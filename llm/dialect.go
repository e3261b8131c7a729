package llm

// A Dialect names a provider's wire format.
type Dialect string

// The dialects, and Other for any exchange that is not a model call.
const (
	OpenAIChat      Dialect = "openai-chat"
	OpenAIResponses Dialect = "openai-responses"
	Anthropic       Dialect = "anthropic"
	Gemini          Dialect = "gemini"
	BedrockConverse Dialect = "bedrock-converse"
	Ollama          Dialect = "ollama"
	Other           Dialect = "other"
)

// Native holds what only one dialect understands about a part, such as an item
// id, a citation or a whole server-side tool block.
type Native struct {
	Dialect Dialect `json:"dialect,omitempty"`
	Data    JSON    `json:"data,omitempty"`
}

// For returns the data if it came from d, and "" otherwise.
func (n Native) For(d Dialect) JSON {
	if n.Dialect != d {
		return ""
	}
	return n.Data
}

// Foreign reports whether the part came from a dialect other than d.
func (n Native) Foreign(d Dialect) bool { return n.Dialect != "" && n.Dialect != d }
