package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/llm"
)

const unbounded = math.MaxInt

// Never checks that the model never asked for the call, answered or not. It
// fails if no request offered the tool, since it could then not have failed.
func Never(call ExpectedCall) Check { return counted("never calls "+call.String(), call, 0, 0) }

// Times checks that the call was made n times, and asked for no more often.
func Times(n int, call ExpectedCall) Check {
	return counted(fmt.Sprintf("calls %s exactly %s", call, display.Count(n, "time")), call, n, n)
}

// AtLeast checks that the call was made n times or more.
func AtLeast(n int, call ExpectedCall) Check {
	return counted(fmt.Sprintf("calls %s at least %s", call, display.Count(n, "time")), call, n, unbounded)
}

// AtMost checks that the model asked for the call no more than n times,
// answered or not. Like [Never], it fails if no request offered the tool.
func AtMost(n int, call ExpectedCall) Check {
	return counted(fmt.Sprintf("calls %s at most %s", call, display.Count(n, "time")), call, 0, n)
}

func counted(description string, want ExpectedCall, least, most int) Check {
	invalid := validateCalls([]ExpectedCall{want}, false)
	if least < 0 || most < 0 {
		invalid = errors.New("the count is negative")
	} else if least == 0 && most == unbounded {
		invalid = errors.New("every run makes at least 0 calls, so it could not have failed")
	}
	return Check{description: description, invalid: invalid, inspect: func(r *run) *finding {
		if f := r.tooMany(want, most); f != nil {
			return f
		}
		if least == 0 {
			return cmp.Or(r.unoffered(want.name), r.unknownArgument(want))
		}
		return r.tooFew(want, least)
	}}
}

func (r *run) tooFew(want ExpectedCall, least int) *finding {
	c := &comparison{run: r}
	fitting := slices.DeleteFunc(slices.Clone(r.calls()), func(call *madeCall) bool { return !want.fits(c, call) })
	if len(fitting) >= least {
		return nil
	}
	f := found(atEnd, "too few calls\n  want: %d\n  got:  %d%s", least, len(fitting), bullets("counted", fitting))
	if near := r.nearest(want, r.calls()); near != nil {
		f.at, f.reason = near.at, f.reason+"\nnearest is "+near.reason
	}
	f.reason += r.hint(want)
	return f
}

func (r *run) tooMany(want ExpectedCall, most int) *finding {
	if most == unbounded {
		return nil
	}
	for _, calls := range r.everyAsked() {
		var sure, unsure []*madeCall
		for _, call := range calls {
			if c := (&comparison{run: r}); want.asked(c, call) {
				sure = append(sure, call)
			} else if c.undecided {
				unsure = append(unsure, call)
			}
		}
		if len(sure) > most {
			return found(sure[most].mark(), "too many calls\n  want: %d\n  got:  %d%s", most, len(sure), bullets("counted", sure))
		}
		if len(sure)+len(unsure) > most {
			return want.mismatch(r, unsure[0])
		}
	}
	return nil
}

// everyAsked returns the lists on which an upper bound must hold: the run's
// calls, and those of each reply that a retry replaced. So every call that the
// model asked for counts, yet a retry does not count twice.
func (r *run) everyAsked() [][]*madeCall {
	if r.asked != nil {
		return r.asked
	}
	r.asked = [][]*madeCall{r.calls()}
	kept := make([]int, len(r.transcript.Steps))
	for _, call := range r.calls() {
		kept[call.Step-1]++
	}
	for i, step := range r.transcript.Steps {
		var calls []llm.Call
		for _, call := range step.ToolCalls() {
			calls = append(calls, llm.Call{Step: i + 1, Name: call.Name, Arguments: call.Arguments})
		}
		if len(calls) > kept[i] {
			r.asked = append(r.asked, decodeCalls(calls))
		}
	}
	return r.asked
}

// unoffered fails a limit on a tool that the model had no way to ask for.
func (r *run) unoffered(name string) *finding {
	offered := r.offered(func(tool offer) bool { return !tool.server })
	if slices.Contains(offered, name) || slices.ContainsFunc(r.calls(), func(call *madeCall) bool { return call.Name == name }) {
		return nil
	}
	if slices.Contains(r.offered(func(tool offer) bool { return tool.server }), name) {
		return found(mark{}, "could not have failed: the provider runs %s itself, and only the agent's tools are counted", display.Quote(name))
	}
	return found(mark{}, "could not have failed: no request offered %s%s\n  offered: %s",
		display.Quote(name), display.Suggest(name, offered), display.List(offered))
}

// unknownArgument fails a limit on an argument that neither the tool's schema
// nor any call has, which is mostly a misspelling.
func (r *run) unknownArgument(want ExpectedCall) *finding {
	var needs []string
	for _, m := range want.arguments {
		needs = append(needs, m.neededFields()...)
	}
	if len(needs) == 0 {
		return nil
	}
	known := r.argumentNames(want.name)
	for _, name := range needs {
		if known != nil && !slices.Contains(known, name) {
			return found(mark{}, "could not have failed: %s has no argument %s%s\n  arguments: %s",
				display.Quote(want.name), display.Quote(name), display.Suggest(name, known), display.List(known))
		}
	}
	return nil
}

// argumentNames returns those of a tool's schemas and calls, or nil if a schema
// does not list them all.
func (r *run) argumentNames(name string) []string {
	names, read := map[string]any{}, map[llm.JSON]bool{}
	for _, step := range r.transcript.Steps {
		tool, ok := step.Request.Tool(name)
		if !ok || read[tool.Schema] {
			continue
		}
		read[tool.Schema] = true
		var schema map[string]any
		_ = tool.Schema.Decode(&schema) // one that cannot be read lists nothing
		properties, _ := schema["properties"].(map[string]any)
		allowsMore := slices.ContainsFunc([]string{"additionalProperties", "patternProperties", "$ref", "allOf", "anyOf", "oneOf", "if"},
			func(keyword string) bool { return schema[keyword] != nil && schema[keyword] != false })
		if len(properties) == 0 || allowsMore {
			return nil
		}
		maps.Copy(names, properties)
	}
	for _, call := range r.calls() {
		if arguments, ok := call.arguments.(map[string]any); ok && call.Name == name {
			maps.Copy(names, arguments)
		}
	}
	return slices.Sorted(maps.Keys(names))
}
