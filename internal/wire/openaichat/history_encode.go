package openaichat

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

type outMessage struct {
	Role             llm.Role          `json:"role"`
	Content          llm.JSON          `json:"content,omitzero"`
	Refusal          string            `json:"refusal,omitzero"`
	ReasoningContent string            `json:"reasoning_content,omitzero"`
	Reasoning        string            `json:"reasoning,omitzero"`
	Details          []reasoningDetail `json:"reasoning_details,omitzero"`
	ToolCalls        []outCall         `json:"tool_calls,omitzero"`
	ToolCallID       string            `json:"tool_call_id,omitzero"`
	ExtraContent     llm.JSON          `json:"extra_content,omitzero"`
	Audio            struct {
		ID string `json:"id"`
	} `json:"audio,omitzero"`

	parts []outPart // what becomes Content
}

type outCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function,omitzero"`
	Custom struct {
		Name  string `json:"name"`
		Input string `json:"input"`
	} `json:"custom,omitzero"`
	ExtraContent llm.JSON `json:"extra_content,omitzero"`
}

func encodeCall(call llm.ToolCall) outCall {
	var extra callExtra
	if data := call.Native.For(llm.OpenAIChat); data != "" {
		_ = data.Decode(&extra) // without it, the call is a plain function call
	}
	out := outCall{ID: call.ID, Type: "function", ExtraContent: extra.Content}
	if extra.Custom {
		out.Type, out.Custom.Name, out.Custom.Input = "custom", call.Name, string(call.Arguments)
	} else {
		out.Function.Name, out.Function.Arguments = call.Name, string(call.Arguments)
	}
	return out
}

// encodeHistory writes the messages so that results directly follow their
// calls, which other dialects do not ask for.
func encodeHistory(req llm.Request, vendor string) []outMessage {
	out := make([]outMessage, 0, len(req.Messages)+1)
	if req.System != "" {
		out = append(out, outMessage{Role: llm.RoleSystem, parts: []outPart{textPart(req.System)}})
	}
	var waiting []outMessage // the agent's other messages, until its results are out
	for i, message := range req.Messages {
		if message.Role != llm.RoleAssistant {
			results, rest := encodeInput(message)
			out, waiting = append(out, results...), append(waiting, rest...)
			continue
		}
		out, waiting = append(out, waiting...), nil
		if i == 0 || req.Messages[i-1].Role != llm.RoleAssistant || len(out[len(out)-1].ToolCalls) == 0 {
			out = append(out, outMessage{Role: llm.RoleAssistant})
		}
		for _, part := range message.Parts {
			out[len(out)-1].add(part)
		}
	}
	out = append(out, waiting...)
	for i := range out {
		out[i].finish(vendor)
	}
	return out
}

// encodeInput splits a message from the agent's side. A tool message holds
// only text, so a result's media go into a user message after it.
func encodeInput(message llm.Message) (results, rest []outMessage) {
	said := outMessage{Role: llm.RoleUser}
	if message.Role == llm.RoleSystem {
		said.Role = llm.RoleSystem
	}
	for _, part := range message.Parts {
		result, ok := part.(llm.ToolResult)
		if !ok {
			said.add(part)
			continue
		}
		results = append(results, outMessage{Role: llm.RoleTool, ToolCallID: result.CallID, parts: []outPart{textPart(wire.UnflaggedContent(result))}})
		for _, media := range result.Media {
			said.add(media)
		}
	}
	if len(said.parts) > 0 {
		rest = []outMessage{said}
	}
	return results, rest
}

func (m *outMessage) add(part llm.Part) {
	switch part := part.(type) {
	case llm.Text:
		m.parts = append(m.parts, textPart(part.Text))
	case llm.Media:
		if m.Role == llm.RoleUser { // no other role may hold media
			m.parts = append(m.parts, mediaPart(part))
		}
	case llm.Refusal:
		m.Refusal += part.Text
	case llm.Thinking:
		m.addThinking(part)
	case llm.ToolCall:
		m.ToolCalls = append(m.ToolCalls, encodeCall(part))
	case llm.Opaque:
		switch data := part.Native.Data; {
		case !data.Valid():
		case part.Kind == "audio" && m.Role == llm.RoleAssistant:
			m.Audio.ID = gjson.Get(string(data), "id").Str
		case part.Kind == "extra_content":
			m.ExtraContent = data
		default:
			m.parts = append(m.parts, outPart{raw: data})
		}
	}
}

func (m *outMessage) finish(vendor string) {
	if vendor == vendorMistral {
		m.adaptToMistral()
	} else { // nobody else takes thinking as content
		m.parts = slices.DeleteFunc(m.parts, func(part outPart) bool { return part.Thinking != nil })
	}
	if len(m.parts) > 0 || len(m.ToolCalls) == 0 {
		m.Content = encodeContent(m.parts)
	}
}

// adaptToMistral drops the fields that Mistral refuses as unknown, and gives
// calls the nine letters and digits that it demands of an id.
func (m *outMessage) adaptToMistral() {
	m.Reasoning, m.ReasoningContent, m.Details, m.ExtraContent = "", "", nil, ""
	if m.Refusal != "" {
		m.parts, m.Refusal = append(m.parts, textPart(m.Refusal)), ""
	}
	m.ToolCallID = mistralID(m.ToolCallID)
	for i, call := range m.ToolCalls {
		m.ToolCalls[i].ID, m.ToolCalls[i].ExtraContent = mistralID(call.ID), ""
	}
}

func mistralID(id string) string {
	const length = 9
	if id == "" || len(id) == length && strings.Trim(id, wire.Alphanumeric) == "" {
		return id
	}
	sum := sha256.Sum256([]byte(id))
	return hex.EncodeToString(sum[:])[:length]
}
