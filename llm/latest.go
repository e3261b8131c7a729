package llm

import (
	"slices"
	"strings"
)

// Latest is what a request adds to its conversation: everything after the last
// assistant message, system messages aside.
type Latest struct {
	Text    string     // what the user wrote, one line break between parts
	Results []Answered // the tool results, in the order they were sent
}

// Answered is a tool result with the call that it answers.
type Answered struct {
	Call   ToolCall // only Name is set, at most, if the request does not hold the call
	Result ToolResult
}

// Latest returns the request's latest message.
func (r Request) Latest() Latest {
	turn, after := lastTurn(r.Messages)
	return Latest{Text: userText(after), Results: pair(PartsOf[ToolCall](turn...), PartsOf[ToolResult](after...))}
}

// lastTurn returns the last run of assistant messages and what follows it.
func lastTurn(messages []Message) (turn, after []Message) {
	end := len(messages)
	for end > 0 && messages[end-1].Role != RoleAssistant {
		end--
	}
	start := end
	for start > 0 && messages[start-1].Role == RoleAssistant {
		start--
	}
	return messages[start:end], messages[end:]
}

func userText(messages []Message) string {
	var pieces []string
	for _, message := range messages {
		if message.Role == RoleSystem {
			continue
		}
		for _, text := range PartsOf[Text](message) {
			pieces = append(pieces, text.Text)
		}
	}
	return strings.Join(pieces, "\n")
}

// pair finds each result's call by id, else by name, else by position: Gemini
// and Ollama may send no ids, and Gemini accepts a result under another name.
func pair(calls []ToolCall, results []ToolResult) []Answered {
	if len(results) == 0 {
		return nil
	}
	paired := make([]Answered, len(results))
	found := make([]bool, len(results))
	open := slices.Clone(calls)
	for _, answers := range []func(ToolResult, ToolCall) bool{
		func(r ToolResult, c ToolCall) bool { return r.CallID != "" && r.CallID == c.ID },
		func(r ToolResult, c ToolCall) bool { return r.Name == c.Name },
		func(r ToolResult, c ToolCall) bool { return r.CallID == "" || c.ID == "" },
	} {
		for i, result := range results {
			if found[i] {
				continue
			}
			paired[i] = Answered{ToolCall{Name: result.Name}, result}
			if j := slices.IndexFunc(open, func(c ToolCall) bool { return answers(result, c) }); j >= 0 {
				paired[i].Call, found[i] = open[j], true
				copy(open[1:j+1], open[:j]) // results mostly come in call order, so this moves nothing
				open = open[1:]
			}
		}
	}
	return paired
}
