package mockprovider

import (
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"io"

	"github.com/understudy/understudy/internal/advice"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

// play turns a cue into the reply, or into the fault that replaces it.
func (m *Mock) play(c *call, chosen cue) outcome {
	rule := &m.stage.script[chosen.rule]
	impossible := func(err error, advice string) outcome {
		return m.refuse(c, failuref(FailureScript, "%s cannot answer request %d\n  %v%s", m.stage.script.name(chosen.rule), c.number, err, advice))
	}
	resp, err := m.intended(c, chosen)
	if refusal, ok := errors.AsType[*llm.Error](err); ok {
		return whole(c.dialect.EncodeError(c.wire, *refusal))
	}
	if err != nil {
		return impossible(err, "")
	}
	point := Point{Request: c.request, Reply: resp, call: c, pacing: *cmp.Or(rule.pacing, &m.config.pacing)}
	if !rule.wrong && chosen.debt == nil && rule.replies() > 0 {
		if err := point.possible(); err != nil {
			return impossible(err, "\n  No real model would send that. "+advice.WrongOnPurpose)
		}
	}
	point.Number = int(m.modelCalls.Add(1))
	fault := chosen.fault
	if fault == nil && m.config.chooseFault != nil {
		if extra, ok := m.config.chooseFault(point); ok {
			fault = &extra
			m.stage.uncount(chosen.rule)
		}
	}
	if fault == nil {
		out := whole(point.encode(resp))
		out.pacing = point.pacing
		out.abandoned = func() { m.stage.uncount(chosen.rule) }
		return out
	}
	out, err := point.strike(*fault)
	if err != nil {
		return impossible(err, "")
	}
	if fault.effect == spoils && lastCall(resp) < 0 && resp.Message.Text() != "" && !point.Fits(*fault) {
		return impossible(fmt.Errorf("the fault %s cannot fire: the %s dialect has no way to show it", fault, c.dialect.Name()), "")
	}
	owed := debt{rule: chosen.rule, request: c.request, reply: resp}
	if chosen.debt != nil {
		owed = *chosen.debt // the follow-up carries all that was sent, so the first request still anchors it
	}
	owed.chosen, owed.spoiled = chosen.fault == nil, fault.effect == spoils
	owed.overflowed = fault.kind == llm.KindContextOverflow
	owed.sent, _ = point.read(out)
	if rule.replies() > 0 {
		m.stage.owe(&owed)
	}
	out.pacing = point.pacing
	return out
}

// intended returns what the model says if nothing goes wrong.
func (m *Mock) intended(c *call, chosen cue) (resp llm.Response, err error) {
	if resp = chosen.remainder; chosen.debt == nil {
		resp, err = chosen.reply.resolve(scope{c.request, chosen.answered})
	}
	resp.Message.Role = llm.RoleAssistant
	resp.Model = cmp.Or(resp.Model, c.request.Model)
	resp.Stop = cmp.Or(resp.Stop, wire.NaturalStop(resp.Message))
	return resp, err
}

// encode writes resp in the call's dialect, with usage and ids that depend only
// on the request and the reply.
func (p Point) encode(resp llm.Response) wire.Reply {
	if resp.Usage == (llm.Usage{}) {
		resp.Usage = llm.Usage{InputTokens: wire.RequestTokens(p.Request), OutputTokens: wire.MessageTokens(resp.Message)}
		for _, thinking := range llm.PartsOf[llm.Thinking](resp.Message) {
			resp.Usage.ReasoningTokens += wire.Tokens(thinking.Text)
		}
	}
	seed := fnv.New64a()
	_, _ = io.WriteString(seed, resp.Model+resp.Message.Text()+string(resp.Stop))
	for _, call := range resp.Message.ToolCalls() {
		_, _ = io.WriteString(seed, call.Name+string(call.Arguments))
	}
	style := wire.Style{Seed: seed.Sum64() + p.call.wire.Body.Sum(), ChunkSize: cmp.Or(p.pacing.ChunkSize, defaultChunkSize)}
	return p.call.dialect.EncodeResponse(p.call.wire, resp, style)
}
