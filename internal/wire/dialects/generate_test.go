package dialects_test

import (
	"pgregory.net/rapid"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

// Text is never blank, which several providers refuse, and is full of what
// trips up framing and escaping.
var anyText = rapid.Custom(func(t *rapid.T) string {
	awkward := rapid.SampledFrom([]string{
		"word", " ", "\n", "\r\n\r\n", "\t", `"`, `\`, "{", "}", "]", "data: [DONE]", "<&>", "é", "e\u0301", "日本語", "🙂", "👩‍👩‍👧", "\u2028", "\x00",
	})
	text := "a"
	for _, piece := range rapid.SliceOfN(awkward, 0, 8).Draw(t, "pieces") {
		text += piece
	}
	return text + "ž"
})

var anyObject = rapid.Custom(func(t *rapid.T) llm.JSON {
	object := map[string]any{}
	if rapid.Bool().Draw(t, "with text") {
		object["query"] = anyText.Draw(t, "query")
	}
	if rapid.Bool().Draw(t, "with nesting") {
		object["filter"] = map[string]any{"ids": []any{int64(9007199254740993), -1.5, nil, true}}
	}
	return llm.JSON(jsonx.MustMarshal(object))
})

var offeredTools = []llm.Tool{
	{Name: "search", Description: "Finds things.", Schema: `{"type":"object","properties":{"query":{"type":"string"},"filter":{"type":"object"}},"additionalProperties":false}`},
	{Name: "fetch_page-2", Description: "Lädt eine Seite.", Schema: `{"type":"object","properties":{"tags":{"type":"array","items":{"type":"string"}}}}`},
}

var anyStyle = rapid.Custom(func(t *rapid.T) wire.Style {
	return wire.Style{Seed: rapid.Uint64().Draw(t, "seed"), ChunkSize: rapid.IntRange(0, 12).Draw(t, "chunk size")}
})

var anyReplyPart = rapid.Custom(func(t *rapid.T) llm.Part {
	switch rapid.IntRange(0, 2).Draw(t, "kind") {
	case 0:
		return llm.Text{Text: anyText.Draw(t, "text")}
	case 1:
		return llm.ToolCall{Name: rapid.SampledFrom(offeredTools).Draw(t, "tool").Name, Arguments: anyObject.Draw(t, "arguments")}
	}
	return llm.Thinking{Text: anyText.Draw(t, "thinking")}
})

func drawReply(t *rapid.T, model string) llm.Response {
	message := llm.Message{Role: llm.RoleAssistant, Parts: rapid.SliceOfN(anyReplyPart, 0, 4).Draw(t, "reply")}
	cached, reasoning := rapid.IntRange(0, 50).Draw(t, "cached"), rapid.IntRange(0, 50).Draw(t, "reasoning")
	usage := llm.Usage{InputTokens: cached + 11, OutputTokens: reasoning + 7, CachedTokens: cached, ReasoningTokens: reasoning}
	return llm.Response{Model: model, Message: message, Stop: wire.NaturalStop(message), Usage: usage}
}

func drawQuestion(t *rapid.T) llm.Message {
	message := llm.UserMessage(anyText.Draw(t, "question"))
	if rapid.Bool().Draw(t, "with image") {
		message.Parts = append(message.Parts, llm.Media{MIMEType: "image/png", Base64: "iVBORw0KGgo="})
	}
	return message
}

// drawAnswer returns what an agent sends after the model's message.
func drawAnswer(t *rapid.T, to llm.Message) llm.Message {
	results := llm.Message{Role: llm.RoleTool}
	for _, call := range to.ToolCalls() {
		result := llm.ToolResult{CallID: call.ID, Name: call.Name, Content: anyText.Draw(t, "result"), IsError: rapid.Bool().Draw(t, "failed")}
		if rapid.Bool().Draw(t, "as JSON") {
			result.Content = string(anyObject.Draw(t, "JSON result"))
		}
		results.Parts = append(results.Parts, result)
	}
	if len(results.Parts) == 0 {
		return drawQuestion(t)
	}
	return results
}

func drawOpening(t *rapid.T, name llm.Dialect) llm.Request {
	req := llm.Request{Model: rapid.SampledFrom(models[name]).Draw(t, "model"), Tools: offeredTools, Messages: []llm.Message{drawQuestion(t)}}
	if rapid.Bool().Draw(t, "with system prompt") {
		req.System = anyText.Draw(t, "system prompt")
	}
	req.MaxTokens = rapid.SampledFrom([]int{0, 4096}).Draw(t, "max tokens")
	req.ThinkingBudget = rapid.SampledFrom([]int{0, 2048}).Draw(t, "thinking budget")
	return req
}
