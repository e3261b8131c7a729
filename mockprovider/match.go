package mockprovider

import (
	"slices"

	"github.com/understudy/understudy/llm"
)

const noResult = -1

// A match is a rule whose trigger fits a request.
type match struct {
	rule   int
	result int // which result of the batch it fits, or noResult
}

// matches returns every match among these rules, in their order.
func (s Script) matches(rules []int, req llm.Request, latest latestMessage) []match {
	var found []match
	takenAsError := map[int]bool{}
	for _, i := range rules {
		trigger, before := &s[i].trigger, len(found)
		switch {
		case trigger.wantsResult():
			for j, answered := range latest.Results {
				if trigger.fitsResult(answered) {
					found = append(found, match{i, j})
				}
			}
		case trigger.kind == onAny || trigger.fitsText(latest):
			found = append(found, match{i, noResult})
		}
		if len(found) > before && trigger.unmet(req) != nil {
			found = found[:before]
		}
		if trigger.kind == onError {
			for _, m := range found[before:] {
				takenAsError[m.result] = true
			}
		}
	}
	return slices.DeleteFunc(found, func(m match) bool { return s[m.rule].trigger.kind == onResult && takenAsError[m.result] })
}

// resolve returns the reply with its references filled in.
func (r reply) resolve(from scope) (resp llm.Response, err error) {
	if r.compute != nil {
		resp, err = computed(r.compute, from.request)
	}
	for _, part := range r.parts.items {
		filled, err := part.template.fill(from)
		if err != nil {
			return resp, err
		}
		resp.Message.Parts = append(resp.Message.Parts, part.build(filled))
	}
	if r.usage != nil {
		resp.Usage = *r.usage
	}
	if r.stop != "" {
		resp.Stop = r.stop
	}
	return resp, err
}
