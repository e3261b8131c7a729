package scenario

import (
	"errors"
	"fmt"
	"slices"

	"github.com/understudy/understudy/internal/display"
)

var errNoCalls = errors.New("no call is listed, so it could not have failed")

// Calls checks that the run made exactly these calls, in this order. With none,
// it checks that no tool was called.
func Calls(calls ...ExpectedCall) Check {
	calls = slices.Clone(calls)
	return Check{description: "calls: " + describeCalls(calls), invalid: validateCalls(calls, true), inspect: func(r *run) *finding {
		rest, previousStep := r.calls(), 0
		for _, want := range calls {
			if len(rest) == 0 {
				made := len(r.calls())
				return found(atEnd, "call %d is missing\n  want: %s\n  got:  the run ended at step %d, after %s%s",
					made+1, want, r.lastStep(), display.Count(made, "call"), r.hint(want))
			}
			taken := 1
			if want.turn != nil {
				taken = turnLength(rest)
				if f := r.exactTurn(want, rest[:taken], previousStep); f != nil {
					return f
				}
			} else if !want.fits(&comparison{run: r}, rest[0]) {
				f := want.mismatch(r, rest[0])
				f.reason += r.hint(want)
				return f
			}
			previousStep, rest = rest[0].Step, rest[taken:]
		}
		if len(rest) > 0 {
			return found(rest[0].mark(), "%s: not expected\n  want: no more calls\n  got:  %s", rest[0].place(), rest[0].signature())
		}
		return nil
	}}
}

func turnLength(calls []*madeCall) int {
	n := 1
	for n < len(calls) && calls[n].Step == calls[0].Step {
		n++
	}
	return n
}

func (r *run) exactTurn(want ExpectedCall, turn []*madeCall, previousStep int) *finding {
	if turn[0].Step == previousStep {
		return found(turn[0].mark(), "%s: shares its turn with the call before it\n  want: %s in a turn of their own", turn[0].place(), want)
	}
	if p := r.pairUp(want.turn, turn, (*ExpectedCall).fits); len(p.missing)+len(p.surplus) > 0 {
		f := p.finding(r, true, true)
		f.reason = fmt.Sprintf("step %d does not hold these calls in one turn\n%s", turn[0].Step, f.reason)
		if f.at == atEnd {
			f.at = turn[0].mark()
		}
		return f
	}
	return nil
}

// CallsInOrder checks that the run made these calls in this order, with any
// others before, between and after them.
func CallsInOrder(calls ...ExpectedCall) Check {
	calls = slices.Clone(calls)
	invalid := validateCalls(calls, true)
	if len(calls) == 0 {
		invalid = errNoCalls
	}
	return Check{description: "calls in order: " + describeCalls(calls), invalid: invalid, inspect: func(r *run) *finding {
		next := 0
		for _, want := range calls {
			from := next
			if want.turn != nil && next > 0 {
				from += turnLength(r.calls()[next-1:]) - 1 // a turn comes wholly after the call before it
			}
			taken := r.through(want, r.calls()[from:])
			if taken == 0 {
				return r.outOfOrder(want, next)
			}
			next = from + taken
		}
		return nil
	}}
}

// through counts the calls up to and including the first that fit want, or
// returns 0. Taking the first leaves the most for the calls that follow.
func (r *run) through(want ExpectedCall, calls []*madeCall) int {
	if want.turn == nil {
		c := &comparison{run: r}
		return 1 + slices.IndexFunc(calls, func(call *madeCall) bool { return want.fits(c, call) })
	}
	for start := 0; start < len(calls); {
		end := start + turnLength(calls[start:])
		if len(r.pairUp(want.turn, calls[start:end], (*ExpectedCall).fits).missing) == 0 {
			return end
		}
		start = end
	}
	return 0
}

func (r *run) outOfOrder(want ExpectedCall, next int) *finding {
	calls, after := r.calls(), ""
	if next > 0 {
		after = " after " + calls[next-1].place()
	}
	f := found(atEnd, "missing%s\n  want: %s\n  got:  no such call by step %d", after, want, r.lastStep())
	if near := r.nearest(want, calls[next:]); near != nil {
		f.at, f.reason = near.at, f.reason+"\nnearest is "+near.reason
	} else if early := r.through(want, calls[:next]); early > 0 {
		f.at, f.reason = calls[early-1].mark(), f.reason+"\nIt came earlier, as "+calls[early-1].place()+"."
	}
	f.reason += r.hint(want)
	return f
}
