package scenario

import (
	"slices"

	"github.com/understudy/understudy/internal/advice"
	"github.com/understudy/understudy/llm"
)

// An ending is how a call turned out. Zero means unknown.
type ending int

const (
	succeeded ending = 1 << iota
	failed
)

const undecidable = "This dialect has no error flag. Say how the agent reports a tool's error: " + advice.ErrorConvention

// ErrorsMatch is an option that goes among the checks. It says that a tool
// result is an error if it satisfies m, if the dialect flags it, or if it is a
// JSON object whose "error" is set. Any other result is a success.
func ErrorsMatch(m Matcher) Check {
	return Check{description: "tool errors: " + m.description, invalid: m.Err(), isError: func(r *run, content string) bool {
		return m.holds(&comparison{run: r}, prose(content))
	}}
}

// ErrorsAreJSON is an option that goes among the checks. It says that, where
// the dialect has no error flag, the agent reports every error as a JSON object
// whose "error" is set, as package loop does. Any other result is a success.
func ErrorsAreJSON() Check {
	// Decoding has flagged such results already.
	return Check{description: "tool errors are JSON", isError: func(*run, string) bool { return false }}
}

func (r *run) ending(result *llm.ToolResult) ending {
	switch {
	case result.IsError, slices.ContainsFunc(r.isError, func(is func(*run, string) bool) bool { return is(r, result.Content) }):
		return failed
	case result.Unflagged && !r.loopErrors && len(r.isError) == 0:
		return 0
	default:
		return succeeded
	}
}

func (e *ExpectedCall) endsWith(c *comparison, result *llm.ToolResult) bool {
	c.subject = "wrong result"
	for _, m := range e.results {
		if !m.holds(c, prose(result.Content)) {
			return false
		}
	}
	if e.ending == 0 {
		return true
	}
	got := c.run.ending(result)
	if got != e.ending && got != 0 {
		return e.endedOtherwise(c, got, result)
	}
	c.subject = "wrong error"
	for _, m := range e.errorText {
		if !m.holds(c, errorText(result.Content)) {
			return false
		}
	}
	if got == 0 {
		c.undecided = true
		return e.endedOtherwise(c, got, result)
	}
	return true
}

func (e *ExpectedCall) endedOtherwise(c *comparison, got ending, result *llm.ToolResult) bool {
	if c.explain {
		names := map[ending]string{0: "the result", succeeded: "success", failed: "an error"}
		c.subject, c.path, c.note = "wrong outcome", "", ""
		c.want, c.got = names[e.ending], names[got]+": "+spell(errorText(result.Content))
		if got == 0 {
			c.subject, c.note = "undecidable", undecidable
		}
	}
	return false
}

// errorText unwraps {"error": "..."}, so an error reads the same in every dialect.
func errorText(content string) prose {
	var object map[string]string
	if llm.JSON(content).Decode(&object) == nil && len(object) == 1 && object["error"] != "" {
		return prose(object["error"])
	}
	return prose(content)
}
