package bedrock

import (
	"cmp"
	"strings"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/claude"
	"github.com/understudy/understudy/llm"
)

type messageBody struct {
	Role    llm.Role   `json:"role"`
	Content []llm.JSON `json:"content"`
}

type historyEncoder struct {
	model     string
	documents int
}

func (h *historyEncoder) encode(history []llm.Message) ([]messageBody, error) {
	var messages []messageBody
	for _, turn := range wire.Turns(history) {
		for _, part := range turn.Parts {
			encoded, err := h.block(part)
			if err != nil {
				return nil, err
			}
			if encoded == "" {
				continue
			}
			if len(messages) == 0 || messages[len(messages)-1].Role != turn.Role {
				messages = append(messages, messageBody{Role: turn.Role})
			}
			last := &messages[len(messages)-1]
			last.Content = append(last.Content, llm.JSON(encoded))
		}
	}
	return messages, nil
}

// block returns "" for a part that the API would refuse and can do without.
func (h *historyEncoder) block(part llm.Part) (string, error) {
	switch part := part.(type) {
	case llm.ToolResult:
		return h.resultBlock(part)
	case llm.Media:
		return h.mediaBlock(part)
	case llm.Thinking:
		// Claude wants its signature, and DeepSeek takes no thinking back.
		if part.Signature == "" && (part.Native.Dialect == "" || claude.Named(h.model)) || strings.Contains(h.model, "deepseek.") {
			return "", nil
		}
	}
	return modelBlock(part), nil
}

func (h *historyEncoder) resultBlock(result llm.ToolResult) (string, error) {
	var status string
	var blocks []string
	text := wire.FlaggedContent(result)
	if !takesStatus(h.model) {
		text = wire.UnflaggedContent(result)
	} else if result.IsError {
		status = `,"status":"error"`
	}
	if text != "" {
		blocks = append(blocks, textBlock(text))
	}
	for _, media := range result.Media {
		encoded, err := h.mediaBlock(media)
		if err != nil {
			return "", err
		}
		blocks = append(blocks, encoded)
	}
	return `{"toolResult":{"toolUseId":` + jsonx.Quote(result.CallID) + `,"content":[` + strings.Join(blocks, ",") + `]` + status + `}}`, nil
}

// takesStatus reports whether the model lets a result be flagged as an error.
func takesStatus(model string) bool {
	return claude.Named(model) || strings.Contains(model, "amazon.nova")
}

func textBlock(text string) string { return `{"text":` + jsonx.Quote(text) + `}` }

// modelBlock writes a part that a model can produce, and "" for any other.
func modelBlock(part llm.Part) string {
	switch part := part.(type) {
	case llm.Text:
		if part.Text != "" {
			return cmp.Or(string(part.Native.For(llm.BedrockConverse)), textBlock(part.Text))
		}
	case llm.Refusal:
		return modelBlock(llm.Text{Text: part.Text})
	case llm.Thinking:
		if part.Redacted {
			return `{"reasoningContent":{"redactedContent":` + jsonx.Quote(part.Signature) + `}}`
		}
		var signature string
		if part.Signature != "" {
			signature = `,"signature":` + jsonx.Quote(part.Signature)
		}
		return `{"reasoningContent":{"reasoningText":{"text":` + jsonx.Quote(part.Text) + signature + `}}}`
	case llm.ToolCall:
		return `{"toolUse":{` + callMembers(part) + `,"input":` + string(wire.ObjectArguments(part.Arguments)) + `}}`
	case llm.Opaque:
		return string(part.Native.For(llm.BedrockConverse))
	}
	return ""
}

func callMembers(call llm.ToolCall) string {
	return `"toolUseId":` + jsonx.Quote(call.ID) + `,"name":` + jsonx.Quote(call.Name)
}
