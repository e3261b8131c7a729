package anthropic

import (
	"fmt"
	"regexp"

	"github.com/understudy/understudy/internal/wire"
)

// A position is where a block stands in the conversation.
type position struct{ message, block int }

func messagePlace(i int) string { return fmt.Sprintf("messages[%d]", i) }

func (p position) place() string { return fmt.Sprintf("messages[%d].content[%d]", p.message, p.block) }

// refuse answers with the block's path, in the API's spelling, and then rest.
func (p position) refuse(rest string) *wire.Breach {
	return wire.Refuse(p.place(), fmt.Sprintf("messages.%d.content.%d%s", p.message, p.block, rest))
}

func (r *request) find(wanted func(role string, b *block) bool) (position, bool) {
	for i, m := range r.messages {
		for j := range m.blocks {
			if wanted(m.role, &m.blocks[j]) {
				return position{i, j}, true
			}
		}
	}
	return position{}, false
}

func (r *request) findFlawed(kind string) (position, bool) {
	return r.find(func(_ string, b *block) bool { return b.flawed && b.kind == kind })
}

func checkSystemFirst(r *request) *wire.Breach {
	if len(r.messages) > 0 && r.messages[0].role == roleSystem {
		return wire.Refuse(messagePlace(0), "messages: Unexpected role \"system\". The Messages API accepts a top-level `system` parameter, not \"system\" as an input message role.")
	}
	return nil
}

func checkEmptyMessages(r *request) *wire.Breach {
	for i, m := range r.messages {
		closing := i == len(r.messages)-1 && m.role == roleAssistant
		if len(m.blocks) == 0 && m.role != roleSystem && !closing {
			return wire.Refuse(messagePlace(i), fmt.Sprintf("messages.%d: all messages must have non-empty content except for the optional final assistant message", i))
		}
	}
	return nil
}

func checkEmptyText(r *request) *wire.Breach {
	if at, ok := r.findFlawed("text"); ok {
		return wire.Refuse(at.place(), "messages: text content blocks must be non-empty")
	}
	return nil
}

func checkInputs(r *request) *wire.Breach {
	if at, ok := r.findFlawed("tool_use"); ok {
		return at.refuse(".tool_use.input: Input should be a valid dictionary")
	}
	return nil
}

func checkCallIDs(r *request) *wire.Breach {
	if at, ok := r.find(func(_ string, b *block) bool { return b.oddID }); ok {
		return at.refuse(".tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'")
	}
	return nil
}

func checkSignatures(r *request) *wire.Breach {
	if at, ok := r.findFlawed("thinking"); ok {
		return at.refuse(": Invalid `signature` in `thinking` block")
	}
	if at, ok := r.findFlawed("redacted_thinking"); ok {
		return at.refuse(": Invalid `data` in `redacted_thinking` block")
	}
	return nil
}

// refusesPrefill matches the models known to, with any date or host's suffix.
var refusesPrefill = regexp.MustCompile(`claude-(sonnet-4-6|opus-4-[678]|sonnet-5|fable-5)($|[^-\d]|-\D|-\d{8})`)

func checkPrefill(r *request) *wire.Breach {
	last := len(r.messages) - 1
	if last < 0 || r.messages[last].role != roleAssistant {
		return nil
	}
	// A paused turn ends in a server tool's blocks, and is sent back to go on.
	blocks := r.messages[last].blocks
	if len(blocks) == 0 || blocks[len(blocks)-1].kind != "text" || !refusesPrefill.MatchString(r.model) {
		return nil
	}
	return wire.Refuse(messagePlace(last), "This model does not support assistant message prefill. The conversation must end with a user message.")
}
