package llm_test

import (
	"fmt"

	"github.com/understudy/understudy/llm"
)

func ExampleTranscript() {
	question := llm.UserMessage("What is 2 + 3?")
	add := llm.Message{Role: llm.RoleAssistant, Parts: []llm.Part{llm.ToolCall{ID: "1", Name: "add", Arguments: `{"a":2,"b":3}`}}}
	sum := llm.Message{Role: llm.RoleTool, Parts: []llm.Part{llm.ToolResult{CallID: "1", Content: "5"}}}

	// A mock or a recorder builds this from the traffic.
	transcript := llm.Transcript{Steps: []llm.Step{{
		Dialect:  llm.Anthropic,
		Request:  llm.Request{Model: "small", Messages: []llm.Message{question}},
		Response: llm.Response{Message: add, Stop: llm.StopToolCalls},
	}, {
		Dialect:  llm.Anthropic,
		Request:  llm.Request{Model: "small", Messages: []llm.Message{question, add, sum}},
		Response: llm.Response{Message: llm.AssistantMessage("It is 5."), Stop: llm.StopEnd},
	}}}

	fmt.Print(transcript)
	fmt.Println(transcript.ToolNames(), transcript.Calls()[0].Result.Content, transcript.Answer())
	// Output:
	// step 1
	//   model: small (anthropic)
	//   user: What is 2 + 3?
	//   call add: {"a":2,"b":3}
	// step 2
	//   result add: 5
	//   assistant: It is 5.
	// [add] 5 It is 5.
}
