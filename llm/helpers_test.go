package llm_test

import (
	"fmt"
	"slices"

	"github.com/understudy/understudy/llm"
)

// A chat builds the steps of one conversation into a shared transcript.
type chat struct {
	into    *llm.Transcript
	request llm.Request
}

func start(into *llm.Transcript, prompt string) *chat {
	return &chat{into, llm.Request{Messages: []llm.Message{llm.UserMessage(prompt)}}}
}

func say(text string) llm.Part { return llm.Text{Text: text} }

func call(id, name string, arguments llm.JSON) llm.Part {
	return llm.ToolCall{ID: id, Name: name, Arguments: arguments}
}

func result(id, name, content string) llm.Part {
	return llm.ToolResult{CallID: id, Name: name, Content: content}
}

// gets adds a step with this reply, and leaves the history alone.
func (c *chat) gets(stop llm.StopReason, parts ...llm.Part) *chat {
	step := llm.Step{Dialect: llm.Anthropic, Status: 200, Request: c.request}
	step.Response = llm.Response{Message: llm.Message{Role: llm.RoleAssistant, Parts: parts}, Stop: stop}
	if stop == broke {
		step.Error = &llm.Error{Kind: llm.KindIncomplete, Message: "the stream ended early"}
	}
	c.into.Steps = append(c.into.Steps, step)
	return c
}

const broke llm.StopReason = ""

func (c *chat) adds(role llm.Role, parts ...llm.Part) *chat {
	c.request.Messages = append(slices.Clip(c.request.Messages), llm.Message{Role: role, Parts: parts})
	return c
}

// round is a reply with one call, kept in the history with its result.
func (c *chat) round(id, name string, arguments llm.JSON, content string) *chat {
	asked := call(id, name, arguments)
	return c.gets(llm.StopToolCalls, asked).adds(llm.RoleAssistant, asked).adds(llm.RoleTool, result(id, name, content))
}

func (c *chat) answers(text string) *chat {
	return c.gets(llm.StopEnd, say(text)).adds(llm.RoleAssistant, say(text))
}

// keeps trims the history to its first head and last tail messages.
func (c *chat) keeps(head, tail int) *chat {
	if m := c.request.Messages; len(m) > head+tail {
		c.request.Messages = slices.Concat(m[:head], m[len(m)-tail:])
	}
	return c
}

func brief(t llm.Transcript) []string {
	var lines []string
	for _, c := range t.Calls() {
		line := fmt.Sprintf("%d %s%s", c.Step, c.Name, c.Arguments)
		if c.Result != nil {
			line += " = " + c.Result.Content
		}
		lines = append(lines, line)
	}
	return lines
}
