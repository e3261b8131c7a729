package scenario

import (
	"cmp"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/bipartite"
	"github.com/understudy/understudy/internal/display"
)

// CallsInAnyOrder checks that the run made exactly these calls, in any order.
// It passes whenever expected and actual calls can be paired one to one.
func CallsInAnyOrder(calls ...ExpectedCall) Check {
	return unordered("calls in any order", calls, true, true)
}

// CallsInclude checks that the run made at least these calls, in any order. A
// call that is listed twice must have been made twice.
func CallsInclude(calls ...ExpectedCall) Check {
	check := unordered("calls include", calls, true, false)
	if len(calls) == 0 {
		check.invalid = errNoCalls
	}
	return check
}

// CallsWithin checks that the model asked for at most these calls, in any
// order, answered or not. Each listed call allows one.
func CallsWithin(calls ...ExpectedCall) Check { return unordered("calls within", calls, false, true) }

func unordered(title string, calls []ExpectedCall, noMissing, noSurplus bool) Check {
	calls = slices.Clone(calls)
	return Check{description: title + ": " + describeCalls(calls), invalid: validateCalls(calls, false), inspect: func(r *run) *finding {
		fits, tallies := (*ExpectedCall).fits, [][]*madeCall{r.calls()}
		if !noMissing {
			fits, tallies = (*ExpectedCall).asked, r.everyAsked()
		}
		for _, made := range tallies {
			if p := r.pairUp(calls, made, fits); noMissing && len(p.missing) > 0 || noSurplus && len(p.surplus) > 0 {
				return p.finding(r, noMissing, noSurplus)
			}
		}
		return nil
	}}
}

// A pairing holds what is left when as many calls as possible have been paired.
type pairing struct {
	missing []ExpectedCall
	surplus []*madeCall
}

func (r *run) pairUp(wants []ExpectedCall, calls []*madeCall, fits func(*ExpectedCall, *comparison, *madeCall) bool) pairing {
	c, index := &comparison{run: r}, indexCalls(calls)
	partners := bipartite.Match(len(wants), len(calls),
		func(i int) []int { return index.candidates(&wants[i]) },
		func(i, j int) bool { return fits(&wants[i], c, calls[j]) })
	var p pairing
	p.surplus = slices.Clone(calls)
	for i, j := range partners {
		if j == bipartite.None {
			p.missing = append(p.missing, wants[i])
		} else {
			p.surplus[j] = nil
		}
	}
	p.surplus = slices.DeleteFunc(p.surplus, func(call *madeCall) bool { return call == nil })
	return p
}

func (p pairing) finding(r *run, showMissing, showSurplus bool) *finding {
	f := &finding{at: atEnd}
	if showMissing {
		f.reason = bullets("missing", p.missing)
	}
	if showSurplus && len(p.surplus) > 0 {
		f.reason, f.at = f.reason+bullets("surplus", p.surplus), p.surplus[0].mark()
	}
	for _, want := range p.missing {
		if near := r.nearest(want, p.surplus); near != nil {
			f.reason, f.at = f.reason+"\nnearest to "+want.String()+" is "+near.reason, near.at
			break
		}
	}
	if showMissing && len(p.missing) > 0 {
		f.reason += r.hint(p.missing[0])
	}
	f.reason = strings.TrimPrefix(f.reason, "\n")
	return f
}

// nearest explains the closest of the calls that have want's name but do not fit.
func (r *run) nearest(want ExpectedCall, calls []*madeCall) *finding {
	var best *madeCall
	var least int
	c, text := &comparison{run: r}, want.String()
	for _, call := range calls {
		if call.Name != want.name || want.fits(c, call) {
			continue
		}
		distance := 0 // the arguments fit, so the result is at fault
		if c.subject == wrongArguments {
			distance = 1 + display.Distance(text, call.signature())
		}
		if best == nil || distance < least {
			best, least = call, distance
		}
	}
	if best == nil {
		return nil
	}
	return want.mismatch(r, best)
}

// hint points out an expected tool that the run knows nothing of.
func (r *run) hint(want ExpectedCall) string {
	offered := r.offered(anyOffer)
	if want.turn != nil || len(offered) == 0 || slices.Contains(offered, want.name) {
		return ""
	}
	return "\nNo request offered " + display.Quote(want.name) + cmp.Or(display.Suggest(want.name, offered), ".")
}
