package bedrock

import (
	"fmt"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

// A flaw is something that a rule refuses and that shows in one message alone.
type flaw int

const (
	notBlocks flaw = iota
	blankText
	badSignature
	jsonNotObject
	emptyError
)

func (m *message) note(f flaw, path string) {
	if m.flaws == nil {
		m.flaws = map[flaw]string{}
	}
	if _, seen := m.flaws[f]; !seen {
		m.flaws[f] = path
	}
}

// inspect notes the flaws of the message's block number i.
func (m *message) inspect(i int, content gjson.Result, part llm.Part) {
	path := "." + strconv.Itoa(i)
	switch part := part.(type) {
	case llm.Text:
		if part.Text == "" && part.Native.Data == "" {
			m.note(blankText, path)
		}
	case llm.Thinking:
		if part.Signature == "" || wire.Tampered(part.Text, part.Signature) {
			m.note(badSignature, path)
		}
	case llm.ToolResult:
		items := content.Get("toolResult.content").Array()
		if part.IsError && len(items) == 0 {
			m.note(emptyError, path+".toolResult")
		}
		for j, item := range items {
			if kind, value := variant(item); kind == "json" && !value.IsObject() {
				m.note(jsonNotObject, fmt.Sprintf("%s.toolResult.content.%d.json", path, j))
			}
		}
	}
}
