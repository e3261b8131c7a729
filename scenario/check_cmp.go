package scenario

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
)

// equalUnder compares with go-cmp, once the matchers in want have had their say.
func (c *comparison) equalUnder(options []cmp.Option, want, got any) bool {
	var first firstDifference
	if cmp.Equal(c.settle(want, got), got, cmp.Options(options), cmp.Reporter(&first)) {
		return true
	}
	c.differ(first.want, first.got)
	c.path = first.path
	return false
}

// settle replaces each matcher that holds with the value that it matched.
func (c *comparison) settle(want, got any) any {
	switch want := want.(type) {
	case Matcher:
		if want.holds(c, got) {
			return got
		}
		return unmet(want.description)
	case map[string]any:
		object, _ := got.(map[string]any)
		settled := make(map[string]any, len(want))
		for key, field := range want {
			value, ok := object[key]
			if !ok {
				value = absent{}
			}
			if value = c.settle(field, value); value != (absent{}) {
				settled[key] = value
			}
		}
		return settled
	case []any:
		items, _ := got.([]any)
		settled := slices.Clone(want)
		for i := range want {
			var item any
			if i < len(items) {
				item = items[i]
			}
			settled[i] = c.settle(want[i], item)
		}
		return settled
	}
	return want
}

// unmet stands for a matcher that did not hold. It equals no JSON value.
type unmet string

// firstDifference is a go-cmp reporter.
type firstDifference struct {
	steps     cmp.Path
	found     bool
	path      string
	want, got any
}

func (d *firstDifference) PushStep(step cmp.PathStep) { d.steps = append(d.steps, step) }
func (d *firstDifference) PopStep()                   { d.steps = d.steps[:len(d.steps)-1] }

func (d *firstDifference) Report(result cmp.Result) {
	if result.Equal() || d.found {
		return
	}
	var path strings.Builder
	for _, step := range d.steps {
		switch step := step.(type) {
		case cmp.MapIndex:
			path.WriteString(fieldPath(fmt.Sprint(step.Key())))
		case cmp.SliceIndex:
			wantIndex, gotIndex := step.SplitKeys()
			fmt.Fprintf(&path, "[%d]", max(wantIndex, gotIndex))
		}
	}
	want, got := d.steps.Last().Values()
	d.found, d.path, d.want, d.got = true, path.String(), shown(want), shown(got)
}

// shown turns what go-cmp compared, perhaps after a transformer, back into a value.
func shown(v reflect.Value) any {
	if !v.IsValid() {
		return absent{}
	}
	if !v.CanInterface() {
		return fmt.Sprint(v)
	}
	if description, ok := v.Interface().(unmet); ok {
		return Matcher{description: string(description)}
	}
	value, err := wanted(v.Interface())
	if err != nil {
		return fmt.Sprint(v)
	}
	return value
}
