package claude

import "github.com/understudy/understudy/llm"

// DecodeStop reads the stop reasons that both APIs use, and keeps any other word.
func DecodeStop(reason string) llm.StopReason {
	switch reason {
	case "end_turn", "stop_sequence":
		return llm.StopEnd
	case "tool_use":
		return llm.StopToolCalls
	case "max_tokens", "model_context_window_exceeded":
		return llm.StopTokenLimit
	}
	return llm.StopReason(reason)
}

// EncodeStop is the reverse of [DecodeStop].
func EncodeStop(stop llm.StopReason) string {
	switch stop {
	case llm.StopEnd:
		return "end_turn"
	case llm.StopToolCalls:
		return "tool_use"
	case llm.StopTokenLimit:
		return "max_tokens"
	}
	return string(stop)
}
