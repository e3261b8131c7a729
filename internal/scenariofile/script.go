// Package scenariofile reads the part of a scenario file that plays the model,
// and writes a scenario file for a transcript.
package scenariofile

import (
	"regexp"
	"slices"

	"github.com/understudy/understudy/internal/yamldoc"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/mockprovider"
)

var (
	triggerKeys = []string{"user", "user_matches", "result", "error", "any"}
	partKeys    = []string{"think", "say", "say_json", "refuse", "call", "args", "calls"}
	replyKeys   = slices.Concat(partKeys, []string{"parts", "usage", "stop"})
	ruleKeys    = slices.Concat(triggerKeys, []string{"model", "system"}, replyKeys,
		[]string{"sequence", "times", "optional", "wrong_on_purpose", "fail_once", "fail_always", "pacing"})
	stopReasons = []string{
		string(llm.StopEnd), string(llm.StopToolCalls), string(llm.StopTokenLimit), string(llm.StopContentFilter),
		string(llm.StopRefusal), string(llm.StopPause), string(llm.StopMalformedCall),
	}
)

// ReadScript reads a list of rules, and reports whether any of them must be used.
func ReadScript(v yamldoc.Value) (script mockprovider.Script, binding bool) {
	script = yamldoc.Each(v, func(item yamldoc.Value) mockprovider.Rule {
		rule, optional := readRule(item)
		binding = binding || !optional
		return rule
	})
	return script, binding
}

func readRule(v yamldoc.Value) (rule mockprovider.Rule, optional bool) {
	sound := v.Watch()
	f := v.Fields(ruleKeys...)
	if f.OneOf(triggerKeys...) == "" && sound() {
		v.Fail(`the rule has no trigger; add user, user_matches, result, error or "any: true"`)
	}
	f.Exclude("sequence", replyKeys...)
	b := builder{next: readTrigger(f)}
	b.addReply(f)
	for i, item := range f["sequence"].Some() {
		if i > 0 {
			b.set(b.rule.Then())
		}
		b.addItem(item, replyKeys)
	}
	if f["sequence"].Present() && len(f["sequence"].Items()) == 1 && !f["times"].Present() {
		b.set(b.rule.Times(1)) // a sequence never repeats, however short
	}
	b.addFaults(f)
	if b.parts == 0 && !f["fail_always"].Present() && sound() {
		v.Fail("the rule has no reply; add say, say_json, call, calls, refuse, sequence or fail_always")
	}
	rule = b.rule.At(v.Place())
	if times := f["times"]; times.Present() {
		rule = rule.Times(times.Int(1))
	}
	if optional = f["optional"].Bool(); optional {
		rule = rule.Optional()
	}
	if f["wrong_on_purpose"].Bool() {
		rule = rule.WrongOnPurpose()
	}
	if pacing := f["pacing"]; pacing.Present() {
		rule = rule.Paced(readPacing(pacing))
	}
	if sound() {
		v.Check(rule.Err())
	}
	return rule, optional
}

func readTrigger(f yamldoc.Fields) mockprovider.Trigger {
	var trigger mockprovider.Trigger
	switch key := f.OneOf(triggerKeys...); key {
	case "user":
		trigger = mockprovider.OnUser(f[key].Text())
	case "user_matches":
		pattern, err := regexp.Compile(f[key].Filled())
		f[key].Check(err)
		trigger = mockprovider.OnUserMatching(pattern)
	case "result":
		trigger = mockprovider.OnResult(f[key].Filled())
	case "error":
		trigger = mockprovider.OnError(f[key].Filled())
	default:
		f[key].True()
		trigger = mockprovider.OnAny()
	}
	if model := f["model"].Filled(); model != "" {
		trigger = trigger.Model(model)
	}
	if system := f["system"].Filled(); system != "" {
		trigger = trigger.System(system)
	}
	return trigger
}

// A builder adds to a rule, which is only a trigger until its first part.
type builder struct {
	next interface {
		Think(string) mockprovider.Rule
		Say(string) mockprovider.Rule
		SayJSON(any) mockprovider.Rule
		Refuse(string) mockprovider.Rule
		Call(string, llm.Args) mockprovider.Rule
		FailAlways(mockprovider.Fault) mockprovider.Rule
	}
	rule  mockprovider.Rule
	parts int
}

func (b *builder) set(rule mockprovider.Rule) { b.rule, b.next = rule, &b.rule }

func (b *builder) addPart(rule mockprovider.Rule) {
	b.set(rule)
	b.parts++
}

// addItem adds an item of a sequence or of parts. Bare text is said.
func (b *builder) addItem(v yamldoc.Value, keys []string) {
	if v.IsScalar() {
		b.addPart(b.next.Say(v.Text()))
		return
	}
	sound, before := v.Watch(), b.parts
	if b.addReply(v.Fields(keys...)); b.parts == before && sound() {
		v.Fail("%s has no reply; add say, say_json, call, calls or refuse", v.Name())
	}
}

// addReply adds the parts in a fixed order, since tools reorder a mapping's keys.
func (b *builder) addReply(f yamldoc.Fields) {
	f.Exclude("parts", partKeys...)
	f.Exclude("call", "calls")
	f.Exclude("say", "say_json")
	f.Require("call", "args")
	if v := f["think"]; v.Present() {
		b.addPart(b.next.Think(v.Text()))
	}
	if v := f["say"]; v.Present() {
		b.addPart(b.next.Say(v.Text()))
	}
	if v := f["say_json"]; v.Present() {
		b.addPart(b.next.SayJSON(llm.JSON(v.JSON())))
	}
	if v := f["refuse"]; v.Present() {
		b.addPart(b.next.Refuse(v.Text()))
	}
	if v := f["call"]; v.Present() {
		b.addPart(b.next.Call(v.Filled(), readArgs(f["args"])))
	}
	for _, item := range f["calls"].Some() {
		name, call := ReadCall(item, "call", "args")
		b.addPart(b.next.Call(name, readArgs(call["args"])))
	}
	for _, item := range f["parts"].Some() {
		b.addItem(item, partKeys)
	}
	if v := f["usage"]; v.Present() {
		b.set(b.rule.Usage(readUsage(v)))
	}
	if stop := f["stop"].Filled(); slices.Contains(stopReasons, stop) {
		b.set(b.rule.Stop(llm.StopReason(stop)))
	} else if stop != "" {
		f["stop"].Unknown("stop reason", stop, stopReasons)
	}
}

// ReadCall reads a call in any of its forms: a name, {name: arguments}, or a
// mapping of the keys, where "call" holds the name and "args" the arguments.
func ReadCall(v yamldoc.Value, keys ...string) (name string, f yamldoc.Fields) {
	if !v.IsMapping() {
		return v.Filled(), nil
	}
	if members := v.Members(); len(members) == 1 && (members[0].Key != "call" || members[0].IsMapping()) {
		if only := members[0]; !only.IsMapping() {
			only.Want("the call's arguments, as a mapping")
			return only.Key, nil
		}
		return members[0].Key, yamldoc.Fields{"args": members[0].Value}
	}
	sound := v.Watch()
	if f = v.Fields(keys...); !f["call"].Present() && sound() {
		v.Fail(`the call names no tool; add "call"`)
	}
	return f["call"].Filled(), f
}

func readArgs(v yamldoc.Value) llm.Args {
	args := llm.Args{}
	for _, member := range v.Members() {
		args[member.Key] = llm.JSON(member.JSON())
	}
	return args
}

func readUsage(v yamldoc.Value) llm.Usage {
	f := v.Fields("input_tokens", "output_tokens", "cached_tokens", "cache_write_tokens", "reasoning_tokens")
	return llm.Usage{
		InputTokens: f["input_tokens"].Int(0), OutputTokens: f["output_tokens"].Int(0), CachedTokens: f["cached_tokens"].Int(0),
		CacheWriteTokens: f["cache_write_tokens"].Int(0), ReasoningTokens: f["reasoning_tokens"].Int(0),
	}
}
