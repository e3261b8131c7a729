package mockprovider

import (
	"slices"
	"strings"

	"github.com/understudy/understudy/llm"
)

// keptDebts bounds the memory of a mock whose faults never end.
const keptDebts = 1000

// A debt is a reply that a fault kept from the agent. Paying it to the request
// that follows up is what leads retries, continuations and reported tool errors
// back into the script.
type debt struct {
	rule    int
	request llm.Request
	reply   llm.Response
	// chosen is set if the fault came from WithFaults. The script then knows
	// nothing of it, so the debt outranks every rule.
	chosen bool
	sent   llm.Response // what the fault let through
	// spoiled is set if the fault changed what the model said, and with it the ids.
	spoiled bool
	// repeated is set once the same request has come again. That may have been the
	// retry, or another conversation that has been the same so far, so the debt stays.
	repeated bool
	// served is set once the rule has answered another request, which may have
	// been the retry in other words.
	served bool
	// overflowed is set if the fault told the agent to send less.
	overflowed bool
}

// abandoned reports whether a chosen fault kept the reply, and nothing that
// could be a retry has come since.
func (d *debt) abandoned() bool { return d.chosen && !d.repeated && !d.served }

// A splitBatch holds the results that came back before a spoiled call was made
// again, so that triggers still see the whole batch.
type splitBatch struct {
	request llm.Request // the one that was answered with the repeated call
	results []llm.Answered
}

func (s *stage) owe(d *debt) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.debts = remember(s.debts, d)
}

func (s *stage) settle() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, d := range s.debts {
		if d.abandoned() {
			s.progress[d.rule].completed++
		}
	}
	s.debts, s.paid = nil, nil
}

// payDebt returns a cue if req follows up on an interrupted reply.
func (s *stage) payDebt(req llm.Request, matches []match) (cue, bool) {
	var d *debt
	var added []llm.Message
	for _, candidate := range s.debts {
		if repeats(req, candidate.request) {
			candidate.repeated = true // the same rule answers it
		} else if messages, ok := candidate.followUp(req); ok {
			d, added = candidate, messages // the newest has sent the most
		}
	}
	if d == nil {
		return s.repeatPaid(req)
	}
	s.debts = slices.DeleteFunc(s.debts, func(other *debt) bool { return other == d })
	remainder, answered := d.remainder(req, added)
	allAnswered := len(answered) > 0 && len(remainder.Message.ToolCalls()) == 0
	nothingLeft := len(remainder.Message.Parts) == 0
	if allAnswered || (!d.chosen || nothingLeft) && s.scriptTakesOver(d, matches) {
		s.progress[d.rule].completed++
		return cue{}, false
	}
	if len(answered) > 0 {
		s.batches = remember(s.batches, splitBatch{req, answered})
	}
	if d.chosen {
		s.paid = remember(s.paid, d)
	}
	return cue{rule: d.rule, debt: d, remainder: remainder}, true
}

// repeatPaid answers an agent that got the rest of a reply and then asks for the
// whole of it after all. That is still one reply, so a sequence stays where it is.
func (s *stage) repeatPaid(req llm.Request) (cue, bool) {
	for _, d := range s.paid {
		if repeats(req, d.request) {
			s.progress[d.rule].completed--
			return cue{rule: d.rule, debt: d, remainder: d.reply}, true
		}
	}
	return cue{}, false
}

// remember appends item, forgetting the oldest one if the list is full.
func remember[T any](list []T, item T) []T { return append(list[max(0, len(list)+1-keptDebts):], item) }

// payStrayDebt answers a request that no rule matches, from an agent that
// rewrote its history after a chosen fault. One with other tools comes from
// another part of the agent, such as a summariser.
func (s *stage) payStrayDebt(req llm.Request) (cue, bool) {
	i := slices.IndexFunc(s.debts, func(d *debt) bool {
		return d.abandoned() && slices.Equal(req.ToolNames(), d.request.ToolNames())
	})
	if i < 0 {
		return cue{}, false
	}
	d := s.debts[i]
	s.debts = slices.Delete(s.debts, i, i+1)
	remainder, _ := d.remainder(req, fromLastReply(req))
	return cue{rule: d.rule, debt: d, remainder: remainder}, true
}

// noteServed records that a rule has answered afresh.
func (s *stage) noteServed(rule int) {
	for _, d := range s.debts {
		d.served = d.served || d.rule == rule
	}
}

// misreadsError reports whether the cue would quote a tool's error as its result,
// where a chosen fault caused that error: a sub-agent met the fault and gave up.
// The script does not say what a model does then.
func (s *stage) misreadsError(c cue) bool {
	if c.answered == nil || !c.answered.Result.IsError || s.script[c.rule].trigger.kind == onError {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.debts, (*debt).abandoned) && slices.ContainsFunc(c.reply.parts.items, func(part scriptedPart) bool {
		return slices.ContainsFunc(part.template, func(seg segment) bool { return seg.ref != nil && seg.ref.root == "result" })
	})
}

// scriptTakesOver reports whether the script has its own rule for the follow-up.
func (s *stage) scriptTakesOver(d *debt, matches []match) bool {
	return slices.ContainsFunc(matches, func(m match) bool {
		trigger := s.script[m.rule].trigger
		return m.rule != d.rule && (trigger.wantsUser() || trigger.kind == onError)
	})
}

// remainder returns what the added messages lack of the reply, and the results
// that they bring for its calls.
func (d *debt) remainder(req llm.Request, added []llm.Message) (llm.Response, []llm.Answered) {
	var carried string
	for _, message := range added {
		if message.Role == llm.RoleAssistant {
			carried += message.Text()
		}
	}
	if carried == "" && d.quotedIn(added) {
		carried = d.sent.Message.Text()
	}
	if !strings.HasPrefix(d.reply.Message.Text(), carried) {
		carried = ""
	}
	results, resumed := req.Latest().Results, carried != ""
	if len(llm.PartsOf[llm.ToolResult](added...)) == 0 {
		results = nil
	}
	var answered []llm.Answered
	var left []llm.Part
	for _, part := range d.reply.Message.Parts {
		switch part := part.(type) {
		case llm.Text:
			n := min(len(carried), len(part.Text))
			if part.Text, carried = part.Text[n:], carried[n:]; part.Text != "" {
				left = append(left, part)
			}
		case llm.ToolCall:
			if i := slices.IndexFunc(results, func(a llm.Answered) bool { return d.answers(a, part) }); i >= 0 {
				answered, results = append(answered, results[i]), slices.Delete(results, i, i+1)
			} else {
				left = append(left, part)
			}
		case llm.Thinking:
			if !resumed {
				left = append(left, part)
			}
		default:
			left = append(left, part)
		}
	}
	remainder := d.reply
	remainder.Message.Parts = left
	return remainder, answered
}

// answers reports whether a is the call's real result. After an unfinished turn,
// an error only says that the call was not run.
func (d *debt) answers(a llm.Answered, call llm.ToolCall) bool {
	return cameBackAs(call, a.Call) && (d.sent.Stop == llm.StopToolCalls || !a.Result.IsError)
}

// wholeBatch puts the results that came before a repeated call in front of its own.
func (s *stage) wholeBatch(req llm.Request, results []llm.Answered) []llm.Answered {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, batch := range s.batches {
		if extends(req, batch.request) && len(results) > 0 &&
			len(llm.PartsOf[llm.ToolResult](req.Messages[len(batch.request.Messages):]...)) == len(results) {
			return slices.Concat(batch.results, results)
		}
	}
	return results
}
