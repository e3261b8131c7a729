package behaviour

import (
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/understudy/understudy/internal/jsonx"
)

// The fields that are no behaviour. Any field that is not listed counts, so a
// provider's new one can cause a false alarm but never hide a change.
var (
	// At the top of a request: how the reply travels, and labels that the model never sees.
	incidentalSettings = []string{
		"stream", "stream_options", "previous_response_id", "conversation", "container",
		"metadata", "requestMetadata", "user", "safety_identifier", "prompt_cache_key",
	}
	// In a message: ids, seals, cache marks and measurements.
	incidentalInMessage = []string{
		"id", "call_id", "tool_call_id", "tool_use_id", "toolUseId", "tool_id", "container_id", "approval_request_id", "index",
		"signature", "thoughtSignature", "thought_signature", "encrypted_content", "encrypted_index", "redactedContent", "cache_control",
		"invocationMetrics", "confidenceScores",
	}
	// At the top of the response to any other call.
	incidentalInResponse = []string{"id", "request_id", "requestId", "created", "created_at"}

	// These hold a tool's own data, in which an id means something.
	toolData = []string{"input", "arguments", "args", "response", "json", "output"}
	// The blocks whose data is ciphertext, which differs every time.
	sealedBlocks = []any{"redacted_thinking", "reasoning.encrypted"}
)

// keepingDigits decodes a number as its text.
var keepingDigits = sync.OnceValue(func() json.Options {
	return json.JoinOptions(jsonx.Lenient, json.WithUnmarshalers(json.UnmarshalFromFunc(func(dec *jsontext.Decoder, v *any) error {
		if dec.PeekKind() != '0' {
			return errors.ErrUnsupported
		}
		digits, err := dec.ReadValue()
		*v = digits.Clone()
		return err
	})))
})

// decode returns JSON as Go values, with every digit, or else the text itself.
func decode(text string) any {
	var v any
	if text == "" || json.Unmarshal([]byte(text), &v, keepingDigits()) != nil {
		return text
	}
	return v
}

// encode reverses decode, with sorted keys.
func encode(v any) string { return jsonx.MustMarshal(v) }

// essence removes from a piece of a message what is incidental or empty. It
// returns nil if nothing is left.
func essence(v any) any {
	switch v := v.(type) {
	case []any:
		for i, item := range v {
			v[i] = essence(item)
		}
		if v = slices.DeleteFunc(v, func(item any) bool { return item == nil }); len(v) > 0 {
			return v
		}
	case map[string]any:
		for key, field := range v {
			switch {
			case slices.Contains(incidentalInMessage, key), key == "status" && field == "completed",
				key == "data" && slices.Contains(sealedBlocks, v["type"]):
				v[key] = nil
			case !slices.Contains(toolData, key) && (key != "content" || !isResult(v)):
				v[key] = essence(field)
			}
		}
		if maps.DeleteFunc(v, func(_ string, field any) bool { return field == nil }); len(v) > 0 {
			return v
		}
	default:
		if v != "" {
			return v
		}
	}
	return nil
}

func isResult(block map[string]any) bool {
	return block["role"] == "tool" || block["role"] == "function" || block["type"] == "tool_result"
}
