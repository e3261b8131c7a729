package openairesponses

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/openai"
	"github.com/understudy/understudy/llm"
)

// A request is the reading that the decoder, the rules and the encoder share.
type request struct {
	*wire.Request
	store *store

	model    string
	sent     []*item // the input as it was sent
	input    []*item // the same, with the references that can be resolved replaced
	messages []llm.Message
	declared []*tool // the "tools" field
	added    []*tool // offered by items of this request or of the stored history
	text     textSetting

	previousID   string
	conversation string
	parent       *turn // the stored history, or nil
	partial      bool  // some history is in a place that we cannot see
	unstored     bool
}

func (d dialect) read(r *wire.Request) *request { return wire.Parsed(r, d.parse) }

func (d dialect) parse(r *wire.Request) *request {
	conversation := r.Body.Get("conversation")
	v := &request{
		Request:      r,
		store:        d.store,
		model:        openai.Model(r),
		declared:     jsondoc.MemoAll(r.Body.Items("tools"), readTool),
		previousID:   r.Body.Get("previous_response_id").Str,
		conversation: cmp.Or(conversation.Str, conversation.Get("id").Str),
		unstored:     r.Body.Get("store").Type == gjson.False,
	}
	if text, _ := r.Body.Member("text"); text.Value != nil {
		v.text = jsondoc.Memo(text.Value, readTextSetting)
	}
	v.findHistory()
	v.readInput()
	return v
}

func (v *request) findHistory() {
	switch {
	case v.previousID != "":
		v.parent = v.store.turn(v.previousID)
		v.partial = v.parent == nil || v.parent.partial
	case v.conversation != "":
		// Items can be added to a conversation by other calls.
		v.parent, v.partial = v.store.turn(conversationKey(v.conversation)), true
	}
	if v.parent != nil {
		v.added = slices.Clip(v.parent.added)
	}
}

func (v *request) readInput() {
	input, _ := v.Body.Member("input")
	if input.Value != nil && v.Body.Has("input") {
		input.Items = []*jsondoc.Node{input.Value}
	}
	v.sent = jsondoc.MemoAll(input.Items, readItem)
	v.input = slices.Clone(v.sent)
	for i, it := range v.sent {
		if it.kind == kindReference {
			stored := v.store.item(it.id)
			v.input[i], v.partial = cmp.Or(stored, it), v.partial || stored == nil
		}
		v.added = flatten(v.added, v.input[i].tools)
	}
	v.messages = messagesOf(v.input)
}

// offered returns every tool that the model may call, each once.
func (v *request) offered() []*tool {
	tools := flatten(make([]*tool, 0, len(v.declared)), v.declared)
	if len(v.added) == 0 {
		return tools
	}
	seen := map[[2]string]bool{}
	return slices.DeleteFunc(append(tools, v.added...), func(t *tool) bool {
		key := [2]string{t.namespace, t.Name}
		again := seen[key]
		seen[key] = true
		return again
	})
}

func (d dialect) DecodeRequest(r *wire.Request) llm.Request {
	v := d.read(r)
	req := llm.Request{
		Model:          v.model,
		System:         r.Body.Get("instructions").Str,
		Messages:       v.parent.history(v.messages),
		ToolChoice:     readChoice(r.Body.Get("tool_choice")),
		MaxTokens:      int(r.Body.Get("max_output_tokens").Int()),
		ThinkingBudget: openai.Budget(r.Body.Get("reasoning").Get("effort").Str),
		UnlistedTools:  r.Body.Has("prompt") && !r.Body.Has("tools"),
	}
	wire.LiftSystem(&req)
	req.ToolChoice.OneCall = r.Body.Get("parallel_tool_calls").Type == gjson.False
	for _, t := range v.offered() {
		req.Tools = append(req.Tools, t.Tool)
	}
	if v.text.format != nil {
		req.Format = new(*v.text.format)
	}
	if temperature := r.Body.Get("temperature"); temperature.Type == gjson.Number {
		req.Temperature = new(temperature.Num)
	}
	return req
}
