package bedrock

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

func native(data string) llm.Native {
	return llm.Native{Dialect: llm.BedrockConverse, Data: llm.JSON(data)}
}

// variant returns the one member that is set in a block.
func variant(union gjson.Result) (kind string, value gjson.Result) {
	union.ForEach(func(key, member gjson.Result) bool {
		if jsonx.Present(member) && key.Str != "type" { // some clients label blocks as other APIs do
			kind, value = key.Str, member
		}
		return kind == ""
	})
	return kind, value
}

// decodePart reads a content block. The model's own messages hold results only
// of the tools that the provider runs.
func decodePart(content gjson.Result, fromModel bool) llm.Part {
	kind, value := variant(content)
	switch {
	case kind == "text":
		return llm.Text{Text: value.Str}
	case kind == "citationsContent":
		var text strings.Builder
		for _, piece := range value.Get("content").Array() {
			text.WriteString(piece.Get("text").Str)
		}
		return llm.Text{Text: text.String(), Native: native(content.Raw)}
	case kind == "guardContent" && value.Get("text.text").Exists():
		return llm.Text{Text: value.Get("text.text").Str, Native: native(content.Raw)}
	case kind == "reasoningContent":
		if redacted := value.Get("redactedContent").Str; redacted != "" {
			return llm.Thinking{Signature: redacted, Redacted: true, Native: native("")}
		}
		return llm.Thinking{Text: value.Get("reasoningText.text").Str, Signature: value.Get("reasoningText.signature").Str, Native: native("")}
	case kind == "toolUse" && value.Get("type").Str != "server_tool_use":
		call := llm.ToolCall{ID: value.Get("toolUseId").Str, Name: value.Get("name").Str, Arguments: llm.JSON(value.Get("input").Raw)}
		if !wire.IsPlainName(call.ID, "") { // Kimi's ids must go back as they are
			call.Native = native("")
		}
		return call
	case kind == "toolResult" && !fromModel:
		return decodeResult(value)
	}
	if media, ok := decodeMedia(kind, value); ok {
		return media
	}
	return llm.Opaque{Kind: kind, Native: native(content.Raw)}
}

func decodeResult(value gjson.Result) llm.ToolResult {
	result := llm.ToolResult{CallID: value.Get("toolUseId").Str, IsError: value.Get("status").Str == "error"}
	var texts []string
	for _, item := range value.Get("content").Array() {
		kind, member := variant(item)
		switch media, isMedia := decodeMedia(kind, member); {
		case isMedia:
			result.Media = append(result.Media, media)
		case kind == "text":
			texts = append(texts, member.Str)
		case kind == "json":
			texts = append(texts, member.Raw)
		default:
			texts = append(texts, item.Raw)
		}
	}
	result.Content = strings.Join(texts, "\n")
	if !value.Get("status").Exists() { // only Claude and Nova take one
		result.IsError = wire.ReportsError(result.Content)
	}
	return result
}
