package openairesponses

import (
	"cmp"
	"mime"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

// The types of item that understudy looks into.
const (
	kindMessage        = "message"
	kindReasoning      = "reasoning"
	kindFunctionCall   = "function_call"
	kindFunctionOutput = "function_call_output"
	kindCustomCall     = "custom_tool_call"
	kindCustomOutput   = "custom_tool_call_output"
	kindReference      = "item_reference"
)

// summaryBreak stands between the paragraphs of a reasoning summary.
const summaryBreak = "\n\n"

// An item is one entry of a request's input or a response's output. It is immutable.
type item struct {
	kind, id, callID, name string
	role                   llm.Role
	parts                  []llm.Part
	tools                  []*tool // offered from this item on
	sealed                 bool    // it has encrypted content
	inputText              int     // the index of its first input_text part, or -1
	size                   int
}

// A memento is the native data of a part: what must go back with it.
type memento struct {
	ID          string         `json:"id,omitempty"`
	Phase       string         `json:"phase,omitempty"`
	Annotations jsontext.Value `json:"annotations,omitempty"`
	Namespace   string         `json:"namespace,omitempty"`
	Custom      bool           `json:"custom,omitzero"` // the call's input is free text
	Summary     jsontext.Value `json:"summary,omitempty"`
	Content     jsontext.Value `json:"content,omitempty"`
}

func (m memento) native() llm.Native {
	if data := jsonx.MustMarshal(m); data != "{}" {
		return own(data)
	}
	return llm.Native{}
}

func own(data string) llm.Native {
	return llm.Native{Dialect: llm.OpenAIResponses, Data: llm.JSON(data)}
}

func readItem(raw string) *item {
	value := gjson.Parse(raw)
	if value.Type == gjson.String {
		return &item{kind: kindMessage, role: llm.RoleUser, parts: []llm.Part{llm.Text{Text: value.Str}}, inputText: -1, size: len(raw)}
	}
	fields := value.Map()
	it := &item{kind: kindOf(fields), id: fields["id"].Str, callID: fields["call_id"].Str, name: fields["name"].Str,
		role: llm.RoleAssistant, sealed: fields["encrypted_content"].Str != "", inputText: -1, size: len(raw)}
	switch it.kind {
	case kindMessage:
		it.readMessage(fields)
	case kindReasoning:
		it.parts = []llm.Part{readReasoning(fields)}
	case kindFunctionCall, kindCustomCall:
		it.parts = []llm.Part{readCall(fields, it.kind == kindCustomCall)}
	case kindFunctionOutput, kindCustomOutput:
		it.role, it.parts = llm.RoleTool, []llm.Part{readOutput(it.callID, fields["output"])}
	default:
		it.role, it.parts = sideOf(it.kind, fields), []llm.Part{llm.Opaque{Kind: it.kind, Native: own(raw)}}
		if it.kind == "additional_tools" || it.kind == "tool_search_output" {
			it.tools = readTools(fields["tools"], "")
		}
	}
	return it
}

func kindOf(fields map[string]gjson.Result) string {
	switch {
	case fields["type"].Str != "":
		return fields["type"].Str
	case fields["role"].Exists():
		return kindMessage
	case fields["id"].Exists():
		return kindReference
	}
	return "unknown"
}

// sideOf returns who wrote an item.
func sideOf(kind string, fields map[string]gjson.Result) llm.Role {
	switch role := fields["role"].Str; {
	case role == "system" || role == "developer":
		return llm.RoleSystem
	case role == "assistant" || fields["execution"].Str == "server":
		return llm.RoleAssistant
	case role != "" || strings.HasSuffix(kind, "_output") || strings.HasSuffix(kind, "_response"):
		return llm.RoleUser
	}
	return llm.RoleAssistant
}

func (it *item) readMessage(fields map[string]gjson.Result) {
	it.role = sideOf(it.kind, fields)
	for i, content := range fields["content"].Array() {
		var kept memento
		if it.role == llm.RoleAssistant {
			kept = memento{ID: it.id, Phase: fields["phase"].Str, Annotations: rawOf(content.Get("annotations"))}
		}
		kind := content.Get("type").Str
		if kind == "input_text" && it.inputText < 0 {
			it.inputText = i
		}
		if text, ok := readText(content); ok {
			if text != "" {
				it.parts = append(it.parts, llm.Text{Text: text, Native: kept.native()})
			}
		} else if kind == "refusal" {
			it.parts = append(it.parts, llm.Refusal{Text: content.Get("refusal").Str, Native: own(jsonx.MustMarshal(kept))})
		} else if media, ok := readMedia(content); ok {
			it.parts = append(it.parts, media)
		} else {
			// In a message of its own, it can go back like any opaque item.
			alone := `{"role":` + jsonx.Quote(fields["role"].Str) + `,"content":[` + content.Raw + `]}`
			it.parts = append(it.parts, llm.Opaque{Kind: kind, Native: own(alone)})
		}
	}
}

func readText(content gjson.Result) (string, bool) {
	switch content.Get("type").Str {
	case "input_text", "output_text", "text":
		return content.Get("text").Str, true
	}
	return content.Str, content.Type == gjson.String
}

func readMedia(content gjson.Result) (llm.Media, bool) {
	if audio := content.Get("input_audio"); audio.IsObject() {
		return llm.Media{MIMEType: "audio/" + audio.Get("format").Str, Base64: audio.Get("data").Str}, true
	}
	if data := content.Get("file_data").Str; data != "" && !strings.HasPrefix(data, "data:") {
		return llm.Media{MIMEType: mime.TypeByExtension(path.Ext(content.Get("filename").Str)), Base64: data}, true
	}
	address := cmp.Or(content.Get("image_url").Str, content.Get("file_url").Str, content.Get("file_data").Str)
	media := wire.ParseMedia(address)
	if content.Get("file_url").Str != "" && media.MIMEType == "" {
		media.MIMEType = "application/octet-stream" // an address with no type is taken for an image
	}
	return media, address != ""
}

func readReasoning(fields map[string]gjson.Result) llm.Thinking {
	kept := memento{ID: fields["id"].Str, Summary: rawOf(fields["summary"]), Content: rawOf(fields["content"])}
	text := cmp.Or(paragraphs(fields["content"]), paragraphs(fields["summary"]))
	signature := fields["encrypted_content"].Str
	return llm.Thinking{Text: text, Signature: signature, Redacted: text == "" && signature != "", Native: own(jsonx.MustMarshal(kept))}
}

func paragraphs(list gjson.Result) string {
	var texts []string
	for _, entry := range list.Array() {
		texts = append(texts, entry.Get("text").Str)
	}
	return strings.Join(texts, summaryBreak)
}

func readCall(fields map[string]gjson.Result, custom bool) llm.ToolCall {
	arguments := fields["arguments"].String()
	if custom {
		arguments = `{"input":` + jsonx.Quote(fields["input"].Str) + `}`
	}
	kept := memento{ID: fields["id"].Str, Namespace: fields["namespace"].Str, Custom: custom}
	return llm.ToolCall{ID: fields["call_id"].Str, Name: fields["name"].Str, Arguments: wire.Arguments(arguments), Native: kept.native()}
}

func readOutput(callID string, output gjson.Result) llm.ToolResult {
	if !output.IsArray() {
		return wire.UnflaggedResult(callID, "", output.String())
	}
	var text strings.Builder
	var attached []llm.Media
	for _, content := range output.Array() {
		if piece, ok := readText(content); ok {
			text.WriteString(piece)
		} else if media, ok := readMedia(content); ok {
			attached = append(attached, media)
		} else {
			text.WriteString(content.Raw)
		}
	}
	result := wire.UnflaggedResult(callID, "", text.String())
	result.Media = attached
	return result
}

func rawOf(value gjson.Result) jsontext.Value {
	if !jsonx.Present(value) {
		return nil
	}
	return jsontext.Value(value.Raw)
}

// messagesOf joins the items of one turn of the model, or one batch of
// results, into one message.
func messagesOf(items []*item) []llm.Message {
	messages := make([]llm.Message, 0, len(items))
	for _, it := range items {
		last := len(messages) - 1
		if last >= 0 && messages[last].Role == it.role && (it.role == llm.RoleAssistant || it.role == llm.RoleTool) {
			messages[last].Parts = append(messages[last].Parts, it.parts...)
			continue
		}
		// Clipped, so that an append never writes into the shared item.
		messages = append(messages, llm.Message{Role: it.role, Parts: slices.Clip(it.parts)})
	}
	return messages
}
