package openaichat

import (
	"fmt"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/openai"
)

// A pairing holds the first fault of each kind between calls and results. One
// mistake counts as one kind, so that switching a rule off lets it pass.
type pairing struct {
	late       *wire.Breach // a result comes, but after another message
	unanswered *wire.Breach
	orphan     *wire.Breach

	gaps    []*gap
	overdue map[string]*gap // by call id
}

// A gap is an assistant message whose run of results lacks some.
type gap struct {
	caller  int
	missing []string
	next    int // the message after the run
	stray   int // a result in the run with an id that nobody issued, or -1
	late    int // how many of the missing came later
}

func (r *request) paired() *pairing {
	if r.pairing == nil {
		r.pairing = pair(r.messages)
	}
	return r.pairing
}

func pair(messages []*message) *pairing {
	p := &pairing{}
	for i := 0; i < len(messages); {
		var calls []pastCall
		start := i
		if messages[i].role != "tool" {
			calls, start = messages[i].calls, i+1
		}
		end := start
		for end < len(messages) && messages[end].role == "tool" {
			end++
		}
		if !slices.EqualFunc(calls, messages[start:end], func(call pastCall, m *message) bool { return call.id == m.answers.Str }) {
			p.pairRun(calls, messages, start, end)
		}
		i = end
	}
	for _, g := range p.gaps {
		first := &p.unanswered
		if g.late == len(g.missing) {
			first = &p.late
		}
		if *first == nil {
			*first = g.breach(messages)
		}
	}
	return p
}

// pairRun pairs calls with the results in messages[start:end].
func (p *pairing) pairRun(calls []pastCall, messages []*message, start, end int) {
	answered := make(map[string]bool, len(calls))
	for _, call := range calls {
		answered[call.id] = false
	}
	stray := -1
	for i := start; i < end; i++ {
		id := messages[i].answers.Str
		if _, issued := answered[id]; issued {
			answered[id] = true
		} else if g := p.overdue[id]; g != nil {
			g.late++
			delete(p.overdue, id)
		} else if stray < 0 {
			stray = i
		}
	}
	g := &gap{caller: start - 1, next: end, stray: stray}
	for _, call := range calls {
		if !answered[call.id] {
			if p.overdue == nil {
				p.overdue = map[string]*gap{}
			}
			g.missing, p.overdue[call.id], answered[call.id] = append(g.missing, call.id), g, true
		}
	}
	switch at := messagePlace(stray); {
	case len(g.missing) > 0:
		p.gaps = append(p.gaps, g)
	case stray < 0 || p.orphan != nil:
	case len(calls) > 0:
		p.orphan = unknownID(messages, stray)
	default:
		p.orphan = openai.Refuse(fmt.Sprintf("messages[%d]", stray), at.param("role"), "",
			"Invalid parameter: messages with role 'tool' must be a response to a preceeding message with 'tool_calls'.")
	}
}

func (g *gap) breach(messages []*message) *wire.Breach {
	if g.stray >= 0 {
		return unknownID(messages, g.stray)
	}
	place, param := messagePlace(g.caller).field("tool_calls"), "messages"
	if g.next < len(messages) {
		param = messagePlace(g.next).param("role")
	}
	if g.late == len(g.missing) {
		place = fmt.Sprintf("messages[%d]", g.next)
	}
	return openai.Refuse(place, param, "",
		"An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'. "+
			"The following tool_call_ids did not have response messages: "+strings.Join(g.missing, ", "))
}

func unknownID(messages []*message, i int) *wire.Breach {
	at := messagePlace(i)
	return openai.Refuse(at.field("tool_call_id"), at.param("tool_call_id"), "",
		"Invalid parameter: 'tool_call_id' of '"+messages[i].answers.Str+"' not found in 'tool_calls' of previous message.")
}
