package mockprovider

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/advice"
	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/llm"
)

// explainMiss names the latest message, the nearest rule and why it missed.
func (s *stage) explainMiss(c *call, latest latestMessage, matches []match) *Failure {
	if len(matches) > 0 {
		spent := matches[len(matches)-1].rule
		if i := slices.IndexFunc(matches, func(m match) bool { return s.script[m.rule].replies() > 1 }); i >= 0 {
			spent = matches[i].rule
		}
		return failuref(FailureUnmatched, "the script ran out at request %d\n  latest message: %s\n  %s has given its %s",
			c.number, latest, s.script.name(spent), display.Count(max(s.script[spent].limit, s.script[spent].replies()), "answer"))
	}
	nearest, why, least := "none", "the script is empty", math.MaxInt
	for i, state := range s.snapshot() {
		reason, distance := s.script[i].trigger.miss(c.request, latest)
		// Between equals, the rule that the script still waits for is the likelier.
		if distance *= 2; state.used {
			distance++
		}
		if distance < least {
			nearest, why, least = s.script.name(i), reason, distance
		}
	}
	return failuref(FailureUnmatched, "no rule matches request %d\n  latest message: %s\n  nearest rule:   %s\n  why it missed:  %s",
		c.number, latest, nearest, why)
}

// miss returns why the trigger does not match, and a measure of how far off it is.
func (t Trigger) miss(req llm.Request, latest latestMessage) (why string, distance int) {
	const otherKind = 1 << 20
	switch {
	case t.wantsUser() && len(latest.Results) > 0:
		return "it waits for the user's text, and tool results outrank text", otherKind
	case t.wantsUser() && !latest.fromUser:
		return "it waits for the user's text", otherKind
	case t.kind == onMatching && !t.fitsText(latest):
		if cause := display.Lookalike(latest.Text, t.subject(), matchesPattern); cause != "" {
			return "the text does not match the pattern: " + cause, 1
		}
		return "the text does not match the pattern", 1 + wordsMissing(t.subject(), latest.Text)
	case t.kind == onUser && !t.fitsText(latest):
		why = "the text does not contain " + display.Quote(t.text)
		if cause := display.Lookalike(latest.Text, t.text, strings.Contains); cause != "" {
			return why + ": " + cause, 1
		}
		return why, 1 + wordsMissing(t.text, latest.Text)
	case t.wantsResult() && len(latest.Results) == 0:
		return "it waits for a result of " + display.Quote(t.text), otherKind
	case t.wantsResult() && !slices.ContainsFunc(latest.Results, t.fitsResult):
		return t.missAmong(latest.Results)
	}
	if unmet := t.unmet(req); unmet != nil {
		return unmet.miss(req), 0
	}
	return "its When function changed its answer", 0
}

func (t Trigger) missAmong(results []llm.Answered) (why string, distance int) {
	distance = math.MaxInt
	for _, answered := range results {
		if answered.Call.Name != t.text {
			distance = min(distance, display.Distance(answered.Call.Name, t.text))
			continue
		}
		why = fmt.Sprintf("the result of %s is not an error", display.Quote(t.text))
		if answered.Result.Unflagged {
			why += `: this dialect has no error flag, so send {"error": ...} ` + advice.ErrorResults
		}
		return why, 0
	}
	return "it waits for a result of " + display.Quote(t.text), distance
}

func matchesPattern(text, pattern string) bool {
	matched, err := regexp.MatchString(pattern, text)
	return err == nil && matched
}

// wordsMissing returns the percentage of wanted's words that text lacks.
func wordsMissing(wanted, text string) int {
	words, text, missing := strings.Fields(strings.ToLower(wanted)), strings.ToLower(text), 0
	for _, word := range words {
		if !strings.Contains(text, word) {
			missing++
		}
	}
	return 100 * missing / max(len(words), 1)
}
