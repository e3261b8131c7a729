package scenario

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/llm"
)

// A source is a place in the results of a tool.
type source struct{ tool, path string }

// FromResult matches a value that an earlier result of tool holds at a gjson
// path, such as "customer_id" or "orders.0.id". An empty path is the whole
// result. A path through "#", such as "orders.#.id", offers each item too.
//
// The result must have been sent before the model said the value, so a value
// that it guessed does not pass.
func FromResult(tool, path string) Matcher {
	description := "the result of " + tool
	if path != "" {
		description = path + " from " + description
	}
	return Matcher{description: description, match: func(c *comparison, got any) bool {
		values := c.run.valuesAt(source{tool, path})
		if step, ok := values[spell(got)]; ok && step <= c.step {
			return true
		}
		if !c.explain {
			return false
		}
		earlier := slices.DeleteFunc(slices.Sorted(maps.Keys(values)), func(v string) bool { return values[v] > c.step })
		if len(earlier) == 0 {
			return c.because("No result of %s with such a value had been sent by step %d.", tool, c.step)
		}
		return c.because("The results sent by step %d hold: %s", c.step, display.List(earlier))
	}}
}

func (r *run) valuesAt(s source) map[string]int {
	if values, ok := r.sources[s]; ok {
		return values
	}
	values := map[string]int{}
	if r.before == nil {
		r.before = r.earlier.Calls()
		for i := range r.before {
			r.before[i].ResultStep = 0 // before any step of this turn
		}
	}
	calls := slices.Clip(r.before)
	for _, call := range r.calls() {
		calls = append(calls, call.Call)
	}
	for _, call := range calls {
		if call.Name != s.tool || call.Result == nil {
			continue
		}
		for _, value := range s.read(call.Result.Content) {
			if step, ok := values[value]; !ok || call.ResultStep < step {
				values[value] = call.ResultStep
			}
		}
	}
	if r.sources == nil {
		r.sources = map[source]map[string]int{}
	}
	r.sources[s] = values
	return values
}

// read returns the spelling of each value that content offers.
func (s source) read(content string) (values []string) {
	if s.path == "" {
		values = append(values, spell(content))
	}
	if !jsonx.Valid(content) {
		return values
	}
	picked := []gjson.Result{gjson.Get(content, cmp.Or(s.path, "@this"))}
	if strings.Contains(s.path, "#") && picked[0].IsArray() {
		picked = append(picked, picked[0].Array()...)
	}
	for _, one := range picked {
		if value, err := decode(llm.JSON(one.Raw)); err == nil {
			values = append(values, spell(value))
		}
	}
	return values
}
