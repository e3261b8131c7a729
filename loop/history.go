package loop

import (
	"fmt"
	"slices"

	"github.com/understudy/understudy/llm"
)

// History returns a copy of the conversation, without the system prompt. A step
// joins it whole, so even during a run each call in it has a result.
func (a *Agent) History() []llm.Message { return cloneMessages(a.messages()) }

// Trim drops the oldest turns until at most keep messages are left, not
// counting system messages at the start. If the last turn alone is too long,
// its prompt stays with as many of its latest steps as fit. A call and its
// result stay or go together.
func (a *Agent) Trim(keep int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	system := 0
	for system < len(a.history) && a.history[system].Role == llm.RoleSystem {
		system++
	}
	a.history = slices.Concat(a.history[:system], latest(a.history[system:], keep))
}

func latest(messages []llm.Message, keep int) []llm.Message {
	if keep <= 0 {
		return nil
	}
	cut := len(messages) - keep
	if cut <= 0 {
		return messages
	}
	if i := slices.IndexFunc(messages[cut:], isPrompt); i >= 0 {
		return messages[cut+i:]
	}
	// Some providers refuse a conversation that does not open with the user.
	var opening []llm.Message
	for _, message := range slices.Backward(messages[:cut]) {
		if isPrompt(message) {
			opening, cut = []llm.Message{message}, cut+1
			break
		}
	}
	for cut < len(messages) && (messages[cut].Role != llm.RoleAssistant || messages[cut-1].Role == llm.RoleAssistant) {
		cut++
	}
	return append(opening, messages[cut:]...)
}

func isPrompt(message llm.Message) bool {
	return message.Role == llm.RoleUser && len(llm.PartsOf[llm.ToolResult](message)) == 0
}

// messages returns the history for reading.
func (a *Agent) messages() []llm.Message {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clip(a.history)
}

func (a *Agent) remember(messages ...llm.Message) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.history = append(a.history, messages...)
}

func (a *Agent) lastRole() llm.Role {
	messages := a.messages()
	if len(messages) == 0 {
		return ""
	}
	return messages[len(messages)-1].Role
}

// checkHistory returns an error for messages that providers would refuse.
func checkHistory(messages []llm.Message) error {
	var open []llm.ToolCall
	unanswered := func(where string) error {
		return fmt.Errorf("history: the call to %s has no result before %s", quote(open[0].Name), where)
	}
	for i, message := range messages {
		if err := checkMessage(message); err != nil {
			return fmt.Errorf("history: messages[%d]: %w", i, err)
		}
		results := llm.PartsOf[llm.ToolResult](message)
		for _, result := range results {
			j := slices.IndexFunc(open, func(call llm.ToolCall) bool { return answers(result, call) })
			if j < 0 {
				return fmt.Errorf("history: messages[%d]: the result with id %s and name %s answers no call", i, quote(result.CallID), quote(result.Name))
			}
			open[j] = open[0]
			open = open[1:]
		}
		sameReply := message.Role == llm.RoleAssistant && i > 0 && messages[i-1].Role == llm.RoleAssistant
		if len(open) > 0 && len(results) == 0 && !sameReply {
			return unanswered(fmt.Sprintf("messages[%d]", i))
		}
		open = append(open, message.ToolCalls()...)
	}
	if len(open) > 0 {
		return unanswered("the end")
	}
	return nil
}

func checkMessage(message llm.Message) error {
	fromModel := message.Role == llm.RoleAssistant
	switch {
	case !slices.Contains([]llm.Role{llm.RoleSystem, llm.RoleUser, llm.RoleAssistant, llm.RoleTool}, message.Role):
		return fmt.Errorf("unknown role %s; use system, user, assistant or tool", quote(string(message.Role)))
	case !fromModel && len(message.ToolCalls()) > 0:
		return fmt.Errorf("a %s message cannot hold a tool call", message.Role)
	case (fromModel || message.Role == llm.RoleSystem) && len(llm.PartsOf[llm.ToolResult](message)) > 0:
		return fmt.Errorf("a tool result cannot be in a message of the %s", message.Role)
	}
	return nil
}

// answers pairs by id, or by name in dialects that have no ids.
func answers(result llm.ToolResult, call llm.ToolCall) bool {
	if result.CallID != "" {
		return result.CallID == call.ID
	}
	return result.Name == "" || result.Name == call.Name
}
