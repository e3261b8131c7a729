package openairesponses

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/llm"
)

// An outputItem is something that the model wrote, as it stands in a response
// and as it goes back in a request.
type outputItem struct {
	ID               string         `json:"id,omitempty"`
	Type             string         `json:"type,omitempty"`
	Status           string         `json:"status,omitempty"`
	Role             string         `json:"role,omitempty"`
	Phase            string         `json:"phase,omitempty"`
	Summary          []content      `json:"summary,omitzero"`
	Content          []content      `json:"content,omitzero"`
	EncryptedContent string         `json:"encrypted_content,omitempty"`
	CallID           string         `json:"call_id,omitempty"`
	Name             string         `json:"name,omitempty"`
	Namespace        string         `json:"namespace,omitempty"`
	Arguments        *string        `json:"arguments,omitzero"`
	Input            *string        `json:"input,omitzero"`
	Opaque           jsontext.Value `json:",embed"` // the whole item, if the other fields are empty
}

// A content is one part of a message or of a reasoning summary.
type content struct {
	Type        string         `json:"type"`
	Annotations jsontext.Value `json:"annotations,omitzero"`
	Logprobs    jsontext.Value `json:"logprobs,omitzero"`
	Text        *string        `json:"text,omitzero"`
	Refusal     *string        `json:"refusal,omitzero"`
}

var emptyList = jsontext.Value("[]")

// itemsOf returns the items for the parts of an assistant message.
func itemsOf(parts []llm.Part) []outputItem {
	var items []outputItem
	say := func(kept memento, said content) {
		if last := len(items) - 1; last >= 0 && items[last].Type == kindMessage && items[last].ID == kept.ID && items[last].Phase == kept.Phase {
			items[last].Content = append(items[last].Content, said)
			return
		}
		items = append(items, outputItem{ID: kept.ID, Type: kindMessage, Status: statusCompleted, Role: "assistant", Phase: kept.Phase, Content: []content{said}})
	}
	for _, part := range parts {
		switch part := part.(type) {
		case llm.Text:
			kept := recall(part.Native)
			if kept.Annotations == nil {
				kept.Annotations = emptyList
			}
			say(kept, content{Type: "output_text", Annotations: kept.Annotations, Text: &part.Text})
		case llm.Refusal:
			say(recall(part.Native), content{Type: "refusal", Refusal: &part.Text})
		case llm.Thinking:
			items = append(items, reasoningItem(part))
		case llm.ToolCall:
			kept := recall(part.Native)
			call := outputItem{ID: kept.ID, Type: kindFunctionCall, CallID: part.ID, Name: part.Name, Namespace: kept.Namespace, Arguments: new(string(part.Arguments))}
			if kept.Custom {
				call.makeCustom()
			}
			items = append(items, call)
		case llm.Opaque:
			if raw := string(part.Native.For(llm.OpenAIResponses)); jsonx.IsObject(raw) {
				items = append(items, outputItem{Opaque: jsontext.Value(raw)})
			}
		}
	}
	return items
}

func recall(native llm.Native) memento {
	var kept memento
	if data := native.For(llm.OpenAIResponses); data != "" && json.Unmarshal([]byte(data), &kept, jsonx.Lenient) != nil {
		return memento{}
	}
	return kept
}

func reasoningItem(thinking llm.Thinking) outputItem {
	kept := recall(thinking.Native)
	it := outputItem{ID: kept.ID, Type: kindReasoning, EncryptedContent: thinking.Signature,
		Summary: append([]content{}, contentsOf(kept.Summary)...), Content: contentsOf(kept.Content)}
	if len(it.Summary)+len(it.Content) == 0 && thinking.Text != "" && !thinking.Redacted {
		it.Summary = []content{{Type: "summary_text", Text: &thinking.Text}}
	}
	return it
}

func contentsOf(list jsontext.Value) []content {
	var contents []content
	for _, entry := range gjson.ParseBytes(list).Array() {
		contents = append(contents, content{Type: entry.Get("type").Str, Text: new(entry.Get("text").Str)})
	}
	return contents
}

// makeCustom turns a function call into the call of a custom tool.
func (it *outputItem) makeCustom() {
	it.Type, it.Input, it.Arguments = kindCustomCall, new(gjson.Get(*it.Arguments, "input").String()), nil
}
