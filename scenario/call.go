package scenario

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/understudy/understudy/internal/advice"
	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/llm"
)

// An ExpectedCall describes a tool call for [Calls] and its kin. Each method
// returns a copy with one more condition.
type ExpectedCall struct {
	name       string
	arguments  []Matcher
	results    []Matcher
	ending     ending
	errorText  []Matcher
	unanswered bool
	turn       []ExpectedCall // not nil for the calls of Together
}

// Call expects a call of the tool, with any arguments, whose result the agent
// sent back to the model.
func Call(tool string) ExpectedCall { return ExpectedCall{name: tool} }

// Together expects the calls in one turn, in any order. It stands in place of
// one call in [Calls] and [CallsInOrder].
func Together(calls ...ExpectedCall) ExpectedCall {
	return ExpectedCall{turn: append([]ExpectedCall{}, calls...)}
}

// With expects exactly these arguments, compared as by [Equals]. Any value may
// be a [Matcher].
func (e ExpectedCall) With(args llm.Args, options ...cmp.Option) ExpectedCall {
	return e.Matching(Equals(args, options...))
}

// WithPartial expects these arguments and allows others.
func (e ExpectedCall) WithPartial(args llm.Args) ExpectedCall { return e.Matching(Partial(args)) }

// Matching expects arguments that, as one object, satisfy m.
func (e ExpectedCall) Matching(m Matcher) ExpectedCall {
	e.arguments = append(slices.Clip(e.arguments), m)
	return e
}

// Returns expects the agent to have sent back a result that matches want, a
// value or a [Matcher].
func (e ExpectedCall) Returns(want any) ExpectedCall {
	e.results = append(slices.Clip(e.results), Equals(want))
	return e
}

// Succeeds expects a result that is not an error. Where the dialect has no
// error flag, the check fails as undecidable unless [ErrorsMatch] or
// [ErrorsAreJSON] is among the checks.
func (e ExpectedCall) Succeeds() ExpectedCall {
	e.ending |= succeeded
	return e
}

// Fails expects an error result whose text satisfies the matchers. It can be
// undecidable in the same way as [ExpectedCall.Succeeds].
func (e ExpectedCall) Fails(text ...Matcher) ExpectedCall {
	e.ending |= failed
	e.errorText = slices.Concat(e.errorText, text)
	return e
}

// Unanswered lets the call go without a result, as with a tool that ends the run.
func (e ExpectedCall) Unanswered() ExpectedCall {
	e.unanswered = true
	return e
}

// String describes the call in one line.
func (e ExpectedCall) String() string {
	if e.turn != nil {
		return "together(" + describeCalls(e.turn) + ")"
	}
	text := e.name
	if e.arguments != nil {
		text += "(" + allOf(e.arguments).description + ")"
	}
	if e.results != nil {
		text += " returning " + allOf(e.results).description
	}
	text += map[ending]string{succeeded: " succeeding", failed: " failing"}[e.ending]
	if e.errorText != nil {
		text += " (" + allOf(e.errorText).description + ")"
	}
	if e.unanswered {
		text += " (unanswered)"
	}
	return display.Line(text, 300)
}

func describeCalls(calls []ExpectedCall) string {
	const most = 30 // a description is cut well before that
	var texts []string
	for _, call := range calls[:min(len(calls), most)] {
		texts = append(texts, call.String())
	}
	if len(calls) > most {
		texts = append(texts, "…")
	}
	return display.List(texts)
}

func (e ExpectedCall) readsResult() bool { return e.results != nil || e.ending != 0 }

// validateCalls finds mistakes in the calls of a check that may or may not take turns.
func validateCalls(calls []ExpectedCall, turns bool) error {
	for _, e := range calls {
		var err error
		switch {
		case e.turn != nil && !turns:
			err = errors.New(advice.Together + ", and it does not nest")
		case e.turn != nil && (len(e.turn) == 0 || e.arguments != nil || e.readsResult() || e.unanswered):
			err = errors.New("a turn needs calls, and conditions go on those calls")
		case e.turn != nil:
			err = validateCalls(e.turn, false)
		case strings.TrimSpace(e.name) == "":
			err = errors.New("a call needs the name of a tool")
		case e.ending == succeeded|failed:
			err = errors.New("a call cannot both succeed and fail")
		case e.unanswered && e.readsResult():
			err = errors.New("an unanswered call has no result to check")
		}
		for _, m := range slices.Concat(e.arguments, e.results, e.errorText) {
			err = errors.Join(err, m.Err())
		}
		if err != nil {
			return fmt.Errorf("%s: %w", e, err)
		}
	}
	return nil
}

const wrongArguments = "wrong arguments"

// asked reports whether the call fits, whether or not it was answered.
func (e *ExpectedCall) asked(c *comparison, call *madeCall) bool {
	if call.Name != e.name {
		c.subject = "wrong tool"
		if c.explain {
			c.want, c.got = e.String(), call.signature()
		}
		return false
	}
	c.step, c.subject = call.Step, wrongArguments
	for _, m := range e.arguments {
		if !m.holds(c, call.arguments) {
			return false
		}
	}
	if !e.readsResult() {
		return true
	}
	return call.answered(c) && e.endsWith(c, call.Result)
}

// fits is asked, with a result unless the call may go without.
func (e *ExpectedCall) fits(c *comparison, call *madeCall) bool {
	return e.asked(c, call) && (e.unanswered || call.answered(c))
}

// mismatch explains why the call does not fit.
func (e *ExpectedCall) mismatch(r *run, call *madeCall) *finding {
	c := &comparison{run: r, explain: true}
	e.fits(c, call)
	return found(call.mark(), "%s", c.report(call.place()+": "+c.subject))
}

func (call *madeCall) answered(c *comparison) bool {
	if call.Result == nil {
		c.subject, c.path, c.want, c.got = "not answered", "", "a result sent back to the model", "none"
		c.note = advice.Unanswered
	}
	return call.Result != nil
}

func (call *madeCall) signature() string {
	return display.Line(call.Name+"("+spell(call.arguments)+")", 300)
}

func (call *madeCall) place() string {
	if call.position == 0 {
		return fmt.Sprintf("a call that a retry replaced (%s, step %d)", display.Line(call.Name, 100), call.Step)
	}
	return fmt.Sprintf("call %d (%s, step %d)", call.position, display.Line(call.Name, 100), call.Step)
}

func (call *madeCall) String() string { return fmt.Sprintf("step %d: %s", call.Step, call.signature()) }
