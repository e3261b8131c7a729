package scenario_test

import (
	"fmt"
	"slices"

	"github.com/understudy/understudy/llm"
)

// A played run is a transcript written step by step, as an agent would cause it.
type played struct {
	steps   []llm.Step
	request llm.Request
}

// An exchanged call is a call with the result that the agent sends back, if any.
type exchanged struct {
	call   llm.ToolCall
	result *llm.ToolResult
}

func play(prompt string, tools ...string) *played {
	p := &played{request: llm.Request{Model: "small", System: "Be brief.", Messages: []llm.Message{llm.UserMessage(prompt)}}}
	for _, name := range tools {
		p.request.Tools = append(p.request.Tools, llm.Tool{Name: name})
	}
	return p
}

func did(name string, arguments llm.JSON) exchanged {
	return exchanged{llm.ToolCall{Name: name, Arguments: arguments}, &llm.ToolResult{Content: "ok"}}
}

func (e exchanged) giving(content string) exchanged {
	return exchanged{e.call, &llm.ToolResult{Content: content}}
}

func (e exchanged) failing(content string) exchanged {
	return exchanged{e.call, &llm.ToolResult{Content: content, IsError: true}}
}

func (e exchanged) unflagged(content string) exchanged {
	return exchanged{e.call, &llm.ToolResult{Content: content, Unflagged: true}}
}

func (e exchanged) unanswered() exchanged { return exchanged{call: e.call} }

func (p *played) Transcript() llm.Transcript { return llm.Transcript{Steps: p.steps} }

func (p *played) reply(stop llm.StopReason, parts ...llm.Part) *played {
	p.steps = append(p.steps, llm.Step{Dialect: llm.Anthropic, Status: 200, Request: p.request, Response: llm.Response{
		Message: llm.Message{Role: llm.RoleAssistant, Parts: parts}, Stop: stop, Usage: llm.Usage{InputTokens: 90, OutputTokens: 10},
	}})
	return p
}

// turn is one reply that makes all these calls.
func (p *played) turn(calls ...exchanged) *played {
	var asked, results []llm.Part
	for i, e := range calls {
		e.call.ID = fmt.Sprintf("call_%d_%d", len(p.steps), i)
		asked = append(asked, e.call)
		if e.result != nil {
			result := *e.result
			result.CallID = e.call.ID
			results = append(results, result)
		}
	}
	p.reply(llm.StopToolCalls, asked...)
	p.request.Messages = append(slices.Clip(p.request.Messages),
		llm.Message{Role: llm.RoleAssistant, Parts: asked}, llm.Message{Role: llm.RoleTool, Parts: results})
	return p
}

// each is one turn for each call.
func (p *played) each(calls ...exchanged) *played {
	for _, call := range calls {
		p.turn(call)
	}
	return p
}

func (p *played) breaks(parts ...llm.Part) *played {
	p.reply("", parts...)
	p.steps[len(p.steps)-1].Error = &llm.Error{Kind: llm.KindIncomplete, Message: "the stream ended early"}
	return p
}

func (p *played) says(text string) *played { return p.reply(llm.StopEnd, llm.Text{Text: text}) }

func (p *played) and(other *played) *played {
	return &played{steps: slices.Concat(p.steps, other.steps)}
}

// calling is a finished run with one turn for each call.
func calling(calls ...exchanged) *played {
	tools := []string{"delete"}
	for _, e := range calls {
		if !slices.Contains(tools, e.call.Name) {
			tools = append(tools, e.call.Name)
		}
	}
	return play("Go.", tools...).each(calls...).says("Done.")
}

func playOrders() *played {
	return play("How many orders does Ada Lovelace have?", "resolve_customer", "fetch_orders", "delete_customer").each(
		did("resolve_customer", `{"name":"Ada Lovelace"}`).giving(`{"customer_id":"C-1007","tier":"gold"}`),
		did("fetch_orders", `{"customer_id":"C-1007"}`).giving(`{"order_count":3}`),
	).says("Customer C-1007 has 3 recent orders.")
}
