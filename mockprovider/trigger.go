package mockprovider

import (
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/llm"
)

// A Trigger says which requests a rule answers. Give it a reply to make a [Rule].
type Trigger struct {
	kind       triggerKind
	text       string // the user's text or the tool's name
	pattern    *regexp.Regexp
	conditions []condition
	place      string // where the rule was written
}

type triggerKind string

const (
	onUser     triggerKind = "OnUser"
	onMatching triggerKind = "OnUserMatching"
	onResult   triggerKind = "OnResult"
	onError    triggerKind = "OnError"
	onAny      triggerKind = "OnAny"
)

// A condition narrows a trigger.
type condition struct {
	holds func(llm.Request) bool
	miss  func(llm.Request) string
}

// OnUser matches when the latest message is the user's and contains this text.
func OnUser(contains string) Trigger { return newTrigger(onUser, contains, nil) }

// OnUserMatching matches when the latest message is the user's and matches pattern.
func OnUserMatching(pattern *regexp.Regexp) Trigger { return newTrigger(onMatching, "", pattern) }

// OnResult matches when the latest message, or batch of results, holds this
// tool's result. That includes an error, unless an [OnError] rule matches it.
func OnResult(tool string) Trigger { return newTrigger(onResult, tool, nil) }

// OnError matches when the latest message holds an error from this tool. In a
// dialect with no error flag, an error is a JSON object whose "error" is set;
// see [WithErrorResults] for other conventions.
func OnError(tool string) Trigger { return newTrigger(onError, tool, nil) }

// OnAny matches every request.
func OnAny() Trigger { return newTrigger(onAny, "", nil) }

func newTrigger(kind triggerKind, text string, pattern *regexp.Regexp) Trigger {
	_, file, line, _ := runtime.Caller(2)
	return Trigger{kind: kind, text: text, pattern: pattern, place: fmt.Sprintf("%s:%d", filepath.Base(file), line)}
}

// Model narrows the trigger to models whose name contains this text.
func (t Trigger) Model(contains string) Trigger {
	return t.containing("model", contains, func(req llm.Request) string { return req.Model })
}

// System narrows the trigger to requests whose system prompt contains this text.
func (t Trigger) System(contains string) Trigger {
	return t.containing("system prompt", contains, func(req llm.Request) string {
		system := req.System
		for _, message := range req.Messages {
			if message.Role == llm.RoleSystem {
				system += "\n" + message.Text()
			}
		}
		return system
	})
}

// When narrows the trigger to requests for which holds returns true. It may be
// called concurrently, and must not change the request.
func (t Trigger) When(holds func(llm.Request) bool) Trigger {
	return t.narrow(condition{holds, func(llm.Request) string { return "its When function returned false" }})
}

func (t Trigger) containing(what, contains string, read func(llm.Request) string) Trigger {
	return t.narrow(condition{
		func(req llm.Request) bool { return strings.Contains(read(req), contains) },
		func(req llm.Request) string {
			why := fmt.Sprintf("the %s %s does not contain %s", what, display.Quote(read(req)), display.Quote(contains))
			return strings.TrimSuffix(why+": "+display.Lookalike(read(req), contains, strings.Contains), ": ")
		},
	})
}

func (t Trigger) narrow(c condition) Trigger {
	t.conditions = append(slices.Clip(t.conditions), c)
	return t
}

// String returns the trigger as it is written in Go.
func (t Trigger) String() string {
	if t.kind == onAny {
		return "OnAny()"
	}
	return fmt.Sprintf("%s(%s)", t.kind, display.Quote(t.subject()))
}

func (t Trigger) subject() string {
	if t.pattern != nil {
		return t.pattern.String()
	}
	return t.text
}

func (t Trigger) wantsUser() bool   { return t.kind == onUser || t.kind == onMatching }
func (t Trigger) wantsResult() bool { return t.kind == onResult || t.kind == onError }

// fitsText reports whether a trigger on the user's text matches latest.
func (t Trigger) fitsText(latest latestMessage) bool {
	if !latest.fromUser {
		return false
	}
	if t.kind == onMatching {
		return t.pattern.MatchString(latest.Text)
	}
	return strings.Contains(latest.Text, t.text)
}

// fitsResult reports whether a trigger on a tool matches this result.
func (t Trigger) fitsResult(answered llm.Answered) bool {
	return answered.Call.Name == t.text && (t.kind == onResult || answered.Result.IsError)
}

// unmet returns the first condition that req fails, or nil.
func (t Trigger) unmet(req llm.Request) *condition {
	for i, c := range t.conditions {
		if !c.holds(req) {
			return &t.conditions[i]
		}
	}
	return nil
}
