package llm

import (
	"cmp"
	"slices"
)

// A Call is a tool call that the model asked for, and what became of it. It
// holds no ids, so the calls of two runs can be compared.
type Call struct {
	Step       int // the step whose reply asked for it, counted from 1
	Name       string
	Arguments  JSON
	Result     *ToolResult // what the agent sent back, or nil
	ResultStep int         // the first step that carried Result, or 0
}

// Calls returns the tool calls in the order that the model asked for them.
// A retry does not count twice: the unanswered calls of a failed or cut reply
// are left out once the agent has asked again.
func (t Transcript) Calls() []Call {
	arguments := canonicals{}
	links := t.trace(arguments)
	asked := make([][]Call, len(t.Steps))
	for i, step := range t.Steps {
		for _, call := range step.ToolCalls() {
			asked[i] = append(asked[i], Call{Step: i + 1, Name: call.Name, Arguments: call.Arguments})
		}
		if l := links[i]; l.parent != none {
			for j, result := range resultsFor(t.Steps[l.parent].ToolCalls(), step.Request.Messages[l.echoed:], arguments) {
				if call := &asked[l.parent][j]; result != nil && call.Result == nil {
					result.CallID, result.Name = "", call.Name
					call.Result, call.ResultStep = result, i+1
				}
			}
		}
	}
	var calls []Call
	for i, step := range t.Steps {
		replaced := links[i].followed && step.spoiled()
		for _, call := range asked[i] {
			if call.Result != nil || !replaced {
				calls = append(calls, call)
			}
		}
	}
	return calls
}

// resultsFor returns each call's result in messages, or nil. A result leads to
// the agent's copy of the call, and the copy to the model's call, because the
// agent may have changed ids, order or arguments.
func resultsFor(calls []ToolCall, messages []Message, known canonicals) []*ToolResult {
	type key struct {
		id, name  string
		arguments JSON
	}
	keys := func(c ToolCall) [4]key {
		arguments := known.canonical(c.Arguments)
		return [4]key{{c.ID, c.Name, arguments}, {"", c.Name, arguments}, {id: c.ID}, {name: c.Name}}
	}
	var open [4]map[key][]int
	for j, call := range calls {
		for tier, k := range keys(call) {
			if open[tier] == nil {
				open[tier] = map[key][]int{}
			}
			if k != (key{}) {
				open[tier][k] = append(open[tier][k], j)
			}
		}
	}
	sent := pair(PartsOf[ToolCall](messages...), PartsOf[ToolResult](messages...))
	copies := make([][4]key, len(sent))
	for i, answered := range sent {
		answered.Call.ID = cmp.Or(answered.Call.ID, answered.Result.CallID)
		copies[i] = keys(answered.Call)
	}
	results := make([]*ToolResult, len(calls))
	for tier := range open {
		for i := range sent {
			k := copies[i][tier]
			for len(open[tier][k]) > 0 && copies[i] != [4]key{} {
				j := open[tier][k][0]
				open[tier][k] = open[tier][k][1:]
				if results[j] == nil {
					results[j], copies[i] = &sent[i].Result, [4]key{}
				}
			}
		}
	}
	return results
}

// ToolNames returns the name of each of the [Transcript.Calls].
func (t Transcript) ToolNames() []string {
	var names []string
	for _, call := range t.Calls() {
		names = append(names, call.Name)
	}
	return names
}

// Final reports whether the model finished an answer in this step: the reply
// is whole, calls no tool, and was not cut, withheld or refused.
func (s Step) Final() bool {
	switch s.Response.Stop {
	case StopTokenLimit, StopPause, StopContentFilter, StopRefusal, StopMalformedCall, StopToolCalls:
		return false
	default:
		return s.Replied() && len(s.ToolCalls()) == 0
	}
}

// Answer returns the text of the last model call, without reasoning, or "" if
// that step is not [Step.Final]. An answer that was cut and then continued is
// returned in one piece.
func (t Transcript) Answer() string {
	for i, step := range slices.Backward(t.Steps) {
		switch {
		case step.Final() && slices.ContainsFunc(t.Steps[:i], Step.cutOff):
			return t.trace(canonicals{})[i].carried + step.Text()
		case step.Final():
			return step.Text()
		case step.IsModelCall():
			return ""
		}
	}
	return ""
}

// Conversations returns each conversation as a transcript of its own, in the
// order they began, so that concurrent runs and sub-agents can be checked
// apart. A step belongs with the step whose reply it carries or whose failed
// request it repeats. Steps that are not model calls are left out.
func (t Transcript) Conversations() []Transcript {
	var conversations []Transcript
	home := make([]int, len(t.Steps))
	for i, l := range t.trace(canonicals{}) {
		if !t.Steps[i].IsModelCall() {
			continue
		}
		if l.previous == none {
			home[i] = len(conversations)
			conversations = append(conversations, Transcript{})
		} else {
			home[i] = home[l.previous]
		}
		conversations[home[i]].Steps = append(conversations[home[i]].Steps, t.Steps[i])
	}
	return conversations
}
