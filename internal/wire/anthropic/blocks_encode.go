package anthropic

import (
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

const pdfType = "application/pdf"

func textBlock(text llm.Text) string {
	return `{"type":"text","text":` + jsonx.Quote(text.Text) + keptMember(text.Native, "citations") + `}`
}

func thinkingBlock(thinking llm.Thinking) string {
	if thinking.Redacted {
		return `{"type":"redacted_thinking","data":` + jsonx.Quote(thinking.Signature) + `}`
	}
	return `{"type":"thinking","thinking":` + jsonx.Quote(thinking.Text) + `,"signature":` + jsonx.Quote(thinking.Signature) + `}`
}

func callBlock(call llm.ToolCall) string {
	return `{"type":"tool_use","id":` + jsonx.Quote(call.ID) + `,"name":` + jsonx.Quote(call.Name) +
		`,"input":` + string(wire.ObjectArguments(call.Arguments)) + keptMember(call.Native, "caller") + keptMember(call.Native, "toolset_name") + `}`
}

// keptMember returns a member that the decoder set aside, after a comma.
func keptMember(kept llm.Native, key string) string {
	value := gjson.Get(string(kept.For(llm.Anthropic)), key)
	if !value.Exists() {
		return ""
	}
	return `,"` + key + `":` + value.Raw
}

func resultBlock(result llm.ToolResult) (string, error) {
	var flag string
	if result.IsError {
		flag = `,"is_error":true`
	}
	content := jsonx.Quote(wire.FlaggedContent(result))
	if len(result.Media) > 0 {
		var blocks []string
		if result.Content != "" {
			blocks = append(blocks, textBlock(llm.Text{Text: result.Content}))
		}
		for _, media := range result.Media {
			encoded, err := mediaBlock(media)
			if err != nil {
				return "", err
			}
			blocks = append(blocks, encoded)
		}
		content = list(blocks)
	}
	return `{"type":"tool_result","tool_use_id":` + jsonx.Quote(result.CallID) + `,"content":` + content + flag + `}`, nil
}

func mediaBlock(media llm.Media) (string, error) {
	kind := "document"
	source := `"base64","media_type":` + jsonx.Quote(media.MIMEType) + `,"data":` + jsonx.Quote(media.Base64)
	if media.URL != "" {
		source = `"url","url":` + jsonx.Quote(media.URL)
	}
	switch {
	case strings.HasPrefix(media.MIMEType, "image/"), media.MIMEType == "" && media.URL != "":
		kind = "image"
	case strings.HasPrefix(media.MIMEType, "text/") && media.URL == "":
		text, err := base64.StdEncoding.DecodeString(media.Base64)
		if err != nil {
			return "", fmt.Errorf("a %s document: %w", media.MIMEType, err)
		}
		source = `"text","media_type":"text/plain","data":` + jsonx.Quote(string(text))
	case media.MIMEType != pdfType:
		return "", fmt.Errorf("the Messages API takes images, PDFs and inline text, not %q", media.MIMEType)
	}
	return `{"type":"` + kind + `","source":{"type":` + source + `}}`, nil
}

func list(values []string) string { return "[" + strings.Join(values, ",") + "]" }
