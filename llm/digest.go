package llm

import (
	"hash/maphash"
	"strings"
)

// A digester fingerprints histories by what they say, leaving out the ids and
// native data that agents rewrite. Steps share the parts of their messages, so
// each message is read once however often it was sent.
type digester struct {
	seed  maphash.Seed
	known map[sharedParts]uint64
	canonicals
	messages []Message
	prefixes []uint64 // prefixes[n] stands for messages[:n]
}

type sharedParts struct {
	first *Part
	count int
	role  Role
}

func newDigester(known canonicals) *digester {
	return &digester{seed: maphash.MakeSeed(), known: map[sharedParts]uint64{}, canonicals: known, prefixes: []uint64{0}}
}

func partsOfMessage(m Message) sharedParts {
	if len(m.Parts) == 0 {
		return sharedParts{role: m.Role}
	}
	return sharedParts{&m.Parts[0], len(m.Parts), m.Role}
}

// load makes messages the history that prefixes describes.
func (d *digester) load(messages []Message) {
	same := 0
	for same < min(len(messages), len(d.messages)) && partsOfMessage(messages[same]) == partsOfMessage(d.messages[same]) {
		same++
	}
	d.messages, d.prefixes = messages, d.prefixes[:same+1]
	for i := same; i < len(messages); i++ {
		d.prefixes = append(d.prefixes, d.join(d.prefixes[i], d.message(messages[i])))
	}
}

func (d *digester) join(a, b uint64) uint64 { return maphash.Comparable(d.seed, [2]uint64{a, b}) }

func (d *digester) text(sum uint64, texts ...string) uint64 {
	for _, text := range texts {
		sum = d.join(sum, maphash.String(d.seed, text))
	}
	return sum
}

func (d *digester) span(messages []Message) (sum uint64) {
	for _, message := range messages {
		sum = d.join(sum, d.message(message))
	}
	return sum
}

func (d *digester) message(m Message) uint64 {
	key := partsOfMessage(m)
	sum, ok := d.known[key]
	if ok {
		return sum
	}
	sum = d.text(0, string(m.Role))
	for _, part := range m.Parts {
		switch part := part.(type) {
		case Text:
			sum = d.text(sum, part.Text)
		case Media:
			sum = d.text(sum, part.Base64, part.URL)
		case ToolCall:
			sum = d.text(sum, part.Name, string(part.Arguments))
		case ToolResult:
			sum = d.text(sum, part.Content)
		}
	}
	d.known[key] = sum
	return sum
}

// An echo fingerprints a reply in the ways that it may come back in a history.
type echo struct {
	content uint64   // the calls, or else the text
	withIDs uint64   // content and the calls' ids; 0 if they have none
	calls   []uint64 // each call's name and arguments
}

func (d *digester) echo(turn ...Message) echo {
	var e echo
	var ids uint64
	for _, call := range PartsOf[ToolCall](turn...) {
		sum := d.text(0, call.Name, string(d.canonical(call.Arguments)))
		e.content, e.calls = d.join(e.content, sum), append(e.calls, sum)
		if call.ID != "" {
			ids = d.text(ids, call.ID)
		}
	}
	if e.calls == nil {
		e.content = d.saying(textOf(turn))
	}
	if ids != 0 {
		e.withIDs = d.join(e.content, ids)
	}
	return e
}

// saying ignores outer white space, which Anthropic makes agents trim.
func (d *digester) saying(text string) uint64 { return d.text(0, strings.TrimSpace(text)) }

func textOf(messages []Message) string {
	var text strings.Builder
	for _, message := range messages {
		text.WriteString(message.Text())
	}
	return text.String()
}
