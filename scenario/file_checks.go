package scenario

import (
	"slices"

	"github.com/understudy/understudy/internal/scenariofile"
	"github.com/understudy/understudy/internal/yamldoc"
)

var (
	checkKeys = []string{
		"calls", "calls_in_order", "calls_in_any_order", "calls_include", "calls_within", "never", "times", "at_least", "at_most",
		"answer", "system", "offers", "offers_only", "model", "max_steps", "max_tokens",
		"conversation", "each_conversation", "errors_are_json", "errors_match",
	}
	expectedCallKeys = []string{"call", "args", "partial", "returns", "succeeds", "fails", "unanswered"}

	listChecks = map[string]func(...ExpectedCall) Check{
		"calls": Calls, "calls_in_order": CallsInOrder, "calls_in_any_order": CallsInAnyOrder,
		"calls_include": CallsInclude, "calls_within": CallsWithin,
	}
	countChecks = map[string]func(int, ExpectedCall) Check{"times": Times, "at_least": AtLeast, "at_most": AtMost}
)

// readExpect reads a mapping of checks, or a list of them so that a key can recur.
func readExpect(v yamldoc.Value) []Check {
	if !v.Present() {
		return nil
	}
	var checks []Check
	allSound := v.Watch()
	for _, group := range v.Some() {
		if group.IsEmpty() {
			group.Fail("%s is empty, so it checks nothing", group.Name())
		}
		f := group.Fields(checkKeys...)
		for _, key := range f.Among(checkKeys...) {
			sound := group.Watch()
			for _, check := range readChecks(key, f[key]) {
				if sound() {
					f[key].Check(check.Err())
				}
				checks = append(checks, check)
			}
		}
	}
	if allSound() && !slices.ContainsFunc(checks, func(c Check) bool { return c.isError == nil }) {
		v.Fail("%s holds only options, so it checks nothing", v.Name())
	}
	return checks
}

func readChecks(key string, v yamldoc.Value) []Check {
	if check, ok := listChecks[key]; ok {
		items := v.Items()
		calls := make([]ExpectedCall, len(items))
		for i, item := range items {
			calls[i] = readExpectedCall(item)
		}
		return []Check{check(calls...)}
	}
	if check, ok := countChecks[key]; ok {
		return readCounts(v, check)
	}
	switch key {
	case "never":
		return yamldoc.Each(v, func(item yamldoc.Value) Check { return Never(readExpectedCall(item)) })
	case "conversation":
		return yamldoc.Each(v, readConversation)
	case "each_conversation":
		return []Check{EachConversation(readExpect(v)...)}
	case "answer":
		return []Check{Answer(readTextMatcher(v))}
	case "system":
		return []Check{SystemPrompt(readTextMatcher(v))}
	case "offers":
		return []Check{Offers(yamldoc.Each(v, yamldoc.Value.Filled)...)}
	case "offers_only":
		if v.IsList() && v.IsEmpty() {
			return []Check{OffersOnly()}
		}
		return []Check{OffersOnly(yamldoc.Each(v, yamldoc.Value.Filled)...)}
	case "model":
		return []Check{Model(v.Filled())}
	case "max_steps":
		return []Check{MaxSteps(v.Int(1))}
	case "max_tokens":
		return []Check{MaxTokens(v.Int(1))}
	case "errors_match":
		return []Check{ErrorsMatch(readTextMatcher(v))}
	default:
		v.True()
		return []Check{ErrorsAreJSON()}
	}
}

// readCounts reads {tool: n}, or a list of calls that each have a count.
func readCounts(v yamldoc.Value, check func(int, ExpectedCall) Check) []Check {
	if v.IsList() {
		return yamldoc.Each(v, func(item yamldoc.Value) Check {
			sound := item.Watch()
			f := item.Fields(append(slices.Clip(expectedCallKeys), "count")...)
			if len(f.Among("call", "count")) < 2 && sound() {
				item.Fail(`%s needs "call" and "count"`, item.Name())
			}
			return check(f["count"].Int(0), expectedCall(f["call"].Filled(), f))
		})
	}
	if v.IsEmpty() {
		v.Fail("%s is empty, so it checks nothing", v.Name())
	}
	var checks []Check
	for _, member := range v.Members() {
		checks = append(checks, check(member.Int(0), Call(member.Key)))
	}
	return checks
}

func readConversation(v yamldoc.Value) Check {
	sound := v.Watch()
	f := v.Fields("opening", "expect")
	if len(f) < 2 && sound() {
		v.Fail(`%s needs "opening" and "expect"`, v.Name())
	}
	return Conversation(f["opening"].Filled(), readExpect(f["expect"])...)
}

func readExpectedCall(v yamldoc.Value) ExpectedCall {
	if v.IsMapping() {
		if members := v.Members(); len(members) == 1 && members[0].Key == "together" && members[0].IsList() {
			return Together(yamldoc.Each(members[0].Value, readExpectedCall)...)
		}
	}
	return expectedCall(scenariofile.ReadCall(v, expectedCallKeys...))
}

func expectedCall(name string, f yamldoc.Fields) ExpectedCall {
	call := Call(name)
	for _, m := range readArguments(f) {
		call = call.Matching(m)
	}
	if v := f["returns"]; v.Present() {
		call = call.Returns(readWanted(v))
	}
	if f["succeeds"].True() {
		call = call.Succeeds()
	}
	if fails, text := readFailure(f["fails"]); fails {
		call = call.Fails(text...)
	} else if v := f["fails"]; v.Present() {
		v.Fail(`"fails" cannot be false; write "succeeds: true", or leave it out`)
	}
	if f["unanswered"].Bool() {
		call = call.Unanswered()
	}
	return call
}

// readArguments reads the keys args and partial.
func readArguments(f yamldoc.Fields) []Matcher {
	switch key := f.OneOf("args", "partial"); {
	case key == "partial":
		return []Matcher{readPartial(f[key])}
	case key == "args" && f[key].IsMapping():
		return []Matcher{Equals(readObject(f[key]))}
	case key == "args":
		f[key].Want("a mapping")
	}
	return nil
}

// readFailure reads whether something must fail: true or false, text that the
// error contains, or matchers for it.
func readFailure(v yamldoc.Value) (fails bool, text []Matcher) {
	if truth, ok := v.Truth(); ok || !v.Present() {
		return truth, nil
	}
	if v.IsScalar() {
		return true, []Matcher{Contains(v.Filled())}
	}
	return true, []Matcher{readTextMatcher(v)}
}
