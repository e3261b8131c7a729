package mockprovider

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/understudy/understudy/internal/advice"
	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/llm"
)

// A Script is a list of rules. Of those that match a request, the first replies.
// A script is never changed by use, so tests can share one.
type Script []Rule

// A Rule is a trigger with its reply. Its methods return a changed copy. The
// parts of a reply are sent in the order in which they were added.
type Rule struct {
	trigger  Trigger
	earlier  growing[reply] // the replies before the last, in a sequence
	last     *reply         // nil if there is no reply
	faults   []declaredFault
	pacing   *Pacing
	limit    int // 0 for none
	optional bool
	wrong    bool
	err      error // the first mistake made while building the rule
}

// A reply is a rule's answer before references are filled in.
type reply struct {
	parts   growing[scriptedPart]
	compute func(llm.Request) (llm.Response, error)
	usage   *llm.Usage
	stop    llm.StopReason
}

// A scriptedPart is a template and the function that makes a part of its text.
type scriptedPart struct {
	template template
	build    func(filled string) llm.Part
}

type declaredFault struct {
	Fault
	always bool
}

// Say replies with text.
func (t Trigger) Say(text string) Rule { return t.rule().Say(text) }

// SayJSON replies with value as JSON text, for structured output.
func (t Trigger) SayJSON(value any) Rule { return t.rule().SayJSON(value) }

// Think starts the reply with signed reasoning.
func (t Trigger) Think(text string) Rule { return t.rule().Think(text) }

// Call replies with a tool call.
func (t Trigger) Call(tool string, args llm.Args) Rule { return t.rule().Call(tool, args) }

// Refuse replies that the model declines, with this explanation.
func (t Trigger) Refuse(text string) Rule { return t.rule().Refuse(text) }

// Compute replies with what f returns; see [Rule.Compute].
func (t Trigger) Compute(f func(llm.Request) (llm.Response, error)) Rule { return t.rule().Compute(f) }

// FailAlways answers every matching request with the fault.
func (t Trigger) FailAlways(fault Fault) Rule { return t.rule().FailAlways(fault) }

func (t Trigger) rule() Rule { return Rule{trigger: t} }

// Say adds text to the reply.
func (r Rule) Say(text string) Rule {
	return r.addText(text, asText)
}

// SayJSON adds value as JSON text. Its strings may hold references.
func (r Rule) SayJSON(value any) Rule {
	return r.addJSON(value, asText)
}

func asText(text string) llm.Part { return llm.Text{Text: text} }

// Think adds reasoning. The mock signs it, and refuses it if it comes back edited.
func (r Rule) Think(text string) Rule {
	return r.addText(text, func(text string) llm.Part { return llm.Thinking{Text: text} })
}

// Refuse adds the model's explanation for declining.
func (r Rule) Refuse(text string) Rule {
	return r.addText(text, func(text string) llm.Part { return llm.Refusal{Text: text} })
}

// Call adds one more tool call to the same turn. Strings in args may hold references.
func (r Rule) Call(tool string, args llm.Args) Rule {
	if tool == "" {
		return r.mistake("a call needs a tool name")
	}
	return r.addJSON(args, func(text string) llm.Part { return llm.ToolCall{Name: tool, Arguments: llm.JSON(text)} })
}

// Compute takes the whole reply from f, which may be called concurrently. Ids,
// usage and the stop reason are filled in where f leaves them out, and
// references are not expanded. An [*llm.Error] from f is sent as the provider's
// error; any other error fails the test.
func (r Rule) Compute(f func(llm.Request) (llm.Response, error)) Rule {
	return r.editReply(func(last *reply) { last.compute = f })
}

// Usage sets the reply's token counts, which are otherwise estimated from its size.
func (r Rule) Usage(usage llm.Usage) Rule {
	cached := usage.CachedTokens + usage.CacheWriteTokens
	switch {
	case min(usage.InputTokens, usage.OutputTokens, usage.CachedTokens, usage.CacheWriteTokens, usage.ReasoningTokens) < 0:
		return r.mistake("its usage has a negative count")
	case cached > usage.InputTokens || usage.ReasoningTokens > usage.OutputTokens:
		return r.mistake("its usage must include " + advice.UsageTotals)
	}
	return r.editReply(func(last *reply) { last.usage = &usage })
}

// Stop sets the reply's stop reason, which otherwise follows from its parts. A
// reason that the request's dialect cannot show fails the test.
func (r Rule) Stop(reason llm.StopReason) Rule {
	return r.editReply(func(last *reply) { last.stop = reason })
}

// Then starts the next reply of a sequence. Matching requests get the replies
// in order, and the test fails if one is left over or one more is asked for.
func (r Rule) Then() Rule {
	if r.last != nil {
		r.earlier = r.earlier.with(*r.last)
	}
	r.last = new(reply)
	return r
}

// Times limits the rule to n completed replies. After that, later rules answer.
func (r Rule) Times(n int) Rule {
	if n < 1 {
		return r.mistake("Times(%d) must be at least 1", n)
	}
	r.limit = n
	return r
}

// Optional lets the test pass although the rule was not used.
func (r Rule) Optional() Rule {
	r.optional = true
	return r
}

// WrongOnPurpose sends the reply even if it breaks the request's tools, tool
// choice or response format.
func (r Rule) WrongOnPurpose() Rule {
	r.wrong = true
	return r
}

// FailOnce sends the fault once in place of the reply. Several faults fire in
// the order in which they were added.
func (r Rule) FailOnce(fault Fault) Rule { return r.addFault(declaredFault{fault, false}) }

// FailAlways sends the fault every time, after those added with FailOnce.
func (r Rule) FailAlways(fault Fault) Rule { return r.addFault(declaredFault{fault, true}) }

// Paced sets the rule's pacing, in place of the mock's.
func (r Rule) Paced(pacing Pacing) Rule {
	r.pacing = &pacing
	return r
}

// At names where the rule was written, for messages. By default it is the line
// of Go that made the trigger.
func (r Rule) At(place string) Rule {
	r.trigger.place = place
	return r
}

func (r Rule) addFault(fault declaredFault) Rule {
	r.faults = append(slices.Clip(r.faults), fault)
	return r
}

func (r Rule) addText(text string, build func(string) llm.Part) Rule {
	parsed, err := parseTextTemplate(text)
	return r.addPart(scriptedPart{parsed, build}, err)
}

func (r Rule) addJSON(value any, build func(string) llm.Part) Rule {
	text, err := jsonx.MarshalValue(value)
	if err != nil {
		return r.mistake("the value is not JSON: %w", err)
	}
	if args, ok := value.(llm.Args); ok && args == nil {
		text = "{}"
	}
	parsed, err := parseJSONTemplate(text)
	return r.addPart(scriptedPart{parsed, build}, err)
}

func (r Rule) addPart(part scriptedPart, err error) Rule {
	r.err = cmp.Or(r.err, err)
	return r.editReply(func(last *reply) { last.parts = last.parts.with(part) })
}

func (r Rule) editReply(change func(last *reply)) Rule {
	var last reply
	if r.last != nil {
		last = *r.last
	}
	change(&last)
	r.last = &last
	return r
}

// replies returns how many the rule has. More than one make a sequence.
func (r Rule) replies() int {
	if r.last == nil {
		return 0
	}
	return len(r.earlier.items) + 1
}

func (r Rule) reply(i int) reply {
	if i == len(r.earlier.items) {
		return *r.last
	}
	return r.earlier.items[i]
}

func (r Rule) mistake(format string, args ...any) Rule {
	r.err = cmp.Or(r.err, fmt.Errorf(format, args...))
	return r
}
