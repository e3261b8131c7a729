package mockprovider

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/schema"
	"github.com/understudy/understudy/llm"
)

// possible returns why no real model could give the point's reply, or nil.
func (p Point) possible() error {
	stop, err := p.shownStop()
	if err != nil {
		return err
	}
	req, choice, calls := p.Request, p.Request.ToolChoice, p.Reply.Message.ToolCalls()
	for i, call := range calls {
		brokenOff := i == len(calls)-1 && !finished(stop) && !call.Arguments.Valid()
		if err := possibleCall(req, call, brokenOff); err != nil {
			return err
		}
		if call.ID != "" && slices.ContainsFunc(calls[:i], func(earlier llm.ToolCall) bool { return earlier.ID == call.ID }) {
			return fmt.Errorf("it gives two calls the id %s", display.Quote(call.ID))
		}
	}
	switch text := p.Reply.Message.Text(); {
	case len(calls) > 1 && choice.OneCall:
		return fmt.Errorf("it makes %d calls, but the request turns parallel calls off", len(calls))
	case len(calls) > 0 || !finished(stop):
		return nil // a reply that is refused or cut off is bound by nothing below
	case stop == llm.StopToolCalls:
		return errors.New("it stops for tool calls, but makes none")
	case mustCall(req):
		return errors.New("it calls no tool, but the request's tool choice requires a call")
	case req.Format != nil:
		if err := validate(req.Format.Schema, llm.JSON(text)); err != nil {
			return fmt.Errorf("the text %s breaks the request's response format: %w", display.Quote(text), err)
		}
	}
	return nil
}

func possibleCall(req llm.Request, call llm.ToolCall, brokenOff bool) error {
	tool, listed := req.Tool(call.Name)
	switch choice := req.ToolChoice; {
	case tool.Server || !listed && !req.UnlistedTools:
		return fmt.Errorf("it calls %s, which the request does not offer (offered: %s)%s",
			display.Quote(call.Name), display.List(req.ToolNames()), display.Suggest(call.Name, req.ToolNames()))
	case choice.Mode == llm.ChoiceNone:
		return fmt.Errorf("it calls %s, but the request's tool choice forbids calls", display.Quote(call.Name))
	case len(choice.Names) > 0 && !slices.Contains(choice.Names, call.Name):
		return fmt.Errorf("it calls %s, but the request's tool choice allows only %s", display.Quote(call.Name), display.List(choice.Names))
	case brokenOff:
		return nil
	}
	if err := validate(cmp.Or(tool.Schema, `{"type":"object"}`), call.Arguments); err != nil {
		return fmt.Errorf("the arguments %s break the schema that the request gives for %s: %w",
			display.Line(string(call.Arguments), 300), display.Quote(call.Name), err)
	}
	return nil
}

// mustCall reports whether the tool choice leaves the model only the agent's
// tools. The provider's own can meet a required call unseen.
func mustCall(req llm.Request) bool {
	choice, callable := req.ToolChoice, false
	for _, tool := range req.Tools {
		if len(choice.Names) == 0 || slices.Contains(choice.Names, tool.Name) {
			if tool.Server {
				return false
			}
			callable = true
		}
	}
	return choice.Mode == llm.ChoiceRequired && callable
}

func finished(stop llm.StopReason) bool { return stop == llm.StopEnd || stop == llm.StopToolCalls }

// shownStop returns the stop reason as the client will read it, or an error if
// the dialect would lose it. A refusal is never lost: with no mark for one, its
// text is all that a real client gets.
func (p Point) shownStop() (llm.StopReason, error) {
	stop := p.Reply.Stop
	if finished(stop) || stop == llm.StopRefusal {
		return stop, nil
	}
	out := whole(p.encode(p.Reply))
	seen, failure := p.read(out)
	switch {
	case failure != nil:
		return stop, nil //nolint:nilerr // an error is how the dialect shows it
	case finished(seen.Stop) && !strings.Contains(out.body.String(), jsonx.Quote(string(stop))):
		return "", fmt.Errorf("the %s dialect has no way to show the stop reason %s", p.call.dialect.Name(), display.Quote(string(stop)))
	}
	return seen.Stop, nil
}

// validate checks value against a schema. One that is absent or cannot be used
// asks only for valid JSON: providers accept more than the validator reads.
func validate(rules, value llm.JSON) error {
	switch compiled, _ := schema.Compile(rules); {
	case compiled != nil:
		return compiled.Validate(value)
	case !value.Valid():
		return errors.New("not valid JSON")
	}
	return nil
}
