package openairesponses

import (
	"cmp"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/openai"
	"github.com/understudy/understudy/llm"
)

func (dialect) DecodeResponse(body string, into *wire.Builder) *llm.Error {
	response := gjson.Parse(body)
	output := response.Get("output")
	for _, part := range outputParts(output) {
		into.Add(part)
	}
	if failure := readOutcome(response, "", into); failure != nil {
		return failure
	}
	if !output.IsArray() && response.Get("object").Str != "response" {
		return wire.Malformed("the response has no output: " + display.Quote(body))
	}
	return nil
}

func outputParts(output gjson.Result) []llm.Part {
	var parts []llm.Part
	for _, entry := range output.Array() {
		if entry.IsObject() {
			parts = append(parts, readItem(entry.Raw).parts...)
		}
	}
	return parts
}

func readHead(response gjson.Result, into *wire.Builder) {
	into.ID, into.Model = cmp.Or(response.Get("id").Str, into.ID), cmp.Or(response.Get("model").Str, into.Model)
}

// readOutcome reads all but the output of a response that has ended. A status
// that is not empty overrides the response's own.
func readOutcome(response gjson.Result, status string, into *wire.Builder) *llm.Error {
	readHead(response, into)
	counts := response.Get("usage")
	into.Usage = llm.Usage{
		InputTokens:      int(counts.Get("input_tokens").Int()),
		OutputTokens:     int(counts.Get("output_tokens").Int()),
		CachedTokens:     int(counts.Get("input_tokens_details.cached_tokens").Int()),
		CacheWriteTokens: int(counts.Get("input_tokens_details.cache_write_tokens").Int()),
		ReasoningTokens:  int(counts.Get("output_tokens_details.reasoning_tokens").Int()),
	}
	if failure := openai.ErrorIn(response); failure != nil {
		return failure
	}
	switch status = cmp.Or(status, response.Get("status").Str); status {
	case "", statusCompleted:
		into.Stop = llm.StopEnd
	case statusFailed:
		return &llm.Error{Kind: llm.KindServer, Message: "the response failed, and gives no reason"}
	case statusIncomplete:
		into.Stop = stopFor(response.Get("incomplete_details.reason").Str)
	default: // such as a background response that is still queued
		into.Stop = llm.StopReason(status)
	}
	return nil
}

func stopFor(reason string) llm.StopReason {
	switch reason {
	case "max_output_tokens", "max_tokens":
		return llm.StopTokenLimit
	case "content_filter":
		return llm.StopContentFilter
	}
	return llm.StopReason(cmp.Or(reason, statusIncomplete))
}
