package scenariofile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/understudy/understudy/internal/limit"
	"github.com/understudy/understudy/internal/schema"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/yamldoc"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/mockprovider"
)

// Script returns the script that [Convert] would write.
func Script(t llm.Transcript) (mockprovider.Script, error) {
	s, err := tell(t)
	if err != nil {
		return nil, err
	}
	rules := s.script()
	root := yamldoc.Root("step", rules)
	script, _ := ReadScript(root)
	for i, rule := range rules.Content {
		script[i] = script[i].At(fmt.Sprintf("step %d of the recording", rule.Line))
	}
	return script, root.Err()
}

// script returns the rules, each with the number of its step for a line.
func (s *story) script() *yaml.Node {
	rules := yamldoc.NewList()
	for _, b := range s.beats {
		added := []*yaml.Node{b.rule()}
		if len(b.calls) > 0 && b.resultStep() == 0 && !b.aside && b.ended() {
			added = append(added, closingRule(b.calls[0].Name))
		}
		for _, rule := range added {
			rule.Line = b.number
		}
		rules.Content = append(rules.Content, added...)
	}
	return rules
}

// ended reports whether the model finished its reply, as an answer or as calls.
func (b *beat) ended() bool {
	return b.Final() || b.Replied() && b.Response.Stop == llm.StopToolCalls
}

func closingRule(tool string) *yaml.Node {
	rule := yamldoc.NewMapping().AddText("result", tool).AddText("say", "Done.").Add("times", yamldoc.NewLiteral(1)).AddFlag("optional", true)
	rule.HeadComment = "Not recorded: the agent sent no result for this call, but the built-in loop does."
	return rule.Node
}

var faultForKind = map[llm.ErrorKind]func() mockprovider.Fault{
	llm.KindInvalidRequest: mockprovider.InvalidRequest, llm.KindNotFound: mockprovider.InvalidRequest,
	llm.KindAuth: mockprovider.BadKey, llm.KindContextOverflow: mockprovider.ContextOverflow,
	llm.KindContentFilter: mockprovider.ContentFilter, llm.KindQuota: mockprovider.Quota,
	llm.KindRateLimit:  func() mockprovider.Fault { return mockprovider.RateLimit(0) },
	llm.KindOverloaded: mockprovider.Overload, llm.KindServer: mockprovider.ServerError, llm.KindMalformed: mockprovider.MalformedBody,
}

func (b *beat) rule() *yaml.Node {
	rule := yamldoc.NewMapping().AddText(b.trigger.key, b.trigger.text).AddFlag("any", b.trigger.key == "any")
	switch {
	case b.Replied():
		b.addReply(rule)
	case b.Error != nil && faultForKind[b.Error.Kind] != nil:
		rule.AddText("fail_always", faultForKind[b.Error.Kind]().Name())
	default:
		rule.AddText("fail_always", mockprovider.Reset().Name())
	}
	if b.once {
		rule.Add("times", yamldoc.NewLiteral(1))
	}
	return rule.AddFlag("optional", b.aside).Node
}

// addReply keeps what the model said. Signatures and the provider's own blocks are left behind.
func (b *beat) addReply(rule yamldoc.Mapping) {
	message := b.Response.Message
	var thoughts, refusals []string
	for _, part := range message.Parts {
		switch part := part.(type) {
		case llm.Thinking:
			if !part.Redacted && part.Text != "" {
				thoughts = append(thoughts, part.Text)
			}
		case llm.Refusal:
			refusals = append(refusals, part.Text)
		}
	}
	calls, before := message.ToolCalls(), len(rule.Content)
	rule.AddText("think", escape(strings.Join(thoughts, "\n\n"))).AddText("say", escape(message.Text())).AddText("refuse", escape(strings.Join(refusals, "")))
	switch {
	case len(calls) == 1:
		addScriptedCall(rule, calls[0])
	case len(calls) > 1:
		list := yamldoc.NewList()
		for _, call := range calls {
			list.Content = append(list.Content, addScriptedCall(yamldoc.NewMapping(), call))
		}
		rule.Add("calls", list)
	case len(rule.Content) == before:
		rule.Add("say", yamldoc.NewText(""))
	}
	if stop := b.Response.Stop; stop != wire.NaturalStop(message) && slices.Contains(stopReasons, string(stop)) {
		rule.AddText("stop", string(stop))
	}
	rule.AddFlag("wrong_on_purpose", b.breaksRequest())
}

func addScriptedCall(to yamldoc.Mapping, call llm.ToolCall) *yaml.Node {
	to.AddText("call", cmp.Or(call.Name, "unnamed"))
	if args := objectNode(call.Arguments); args == nil {
		to.HeadComment = "The recorded arguments were not a JSON object, and are left out."
	} else if len(args.Content) > 0 {
		to.Add("args", escapeValues(args))
	}
	return to.Node
}

// breaksRequest reports whether the real model did what the mock holds impossible.
func (b *beat) breaksRequest() bool {
	breaks := func(rules, value llm.JSON) bool {
		err := schema.Validate(rules, value)
		return err != nil && !errors.Is(err, schema.ErrUnusable)
	}
	if format := b.Request.Format; format != nil && b.Final() {
		return breaks(cmp.Or(format.Schema, "{}"), llm.JSON(b.Text()))
	}
	return slices.ContainsFunc(b.ToolCalls(), func(call llm.ToolCall) bool {
		tool, offered := b.Request.Tool(call.Name)
		return !offered || tool.Server || objectNode(call.Arguments) == nil || breaks(tool.Schema, call.Arguments)
	})
}

func escape(text string) string { return strings.ReplaceAll(text, "${", "$${") }

// escapeValues escapes references in place. Keys are never expanded.
func escapeValues(n *yaml.Node) *yaml.Node {
	n.Value = escape(n.Value)
	for i, child := range n.Content {
		if n.Kind != yaml.MappingNode || i%2 == 1 {
			escapeValues(child)
		}
	}
	return n
}

// jsonNode returns nil for text that a scenario file cannot hold as a value.
func jsonNode(text llm.JSON) *yaml.Node {
	const enclosing = 12 // levels of the file above any value
	n, _ := yamldoc.ParseJSON([]byte(text), limit.ScenarioDepth-enclosing)
	return n
}

func objectNode(text llm.JSON) *yaml.Node {
	if n := jsonNode(text); n != nil && n.Kind == yaml.MappingNode {
		return n
	}
	return nil
}
