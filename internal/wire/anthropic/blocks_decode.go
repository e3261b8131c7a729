package anthropic

import (
	"encoding/base64"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

func native(data string) llm.Native { return llm.Native{Dialect: llm.Anthropic, Data: llm.JSON(data)} }

// decodePart reads a content block of a request or a response.
func decodePart(content gjson.Result) llm.Part {
	kind := content.Get("type").Str
	switch kind {
	case "text":
		text := llm.Text{Text: content.Get("text").Str}
		if citations := content.Get("citations"); citations.Get("0").Exists() {
			text.Native = citing(citations.Raw)
		}
		return text
	case "thinking":
		return llm.Thinking{Text: content.Get("thinking").Str, Signature: content.Get("signature").Str, Native: native("")}
	case "redacted_thinking":
		return llm.Thinking{Signature: content.Get("data").Str, Redacted: true, Native: native("")}
	case "tool_use":
		call := llm.ToolCall{ID: content.Get("id").Str, Name: content.Get("name").Str, Arguments: wire.Arguments(content.Get("input").Raw)}
		// A call made by the model's own code must say so when it goes back.
		if caller := content.Get("caller"); caller.IsObject() && caller.Get("type").Str != "direct" {
			call.Native = native(`{"caller":` + caller.Raw + `}`)
		}
		return inToolset(call, content.Get("toolset_name").Str)
	case "tool_result":
		return decodeResult(content)
	}
	if media, ok := decodeMedia(content); ok {
		return media
	}
	return llm.Opaque{Kind: kind, Native: native(content.Raw)}
}

// inToolset marks a call as one to a member of that family, if there is one.
func inToolset(call llm.ToolCall, family string) llm.ToolCall {
	if family != "" {
		call.Native = native(string(wire.SetMember(call.Native.For(llm.Anthropic), "toolset_name", llm.JSON(jsonx.Quote(family)))))
	}
	return call
}

func citing(citations string) llm.Native { return native(`{"citations":` + citations + `}`) }

func decodeResult(result gjson.Result) llm.ToolResult {
	part := llm.ToolResult{CallID: result.Get("tool_use_id").Str, IsError: result.Get("is_error").Bool()}
	content := result.Get("content")
	if !content.IsArray() {
		part.Content = content.String()
		return part
	}
	var texts []string
	for _, item := range content.Array() {
		if item.Get("type").Str == "text" {
			texts = append(texts, item.Get("text").Str)
		} else if media, ok := decodeMedia(item); ok {
			part.Media = append(part.Media, media)
		} else {
			texts = append(texts, item.Raw)
		}
	}
	part.Content = strings.Join(texts, "\n")
	return part
}

// decodeMedia reads an image or a document, unless it is a stored file, which
// means nothing to another provider.
func decodeMedia(content gjson.Result) (llm.Media, bool) {
	kind := content.Get("type").Str
	if kind != "image" && kind != "document" {
		return llm.Media{}, false
	}
	source := content.Get("source")
	media := llm.Media{MIMEType: source.Get("media_type").Str}
	switch source.Get("type").Str {
	case "base64":
		media.Base64 = source.Get("data").Str
	case "text":
		media.Base64 = base64.StdEncoding.EncodeToString([]byte(source.Get("data").Str))
	case "url":
		media.URL = source.Get("url").Str
		if kind == "document" {
			media.MIMEType = pdfType
		}
	default:
		return llm.Media{}, false
	}
	return media, true
}

// cacheMarks counts the cache breakpoints on a block and on those inside it.
func cacheMarks(content gjson.Result) int {
	if !strings.Contains(content.Raw, `"cache_control"`) {
		return 0
	}
	count := 0
	for _, item := range append(content.Get("content").Array(), content) {
		if jsonx.Present(item.Get("cache_control")) {
			count++
		}
	}
	return count
}
