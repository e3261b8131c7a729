package openairesponses

import (
	"slices"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

// A turn is one stored request with its response. Earlier history is reached
// through parent, so a chain holds each message once.
type turn struct {
	parent   *turn
	items    []*item
	messages []llm.Message
	added    []*tool // by the items of the whole chain
	open     []*item // the function calls that wait for their output
	partial  bool
	body     string // the response as JSON; empty unless the mock wrote it
	size     int

	holders int // the keys and later turns that keep it, under the store's lock
}

// overhead is about what a turn or an item takes beside its text.
const overhead = 256

func conversationKey(id string) string { return "conversation " + id }

func (d dialect) Remember(r *wire.Request, resp llm.Response) {
	var output []string
	for _, it := range itemsOf(resp.Message.Parts) {
		output = append(output, jsonx.MustMarshal(it))
	}
	d.read(r).remember(resp.ID, output, "")
}

func (v *request) remember(id string, output []string, body string) {
	if v.unstored {
		return
	}
	t := &turn{parent: v.parent, added: slices.Clip(v.added), partial: v.partial, body: body, size: overhead + len(body)}
	replied := make([]*item, len(output))
	for i, raw := range output {
		replied[i] = readItem(raw)
		t.added = flatten(t.added, replied[i].tools)
		if replied[i].kind == kindFunctionCall {
			t.open = append(t.open, replied[i])
		}
	}
	t.items = slices.Concat(v.input, replied)
	t.messages = slices.Concat(v.messages, messagesOf(replied))
	for _, it := range t.items {
		t.size += overhead + it.size
	}
	if v.conversation != "" {
		v.store.put(conversationKey(v.conversation), t)
	}
	v.store.put(id, t)
}

// history returns the messages of the chain that ends in t, which may be nil,
// and then the latest ones.
func (t *turn) history(latest []llm.Message) []llm.Message {
	pieces := [][]llm.Message{latest}
	for ; t != nil; t = t.parent {
		pieces = append(pieces, t.messages)
	}
	slices.Reverse(pieces)
	return slices.Concat(pieces...)
}
