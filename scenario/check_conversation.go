package scenario

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/llm"
)

// Conversation applies the checks to each conversation whose first request
// holds the text, in its system prompt or in what the user wrote. It fails if
// there is none. Inside it, [Answer] is the model's final text in that conversation.
func Conversation(opening string, checks ...Check) Check {
	return conversations("conversation "+display.Quote(opening), opening, slices.Clone(checks))
}

// EachConversation applies the checks to every conversation apart.
func EachConversation(checks ...Check) Check {
	return conversations("each conversation", "", slices.Clone(checks))
}

func conversations(title, opening string, checks []Check) Check {
	var descriptions []string
	var invalid error
	for _, check := range checks {
		descriptions, invalid = append(descriptions, check.description), errors.Join(invalid, check.Err())
	}
	if !slices.ContainsFunc(checks, func(c Check) bool { return c.isError == nil }) {
		invalid = errors.New("no checks were given, so it could not have failed")
	}
	return Check{description: title + ": " + strings.Join(descriptions, "; "), invalid: invalid, inspect: func(r *run) *finding {
		all := r.conversations()
		var others []string
		for i, part := range all {
			first := part.transcript.Steps[0].Request
			said := userText(first)
			if !strings.Contains(said, opening) && !strings.Contains(first.System, opening) {
				others = append(others, display.Quote(said))
				continue
			}
			part.isError = slices.Clone(r.isError)
			if failed, ok := errors.AsType[failure](part.verify(checks)); ok {
				f := *failed[0]
				f.reason = fmt.Sprintf("conversation %d of %d, with its steps counted from 1: %s\n%s", i+1, len(all), f.check, f.reason)
				return &f
			}
		}
		if len(others) == len(all) {
			return found(mark{}, "no conversation opens with that text\n  want: %s\n  got:  %s", display.Quote(opening), display.List(others))
		}
		return nil
	}}
}

func (r *run) conversations() []*run {
	if r.parts == nil {
		for _, conversation := range r.transcript.Conversations() {
			r.parts = append(r.parts, &run{transcript: conversation, earlier: r.earlier, loopErrors: r.loopErrors})
		}
	}
	return r.parts
}

func userText(req llm.Request) string {
	var texts []string
	for _, message := range req.Messages {
		if message.Role == llm.RoleUser {
			texts = append(texts, message.Text())
		}
	}
	return strings.Join(texts, "\n")
}
