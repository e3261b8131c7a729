package ollama

import (
	"encoding/base64"
	"net/http"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

// outMessage is a message in a request or a reply.
type outMessage struct {
	Role       llm.Role  `json:"role"`
	Content    string    `json:"content"`
	Thinking   string    `json:"thinking,omitzero"`
	Images     []string  `json:"images,omitzero"`
	ToolCalls  []outCall `json:"tool_calls,omitzero"`
	ToolName   string    `json:"tool_name,omitzero"`
	ToolCallID string    `json:"tool_call_id,omitzero"`
}

type outCall struct {
	ID       string `json:"id,omitzero"`
	Function struct {
		Index     int      `json:"index"`
		Name      string   `json:"name"`
		Arguments llm.JSON `json:"arguments"`
	} `json:"function"`
}

func (m *outMessage) addCall(call llm.ToolCall) {
	out := outCall{ID: call.ID}
	out.Function.Index, out.Function.Name, out.Function.Arguments = len(m.ToolCalls), call.Name, wire.ObjectArguments(call.Arguments)
	m.ToolCalls = append(m.ToolCalls, out)
}

// addAssistant reads an assistant message, or one piece of a streamed one.
func addAssistant(into *wire.Builder, message gjson.Result) {
	if text := message.Get("thinking").Str; text != "" {
		block := wire.Last[llm.Thinking](into)
		block.Part = llm.Thinking{Native: llm.Native{Dialect: llm.Ollama}}
		block.Append(text)
	}
	if text := message.Get("content").Str; text != "" {
		wire.Last[llm.Text](into).Append(text)
	}
	for _, image := range readImages(message) {
		into.Add(image)
	}
	for _, call := range message.Get("tool_calls").Array() {
		if call.IsObject() {
			arguments := llm.JSON(call.Get("function.arguments").String())
			into.Add(llm.ToolCall{ID: call.Get("id").Str, Name: call.Get("function.name").Str, Arguments: arguments})
		}
	}
}

// readImages takes each image's type from its first bytes, as the wire has no
// label and other dialects need one.
func readImages(message gjson.Result) []llm.Media {
	const headLength = 64
	var images []llm.Media
	for _, image := range message.Get("images").Array() {
		head, _ := base64.StdEncoding.DecodeString(image.Str[:min(len(image.Str), headLength)]) // a rule reports bad base64
		images = append(images, llm.Media{MIMEType: http.DetectContentType(head), Base64: image.Str})
	}
	return images
}
