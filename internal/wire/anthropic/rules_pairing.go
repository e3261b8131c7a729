package anthropic

import (
	"fmt"
	"strings"

	"github.com/understudy/understudy/internal/wire"
)

// A pairing holds the first breach of each rule on calls and their results.
type pairing struct {
	repeatedCall, orphan, repeatedResult, unanswered, late *wire.Breach

	// The rest describes the assistant turn being read and the user turn after it.
	calls     []pairedCall
	byID      map[string]int // index in calls
	answersAt int            // the first message of the user turn, or -1 before it
	pastHead  bool           // the user turn has had a block that is no result
}

type pairedCall struct {
	id       string
	at       position
	answered bool
}

// paired walks the conversation once for all the pairing rules. Neighbouring
// messages of one role are one turn, as the API merges them.
func (r *request) paired() *pairing {
	if r.pairing != nil {
		return r.pairing
	}
	p := &pairing{byID: map[string]int{}, answersAt: -1}
	for i, m := range r.messages {
		switch m.role {
		case roleAssistant:
			if p.answersAt >= 0 {
				p.endRound()
			}
			p.readCalls(i, m)
		case roleUser:
			if p.answersAt < 0 {
				p.answersAt = i
			}
			p.readResults(i, m)
		}
	}
	p.endRound()
	r.pairing = p
	return p
}

func (p *pairing) readCalls(i int, m *message) {
	for j, b := range m.blocks {
		if b.kind != "tool_use" {
			continue
		}
		at := position{i, j}
		if earlier, seen := p.byID[b.id]; !seen {
			p.byID[b.id] = len(p.calls)
			p.calls = append(p.calls, pairedCall{id: b.id, at: at})
		} else if p.calls[earlier].at.message != i {
			p.calls[earlier].at = at
		} else if p.repeatedCall == nil {
			p.repeatedCall = at.refuse(": `tool_use` ids must be unique")
		}
	}
}

func (p *pairing) readResults(i int, m *message) {
	for j, b := range m.blocks {
		if b.kind != "tool_result" {
			p.pastHead = true
			continue
		}
		at := position{i, j}
		k, called := p.byID[b.id]
		if !called {
			if p.orphan == nil {
				p.orphan = at.refuse(": unexpected `tool_use_id` found in `tool_result` blocks: " + b.id +
					". Each `tool_result` block must have a corresponding `tool_use` block in the previous message.")
			}
			continue
		}
		if p.calls[k].answered && p.repeatedResult == nil {
			p.repeatedResult = at.refuse(": each tool_use must have a single result. Found multiple `tool_result` blocks with id: " + b.id)
		}
		if p.pastHead && p.late == nil {
			p.late = refuseUnanswered(at, p.answersAt, b.id)
		}
		p.calls[k].answered = true
	}
}

func (p *pairing) endRound() {
	var missing []string
	var first position
	for _, call := range p.calls {
		delete(p.byID, call.id)
		if !call.answered {
			if missing == nil {
				first = call.at
			}
			missing = append(missing, call.id)
		}
	}
	if missing != nil && p.unanswered == nil {
		p.unanswered = refuseUnanswered(first, max(p.answersAt, first.message), strings.Join(missing, ", "))
	}
	p.calls, p.answersAt, p.pastHead = p.calls[:0], -1, false
}

func refuseUnanswered(at position, message int, ids string) *wire.Breach {
	return wire.Refuse(at.place(), fmt.Sprintf("messages.%d: `tool_use` ids were found without `tool_result` blocks immediately after: %s. "+
		"Each `tool_use` block must have a corresponding `tool_result` block in the next message.", message, ids))
}
