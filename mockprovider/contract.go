package mockprovider

import (
	"fmt"
	"slices"
	"sync"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

// A contract applies the providers' rules.
type contract struct {
	config  *config
	refused sync.Map // the ids of the rules that were broken
}

// check returns the provider's refusal of the call, or nil. The failure is nil
// if the test expects that refusal.
func (c *contract) check(call *call, rules []wire.Rule) (*llm.Error, *Failure) {
	if c.config.lenient {
		return nil, nil
	}
	for _, rule := range rules {
		if slices.Contains(c.config.rulesOff, rule.ID) {
			continue
		}
		breach := rule.Check(call.wire)
		if breach == nil {
			continue
		}
		if slices.Contains(c.config.expectedRefusal, rule.ID) {
			c.refused.Store(rule.ID, true)
			return &breach.Error, nil
		}
		return &breach.Error, &Failure{FailureContract, rule.ID, fmt.Sprintf(
			"request %d would be refused by the real provider\n  rule:     %s: %s\n  place:    %s\n  provider: %s\n  fix:      %s",
			call.number, rule.ID, rule.Says, display.Line(breach.Place, 200), display.Line(breach.Error.Message, 600), rule.Fix)}
	}
	return nil, nil
}

// unmet returns a failure for each expected refusal that never happened.
func (c *contract) unmet() []error {
	var failures []error
	for _, id := range c.config.expectedRefusal {
		if _, ok := c.refused.Load(id); !ok {
			failures = append(failures, failuref(FailureUnused, "no request broke the rule %s, although a refusal was expected", id))
		}
	}
	return failures
}
