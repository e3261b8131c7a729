package llm

// A Response is the model's reply to one [Request].
type Response struct {
	ID      string
	Model   string
	Message Message
	Stop    StopReason // empty if the reply broke off
	Usage   Usage
}

// A StopReason says why the model stopped.
type StopReason string

// The stop reasons. A reason that is not listed keeps the provider's own word.
const (
	StopEnd           StopReason = "end"            // the answer is finished
	StopToolCalls     StopReason = "tool_calls"     // the model waits for tool results
	StopTokenLimit    StopReason = "token_limit"    // the reply was cut at a token limit
	StopContentFilter StopReason = "content_filter" // the provider withheld the rest
	StopRefusal       StopReason = "refusal"        // the model declined
	StopPause         StopReason = "pause"          // send the conversation back to go on
	StopMalformedCall StopReason = "malformed_call" // the provider could not parse the model's call
)

// Usage counts tokens. InputTokens includes the cached ones and OutputTokens
// the reasoning ones, whichever way the provider reports them.
type Usage struct {
	InputTokens      int `json:"input_tokens"`
	OutputTokens     int `json:"output_tokens"`
	CachedTokens     int `json:"cached_tokens,omitempty"`
	CacheWriteTokens int `json:"cache_write_tokens,omitempty"`
	ReasoningTokens  int `json:"reasoning_tokens,omitempty"`
}

// Total returns input and output tokens together.
func (u Usage) Total() int { return u.InputTokens + u.OutputTokens }

// Add returns the sum of u and v.
func (u Usage) Add(v Usage) Usage {
	u.InputTokens += v.InputTokens
	u.OutputTokens += v.OutputTokens
	u.CachedTokens += v.CachedTokens
	u.CacheWriteTokens += v.CacheWriteTokens
	u.ReasoningTokens += v.ReasoningTokens
	return u
}
