package mockprovider

import (
	"errors"
	"fmt"
	"slices"

	"github.com/understudy/understudy/internal/advice"
	"github.com/understudy/understudy/internal/display"
)

// Validate returns every mistake in the script that shows without a request.
// [New] and [Open] call it.
func (s Script) Validate() error {
	var mistakes []error
	for i, rule := range s {
		if err := rule.Err(); err != nil {
			mistakes = append(mistakes, fmt.Errorf("%s: %w", s.name(i), err))
		}
	}
	return errors.Join(mistakes...)
}

// name returns how messages refer to rule i.
func (s Script) name(i int) string {
	trigger := s[i].trigger
	if trigger.kind == "" {
		return fmt.Sprintf("rule %d", i+1)
	}
	return fmt.Sprintf("rule %d, %s at %s", i+1, trigger, display.Line(trigger.place, 300))
}

// Err reports the first mistake in the rule that shows without a request.
func (r Rule) Err() error {
	switch t := r.trigger; {
	case r.err != nil:
		return r.err
	case t.kind == "":
		return errors.New("it has no trigger; start it with OnUser, OnResult or OnAny")
	case t.kind == onMatching && t.pattern == nil:
		return errors.New("its pattern is nil")
	case t.wantsResult() && t.text == "":
		return errors.New("its trigger names no tool")
	case slices.ContainsFunc(t.conditions, func(c condition) bool { return c.holds == nil }):
		return errors.New("its When function is nil")
	case r.replies() > 1 && r.limit > 0:
		return errors.New("a sequence is limited by its length, " + advice.TimesInSequence)
	case r.replies() == 0 && (len(r.faults) != 1 || !r.faults[0].always || r.faults[0].needsReply()):
		return errors.New("it has no reply")
	}
	for i := range r.replies() {
		if err := r.reply(i).validate(r.trigger); err != nil {
			if r.replies() > 1 {
				return fmt.Errorf("reply %d: %w", i+1, err)
			}
			return err
		}
	}
	for i, fault := range r.faults {
		if err := fault.validate(); err != nil {
			return err
		}
		if fault.always && i < len(r.faults)-1 {
			return fmt.Errorf("the fault %s can never fire, because %s fires always", r.faults[i+1], fault)
		}
	}
	if r.pacing != nil {
		return r.pacing.validate()
	}
	return nil
}

func (r reply) validate(trigger Trigger) error {
	switch {
	case r.compute != nil && len(r.parts.items) > 0:
		return errors.New("a computed reply cannot have other parts")
	case r.compute == nil && len(r.parts.items) == 0:
		return errors.New("it has no reply")
	}
	for _, part := range r.parts.items {
		if ref, ok := part.template.toolReference(); ok && trigger.wantsUser() {
			return fmt.Errorf("%s needs a tool result, but the rule answers the user's text", ref)
		}
	}
	return nil
}
