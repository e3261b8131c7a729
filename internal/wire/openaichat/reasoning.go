package openaichat

import (
	"cmp"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

// OpenAI shows no reasoning in this dialect, so each vendor chose a place for it.
const (
	fieldReasoningContent = "reasoning_content" // DeepSeek, xAI, llama.cpp
	fieldReasoning        = "reasoning"         // Groq, Together, Ollama
	fieldDetails          = "reasoning_details" // OpenRouter, Vercel, Snowflake
	fieldContent          = "content"           // Mistral
)

// The types of an item of reasoning_details, beside "reasoning.text".
const (
	detailSummary   = "reasoning.summary"
	detailEncrypted = "reasoning.encrypted"
)

// A thoughtForm is the native data of thinking: where it stood, so that it
// goes back to the same place.
type thoughtForm struct {
	Field string `json:"field"`
	detailLabel
}

type detailLabel struct {
	Type   string   `json:"type,omitzero"`
	ID     string   `json:"id,omitzero"`
	Format string   `json:"format,omitzero"`
	Index  llm.JSON `json:"index,omitzero"`
}

type reasoningDetail struct {
	detailLabel
	Text      string `json:"text,omitzero"`
	Summary   string `json:"summary,omitzero"`
	Signature string `json:"signature,omitzero"`
	Data      string `json:"data,omitzero"`
}

// addReasoning reads the thinking once, though gateways send it in up to three fields.
func (a *assembler) addReasoning(reasoning, reasoningContent string, details gjson.Result) {
	items := list(details)
	detailed := false
	for _, item := range items {
		detailed = detailed || detailText(item) != ""
	}
	switch {
	case reasoningContent != "":
		a.addThought(thoughtForm{Field: fieldReasoningContent}, reasoningContent, "")
	case !detailed:
		a.addThought(thoughtForm{Field: fieldReasoning}, reasoning, "")
	}
	for _, item := range items {
		seal := cmp.Or(item.Get("signature").Str, item.Get("data").Str)
		if reasoningContent != "" && seal == "" {
			continue
		}
		label := detailLabel{Type: item.Get("type").Str, ID: item.Get("id").Str, Format: item.Get("format").Str}
		if index := item.Get("index"); index.Type == gjson.Number {
			label.Index = llm.JSON(index.Raw)
		}
		a.addThought(thoughtForm{fieldDetails, label}, detailText(item), seal)
	}
}

func detailText(item gjson.Result) string {
	return cmp.Or(item.Get("text").Str, item.Get("summary").Str)
}

func (a *assembler) addThought(form thoughtForm, text, seal string) {
	if text == "" && seal == "" {
		return
	}
	if !a.streamed || a.thought == nil || !a.thoughtForm.continuedBy(form) {
		part := llm.Thinking{Redacted: form.Type == detailEncrypted, Native: native(jsonx.MustMarshal(form))}
		a.thought, a.thoughtForm = a.into.Add(part), form
	}
	a.thought.Append(text)
	if seal != "" {
		wire.Edit(a.thought, func(part *llm.Thinking) { part.Signature = seal })
		a.thought = nil
	}
}

func (f thoughtForm) continuedBy(next thoughtForm) bool {
	return f.Field == next.Field && f.Type == next.Type && f.Index == next.Index
}

// addThinking puts thinking back where the vendor had it.
func (m *outMessage) addThinking(thinking llm.Thinking) {
	var form thoughtForm
	if data := thinking.Native.For(llm.OpenAIChat); data != "" && data.Decode(&form) != nil {
		return
	}
	switch form.Field {
	case fieldReasoning:
		m.Reasoning += thinking.Text
	case fieldContent:
		m.parts = append(m.parts, outPart{Type: "thinking", Thinking: []outPart{textPart(thinking.Text)}})
	case fieldDetails:
		detail := reasoningDetail{detailLabel: form.detailLabel}
		switch form.Type {
		case detailEncrypted:
			detail.Data = thinking.Signature
		case detailSummary:
			detail.Summary = thinking.Text
		default:
			detail.Text, detail.Signature = thinking.Text, thinking.Signature
		}
		m.Details = append(m.Details, detail)
	default:
		m.ReasoningContent += thinking.Text
	}
}
