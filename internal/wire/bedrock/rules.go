package bedrock

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/claude"
	"github.com/understudy/understudy/llm"
)

func (dialect) Rules() []wire.Rule { return rules }

type check = func(*request) *wire.Breach

var rule = wire.RuleMaker(llm.BedrockConverse, parse)

var rules = []wire.Rule{
	rule("required-fields", checkRequired,
		"A request needs messages, each with a known role and a list of content blocks.",
		"Send the field, in the form of the Converse API."),
	rule("tool-config-missing", checkToolConfig,
		"While the history holds a toolUse or a toolResult, the request needs a toolConfig.",
		"Keep sending the tools, also when no more calls are wanted."),
	rule("blank-text", forClaude(refuseFlaw(blankText, "The text field in the ContentBlock object at %s is blank. Add text to the text field, and try again.")),
		"For Claude, a text block cannot be empty.",
		"Leave the block out when there is no text."),
	rule("tool-result-json-not-object", forClaude(refuseFlaw(jsonNotObject, "The format of the value at %s is invalid. Provide a json object for the field and try again.")),
		"For Claude, a json block in a toolResult holds an object.",
		"Wrap the value in an object, or send it as text."),
	rule("error-result-empty", forClaude(refuseFlaw(emptyError, "The content field at %s cannot be empty when status value is error.")),
		"For Claude, a toolResult that reports an error cannot be empty.",
		"Say in a text block what went wrong."),
	rule("tool-result-without-use", checkSurplusResults,
		"There cannot be more toolResult blocks than toolUse blocks in the assistant message before them.",
		"Keep the assistant message that made the calls, and send one result for each."),
	rule("tool-use-without-result", forClaude(checkAnswered),
		"For Claude, the one user message after a toolUse must hold its toolResult.",
		"Answer all the calls of a turn in a single message."),
	rule("invalid-thinking-signature", forClaude(refuseFlaw(badSignature, "The model returned the following errors: %s: Invalid `signature` in `thinking` block")),
		"For Claude, reasoningContent must come back with the text and signature that it was issued with.",
		"Send the block back unchanged, or leave it out."),
}

func forClaude(c check) check {
	return func(r *request) *wire.Breach {
		if !claude.Named(r.model) {
			return nil
		}
		return c(r)
	}
}

var pathIndex = regexp.MustCompile(`\.(\d+)`)

// refuseAt takes a path below a message in Bedrock's spelling, and puts the
// whole path where the wording has %s.
func refuseAt(message int, below, wording string) *wire.Breach {
	path := fmt.Sprintf("messages.%d%s", message, below)
	return wire.Refuse(pathIndex.ReplaceAllString(path, "[$1]"), strings.Replace(wording, "%s", path, 1))
}

func refuseFlaw(f flaw, wording string) check {
	return func(r *request) *wire.Breach {
		for i, m := range r.messages {
			if path, ok := m.flaws[f]; ok {
				return refuseAt(i, ".content"+path, wording)
			}
		}
		return nil
	}
}

func checkRequired(r *request) *wire.Breach {
	if len(r.messages) == 0 && !r.storedPrompt() {
		return wire.Refuse("messages", "A conversation must start with a user message. Try again with a conversation that starts with a user message.")
	}
	for i, m := range r.messages {
		if m.role != llm.RoleUser && m.role != llm.RoleAssistant && m.role != llm.RoleSystem {
			return refuseAt(i, ".role", "1 validation error detected: Value at '%s' failed to satisfy constraint: Member must satisfy enum value set: [user, assistant]")
		}
	}
	return refuseFlaw(notBlocks, "1 validation error detected: Value at '%s' failed to satisfy constraint: Member must be a list of content blocks")(r)
}

func checkToolConfig(r *request) *wire.Breach {
	if r.body.Has("toolConfig") || r.storedPrompt() {
		return nil
	}
	if slices.ContainsFunc(r.messages, func(m *message) bool { return len(m.calls)+len(m.results) > 0 }) {
		return wire.Refuse("toolConfig", "The toolConfig field must be defined when using toolUse and toolResult content blocks.")
	}
	return nil
}

// Both pairing rules read neighbouring assistant messages as one turn.

func checkSurplusResults(r *request) *wire.Breach {
	open := 0
	for i, m := range r.messages {
		if m.role == llm.RoleAssistant && i > 0 && r.messages[i-1].role == llm.RoleUser {
			open = 0
		}
		if open += len(m.calls) + m.serverCalls - len(m.results); open < 0 {
			return refuseAt(i, ".content", "The number of toolResult blocks at %s exceeds the number of toolUse blocks of previous turn.")
		}
	}
	return nil
}

func checkAnswered(r *request) *wire.Breach {
	var open []string
	for i, m := range r.messages {
		open = append(open, m.calls...)
		if len(open) == 0 || m.role != llm.RoleUser && i < len(r.messages)-1 {
			continue
		}
		if missing := without(open, m.results); len(missing) > 0 {
			return refuseAt(i, ".content", "Expected toolResult blocks at %s for the following Ids: "+strings.Join(missing, ", "))
		}
		open = open[:0]
	}
	return nil
}

// without removes the answered ids from ids, in place.
func without(ids, answered []string) []string {
	if slices.Equal(ids, answered) {
		return nil
	}
	set := make(map[string]bool, len(answered))
	for _, id := range answered {
		set[id] = true
	}
	return slices.DeleteFunc(ids, func(id string) bool { return set[id] })
}
