package behaviour

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/view/align"
	"github.com/understudy/understudy/llm"
)

// historyFields are where the dialects keep the conversation.
var historyFields = []string{"messages", "input", "contents"}

// An edit is a block that a request adds to the history of the step before it,
// or leaves out of it.
type edit struct {
	block
	dropped bool
	inside  bool // it stands before blocks that were kept, and not at the end
}

// A block is a part of a message, as it was sent, without what is incidental.
type block struct {
	role   string // only for the model's messages
	frame  string // all but the text
	text   string // only for the model's words, which a stream splits at random
	masked        // only if volatile values are declared
}

// repeats reports whether b is a, apart from values that may change freely.
func (b block) repeats(a block) bool {
	if b.sum == (digest{}) {
		return a.role == b.role && a.frame == b.frame && a.text == b.text
	}
	return a.sum == b.sum && slices.EqualFunc(a.marks, b.marks, func(m, n mark) bool { return m == n || m.isFree() })
}

// A historyReader reads each message once, however often it was sent.
type historyReader struct {
	masker    *masker
	spellings spellings
	blocks    map[sentMessage][]block
	edits     map[*Step][]edit
}

type sentMessage struct {
	dialect  llm.Dialect
	key, raw string
}

func newHistoryReader(masker *masker) *historyReader {
	return &historyReader{masker, newSpellings(), map[sentMessage][]block{}, map[*Step][]edit{}}
}

// describe says how the step's request changes the history. In brief, it does
// not quote what was left out.
func (h *historyReader) describe(s *Step, brief bool) Fact {
	var lines []string
	var meaning masked
	for _, e := range h.editsOf(s) {
		verb := "adds "
		switch {
		case e.dropped && brief:
			if verb, e = "leaves out earlier messages", (edit{}); len(lines) > 0 && lines[len(lines)-1] == verb {
				continue
			}
		case e.dropped:
			verb = "leaves out "
		case e.inside:
			verb = "inserts "
		}
		lines = append(lines, verb+strings.TrimSuffix(strings.TrimPrefix(e.role+" "+e.frame+" "+e.text, " "), " "))
		meaning.add(masked{sumOf(verb).and(e.sum), e.marks})
	}
	fact := newFact(llm.EntryHistory, "", strings.Join(lines, "\n"))
	if h.masker != nil {
		fact.masked = meaning
	}
	return fact
}

func (h *historyReader) editsOf(s *Step) []edit {
	if edits, ok := h.edits[s]; ok || !s.IsModelCall() {
		return edits
	}
	was, is := messagesOf(s.Previous), messagesOf(s)
	kept := SharedPrefix(was.Items, is.Items)
	before, after := h.blocksOf(s.Previous, was.Key, was.Items[kept:]), h.blocksOf(s, is.Key, is.Items[kept:])
	var edits []edit
	inside := false
	for _, p := range slices.Backward(align.By(before, after, block.repeats)) {
		switch {
		case p.Both():
			inside = true
		case p.B == align.None:
			edits = append(edits, edit{block: before[p.A], dropped: true})
		default:
			edits = append(edits, edit{block: after[p.B], inside: inside})
		}
	}
	slices.Reverse(edits)
	h.edits[s] = edits
	return edits
}

// SharedPrefix returns how many items two lists begin with in common.
func SharedPrefix(a, b []*jsondoc.Node) int {
	n := 0
	for n < min(len(a), len(b)) && (a[n] == b[n] || a[n].Raw == b[n].Raw) {
		n++
	}
	return n
}

// messagesOf returns the history that a step sent, always as a list.
func messagesOf(s *Step) jsondoc.Member {
	if s == nil {
		return jsondoc.Member{}
	}
	member, _ := s.Exchange.Request.JSON.Member(historyFields...)
	if only := member.Value; only != nil {
		if strings.HasPrefix(only.Raw, `"`) {
			only = &jsondoc.Node{Raw: `{"role":"user","content":` + only.Raw + `}`}
		}
		member.Items = []*jsondoc.Node{only}
	}
	return member
}

func (h *historyReader) blocksOf(s *Step, key string, messages []*jsondoc.Node) []block {
	var pieces []block
	for _, message := range messages {
		sent := sentMessage{s.Dialect, key, message.Raw}
		blocks, ok := h.blocks[sent]
		if !ok {
			blocks = splitMessage(essence(decode(h.spellings[s.Dialect].Item(key, message.Raw))))
			h.blocks[sent] = blocks
		}
		pieces = append(pieces, blocks...)
	}
	var blocks []block
	for _, run := range runsOf(pieces, func(a, b block) bool { return a.role == b.role && a.frame == b.frame && a.text != "" && b.text != "" }) {
		b := run[0]
		b.text = concat(run, func(b block) string { return b.text })
		if h.masker != nil {
			b.add(h.masker.of(llm.EntryHistory, b.role, b.frame))
			b.add(h.masker.of(llm.EntryHistory, "", b.text))
		}
		blocks = append(blocks, b)
	}
	return blocks
}

// splitMessage takes the model's messages apart, since some SDKs send a
// streamed reply back in its chunks. Any other message is one block.
func splitMessage(v any) []block {
	message, _ := v.(map[string]any)
	if message["role"] != "assistant" && message["role"] != "model" {
		return []block{{frame: encode(v)}}
	}
	role := fmt.Sprint(message["role"])
	delete(message, "role")
	var blocks []block
	for _, key := range slices.Sorted(maps.Keys(message)) {
		parts, ok := message[key].([]any)
		if !ok || key != "content" && key != "parts" {
			parts = []any{map[string]any{key: message[key]}}
		}
		for _, part := range parts {
			fields, _ := part.(map[string]any)
			text, isText := fields["text"].(string)
			if isText {
				delete(fields, "text")
			}
			blocks = append(blocks, block{role: role, frame: encode(part), text: text})
		}
	}
	return blocks
}

// An idReader keeps its list of call ids from one history to the next.
type idReader struct{ ids []string }

// crossedResults lists the results in a history that do not answer its calls in
// order. That is all that the ids tell the model.
func (r *idReader) crossedResults(s *Step) Fact {
	var crossed []string
	ids := r.ids[:0]
	results := 0
	for _, message := range s.Request.Messages {
		for _, part := range message.Parts {
			switch part := part.(type) {
			case llm.ToolCall:
				ids = append(ids, part.ID)
			case llm.ToolResult:
				if results++; part.CallID == "" || results <= len(ids) && ids[results-1] == part.CallID {
					continue
				}
				call := len(ids)
				for call > 0 && ids[call-1] != part.CallID {
					call--
				}
				crossed = append(crossed, fmt.Sprintf("result %d answers call %d", results, call))
			}
		}
	}
	r.ids = ids
	return newFact(llm.EntryHistory, "", strings.Join(append(crossed, "the other results answer the calls in order"), "\n"))
}
