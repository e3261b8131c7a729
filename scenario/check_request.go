package scenario

import (
	"errors"
	"fmt"
	"slices"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/llm"
)

// SystemPrompt checks that the opening system prompt of every request
// satisfies the matchers.
func SystemPrompt(matchers ...Matcher) Check {
	return everyRequest("system prompt", llm.EntrySystem, allOf(matchers), func(req llm.Request) string { return req.System })
}

// Model checks that every request asked for the named model.
func Model(name string) Check {
	return everyRequest("model", llm.EntryModel, Equals(name), func(req llm.Request) string { return req.Model })
}

func everyRequest(thing string, kind llm.EntryKind, m Matcher, read func(llm.Request) string) Check {
	return Check{description: thing + ": " + m.description, invalid: m.Err(), inspect: func(r *run) *finding {
		for i, step := range r.transcript.Steps {
			if !step.IsModelCall() {
				continue
			}
			if c := m.mismatch(r, i+1, prose(read(step.Request))); c != nil {
				return found(atStep(i+1, kind), "%s", c.report(fmt.Sprintf("step %d: wrong %s", i+1, thing)))
			}
		}
		return nil
	}}
}

// Offers checks that each of the tools was offered to the model in some request.
func Offers(tools ...string) Check {
	check := offers("offers", slices.Clone(tools), false)
	if len(tools) == 0 {
		check.invalid = errors.New("no tool is listed, so it could not have failed")
	}
	return check
}

// OffersOnly is [Offers], and also checks that no request offered another tool.
func OffersOnly(tools ...string) Check { return offers("offers only", slices.Clone(tools), true) }

func offers(title string, tools []string, only bool) Check {
	return Check{description: title + ": " + display.List(tools), inspect: func(r *run) *finding {
		offered := r.offered(anyOffer)
		both := fmt.Sprintf("\n  want: %s\n  got:  %s", display.List(tools), display.List(offered))
		for _, name := range tools {
			if !slices.Contains(offered, name) {
				first := 1 + slices.IndexFunc(r.transcript.Steps, llm.Step.IsModelCall)
				return found(atStep(first, llm.EntryTools), "no request offered %s%s%s", display.Quote(name), display.Suggest(name, offered), both)
			}
		}
		for i, step := range r.transcript.Steps {
			for _, tool := range step.Request.Tools {
				if only && !slices.Contains(tools, tool.Name) {
					return found(atStep(i+1, llm.EntryTools), "step %d also offered %s%s", i+1, display.Quote(tool.Name), both)
				}
			}
		}
		return nil
	}}
}

// MaxSteps checks that the run made at most n model calls, retries included.
func MaxSteps(n int) Check {
	return budget(n, "model call", func(llm.Step) int { return 1 })
}

// MaxTokens checks that the run used at most n tokens, input and output
// together. It fails if a reply did not report its usage.
func MaxTokens(n int) Check {
	check := budget(n, "token", func(step llm.Step) int { return step.Response.Usage.Total() })
	overspent := check.inspect
	check.inspect = func(r *run) *finding {
		silent := slices.IndexFunc(r.transcript.Steps, func(s llm.Step) bool { return s.Replied() && s.Response.Usage.Total() == 0 })
		if f := overspent(r); f != nil || silent < 0 {
			return f
		}
		return found(atStep(silent+1, llm.EntryStep), "undecidable: step %d reported no token usage\n"+
			"A Chat Completions stream reports it only when asked to, with stream_options.include_usage.", silent+1)
	}
	return check
}

func budget(most int, unit string, cost func(llm.Step) int) Check {
	check := Check{description: "at most " + display.Count(most, unit), inspect: func(r *run) *finding {
		total, over := 0, 0
		for i, step := range r.transcript.Steps {
			if step.IsModelCall() {
				total += cost(step)
			}
			if total > most && over == 0 {
				over = i + 1
			}
		}
		if over == 0 {
			return nil
		}
		return found(atStep(over, llm.EntryStep), "step %d went over the budget\n  want: at most %s\n  got:  %d", over, display.Count(most, unit), total)
	}}
	if most < 1 {
		check.invalid = errors.New("a budget must be at least 1")
	}
	return check
}
