package scenario

import (
	"fmt"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/llm"
)

// Answer checks that the final answer satisfies every matcher. Under [Assert]
// that is the model's final text, never its reasoning, and a run that ends
// without one fails. When a scenario is run, it is what the agent returned.
func Answer(matchers ...Matcher) Check {
	m := allOf(matchers)
	return Check{description: "answer: " + m.description, invalid: m.Err(), onAnswer: true, inspect: func(r *run) *finding {
		last := r.lastStep()
		var answer, thing string
		switch step := r.transcript.Steps[last-1]; {
		case r.answer != nil:
			answer, thing = *r.answer, fmt.Sprintf("the agent returned the wrong answer after step %d", last)
		case step.Final():
			answer, thing = r.finalText(), fmt.Sprintf("step %d: wrong answer", last)
		default:
			return found(atStep(last, llm.EntryStep), "step %d: no final answer\n  want: %s\n  got:  %s", last, m, unfinished(step))
		}
		if c := m.mismatch(r, last, prose(answer)); c != nil {
			return found(atStep(last, llm.EntryText), "%s", c.report(thing))
		}
		return nil
	}}
}

func unfinished(step llm.Step) string {
	switch calls := step.ToolCalls(); {
	case step.Error != nil:
		return "a failed request: " + display.Line(step.Error.Error(), 300)
	case len(calls) > 0:
		return "a call of " + display.Line(calls[0].Name, 100)
	default:
		return fmt.Sprintf("a reply that stopped with %s: %s", step.Response.Stop, display.Quote(step.Text()))
	}
}
