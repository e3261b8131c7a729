package behaviour

import "github.com/understudy/understudy/llm"

// A responseShape says which fields of a response need no further look, because
// a decoder reads them or they say nothing. Any other field counts.
type responseShape struct {
	wrappers []string // outside the message, and hold more that is outside it
	outside  []string // outside the message, and need no look
	holders  []string // hold the model's message
	within   []string // in the message and read, but may hold others that are not
	read     []string // in the message, and need no look
}

var responseShapes = map[llm.Dialect]responseShape{
	llm.OpenAIChat: {
		outside: []string{
			"finish_reason", "native_finish_reason", "stop_reason", "matched_stop", "text", "token_ids", "prompt_token_ids", "prompt_logprobs", "seed",
			"system_fingerprint", "generationId", "provider", "provider_metadata", "x_groq", "timings", "time_info", "latency_checkpoint", "usage_breakdown",
			"prompt_filter_results", "prompt_annotations", "content_filter_results", "content_filter_result", "content_filter_offsets",
		},
		holders: []string{"delta", "message"},
		within:  []string{"content", "tool_calls", "function", "reasoning_details"},
		read: []string{
			"refusal", "reasoning", "reasoning_content", "function_call", "custom", "audio", "extra_content", "executed_tools", "name", "arguments",
			"closed", "channel", "token_id", "provider_metadata", // the last holds a gateway's costs and timings
		},
	},
	llm.OpenAIResponses: {
		wrappers: []string{"response", "incomplete_details"},
		outside: []string{
			"reason", "completed_at", "billing", "tool_usage", "content_filters",
			"sequence_number", "output_index", "content_index", "item_id", "delta", "part", "arguments", "output_text",
			// A response repeats its request's settings.
			"background", "conversation", "frequency_penalty", "instructions", "max_output_tokens", "max_tool_calls", "parallel_tool_calls",
			"presence_penalty", "previous_response_id", "prompt", "prompt_cache_key", "prompt_cache_options", "prompt_cache_retention", "reasoning",
			"safety_identifier", "store", "temperature", "text", "tool_choice", "tools", "top_logprobs", "top_p", "truncation", "user",
		},
		holders: []string{"output", "item"},
		within:  []string{"content", "summary"},
		read:    []string{"refusal", "name", "arguments", "input", "status", "logprobs"},
	},
	llm.Anthropic: {
		wrappers: []string{"message"},
		outside:  []string{"stop_reason", "container", "amazon-bedrock-invocationMetrics"},
		holders:  []string{"content", "content_block", "delta"},
		read:     []string{"thinking", "name", "input", "partial_json", "citation", "text", "caller"},
	},
	llm.Gemini: {
		wrappers: []string{"groundingMetadata", "urlContextMetadata", "promptFeedback"},
		outside: []string{
			"finishReason", "finishMessage", "usageMetadata", "tokenCount", "webSearchQueries", "groundingChunks", "urlMetadata",
			"responseId", "createTime", "modelVersion", "modelStatus", "turnToken", "continuationToken", "googleMapsWidgetContextToken", "searchEntryPoint",
			"avgLogprobs", "logprobsResult", "safetyRatings", "retrievalMetadata",
		},
		holders: []string{"content"},
		within:  []string{"parts", "functionCall", "inlineData", "fileData"},
		read:    []string{"thought", "name", "args", "partialArgs", "willContinue", "mimeType", "data", "fileUri"},
	},
	llm.BedrockConverse: {
		wrappers: []string{"output"},
		outside:  []string{"stopReason", "contentBlockIndex", "p", "metrics", "performanceConfig", "serviceTier"},
		holders:  []string{"message", "start", "delta"},
		within:   []string{"content", "toolUse", "reasoningContent", "reasoningText"},
		read:     []string{"name", "input", "text", "citation", "image", "document", "video"},
	},
	llm.Ollama: {
		outside: []string{
			"done", "done_reason", "eval_count", "prompt_eval_count", "remote_model", "remote_host",
			"eval_duration", "prompt_eval_duration", "load_duration", "total_duration",
		},
		holders: []string{"message"},
		within:  []string{"tool_calls", "function"},
		read:    []string{"content", "thinking", "name", "arguments"},
	},
}

var (
	// outsideAnywhere need no look outside the message, in any dialect.
	outsideAnywhere = []string{
		"id", "object", "type", "index", "role", "status", "status_code", "model", "usage", "created", "created_at", "request_id", "requestId", "user_id",
		"service_tier", "metadata", "obfuscation", "logprobs", "moderation", "failed_generation",
	}
	// readInParts are read in a part of a message, and mean nothing known on the message itself.
	readInParts = []string{"text", "thinking", "summary", "format", "image_url"}
	// steering fields decide what the others in their event mean.
	steering = []string{"type", "index", "finishReason"}
)
