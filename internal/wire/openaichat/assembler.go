package openaichat

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

// An assembler reads an assistant message, whole or delta by delta. Replies
// and history both go through it, so a reply that is sent back reads the same.
type assembler struct {
	into     *wire.Builder
	streamed bool

	thought     *wire.Block // the thinking that the next piece may extend
	thoughtForm thoughtForm

	lastCall *growingCall
	byIndex  map[string]*growingCall
	byID     map[string]*growingCall
}

type growingCall struct {
	*wire.Block
	id, name, index string
}

func (a *assembler) add(message members) {
	a.addReasoning(message.get(fieldReasoning).Str, message.get(fieldReasoningContent).Str, message.get(fieldDetails))
	a.addContent(message.get("content"))
	a.addRefusal(message.get("refusal").Str)
	for _, call := range list(message.get("tool_calls")) {
		a.addCall(call)
	}
	// Some vendors send every field, with zero values.
	if legacy := message.get("function_call"); legacy.Get("name").Str != "" || legacy.Get("arguments").Str != "" {
		a.addCall(gjson.Parse(`{"function":` + legacy.Raw + `}`))
	}
	for _, m := range message {
		if m.key == "audio" && m.value.Get("id").Str != "" || m.key == "extra_content" && m.value.IsObject() {
			a.into.Add(opaque(m.key, m.value))
		}
	}
}

func (a *assembler) addContent(content gjson.Result) {
	a.addText(content.Str)
	for _, item := range list(content) {
		switch item.Get("type").Str {
		case "text":
			a.addText(item.Get("text").Str)
		case "refusal":
			a.addRefusal(item.Get("refusal").Str)
		case "thinking":
			a.addThought(thoughtForm{Field: fieldContent}, joinText(item.Get("thinking")), "")
		default:
			a.into.Add(readPart(item))
		}
	}
}

func (a *assembler) addText(text string) {
	if text != "" {
		wire.Last[llm.Text](a.into).Append(text)
	}
}

func (a *assembler) addRefusal(text string) {
	if text != "" {
		block := wire.Last[llm.Refusal](a.into)
		block.Part = llm.Refusal{Native: native("")}
		block.Append(text)
	}
}

func (a *assembler) addCall(item gjson.Result) {
	if !item.IsObject() {
		return
	}
	var extra callExtra
	function, field := item.Get("function"), "arguments"
	if item.Get("type").Str == "custom" || !function.Exists() && item.Get("custom").Exists() {
		function, field, extra.Custom = item.Get("custom"), "input", true
	}
	if content := item.Get("extra_content"); content.IsObject() {
		extra.Content = llm.JSON(content.Raw)
	}
	id, name, piece := item.Get("id").Str, function.Get("name").Str, asText(function.Get(field))

	call := a.callFor(id, name, item.Get("index").Raw, piece)
	call.id = cmp.Or(call.id, id)
	call.name = cmp.Or(call.name, name)
	if a.streamed && id != "" {
		a.byID[id] = call
	}
	if id != "" || name != "" || extra != (callExtra{}) {
		wire.Edit(call.Block, func(part *llm.ToolCall) {
			part.ID, part.Name = call.id, call.name
			if extra != (callExtra{}) {
				part.Native = native(jsonx.MustMarshal(extra))
			}
		})
	}
	call.Append(piece)
}

// callFor returns the call that a delta continues, or a new one. The index
// cannot decide alone: vendors leave it out, or put every call at 0.
func (a *assembler) callFor(id, name, index, piece string) *growingCall {
	if !a.streamed {
		return &growingCall{Block: a.into.Add(llm.ToolCall{})}
	}
	if index == "null" {
		index = ""
	}
	if a.byID == nil {
		a.byID, a.byIndex = map[string]*growingCall{}, map[string]*growingCall{}
	}
	call := a.lastCall
	if named := a.byID[id]; named != nil && (index == "" || named.index == index) {
		call = named
	} else if index != "" {
		call = a.byIndex[index]
	}
	if call == nil || call.endsBefore(id, name, piece) {
		call = &growingCall{Block: a.into.Add(llm.ToolCall{}), index: index}
	}
	a.lastCall, a.byIndex[index] = call, call
	return call
}

// endsBefore reports whether the delta opens another call. Some vendors repeat
// the name on every delta, and some send no ids.
func (c *growingCall) endsBefore(id, name, piece string) bool {
	switch {
	case name == "" || c.name == "":
		return false
	case name != c.name:
		return true
	case id != "" && c.id != "":
		return id != c.id
	}
	return strings.HasSuffix(c.Grown(), "}") && strings.HasPrefix(piece, "{")
}

// callExtra is the native data of a call.
type callExtra struct {
	Custom  bool     `json:"custom,omitzero"`        // its input is free text
	Content llm.JSON `json:"extra_content,omitzero"` // where Gemini puts its thought signature
}
