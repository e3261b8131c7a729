package wire

import (
	"slices"

	"github.com/understudy/understudy/llm"
)

// CustomSchema presents the free text of one of OpenAI's custom tools as arguments.
const CustomSchema = `{"type":"object","properties":{"input":{"type":"string"}},"required":["input"]}`

// CallableTools returns the tools to offer in a dialect whose tool choice can
// force one tool, but cannot narrow the choice to several.
func CallableTools(req llm.Request) []llm.Tool {
	choice := req.ToolChoice
	if len(choice.Names) == 0 || choice.Mode == llm.ChoiceNone || choice.Mode == llm.ChoiceRequired && len(choice.Names) == 1 {
		return req.Tools
	}
	return slices.DeleteFunc(slices.Clone(req.Tools), func(tool llm.Tool) bool { return !slices.Contains(choice.Names, tool.Name) })
}

// FlaggedContent writes a result for a dialect that has an error flag, and
// refuses an error that says nothing.
func FlaggedContent(result llm.ToolResult) string {
	if result.IsError && result.Content == "" && len(result.Media) == 0 {
		return "error"
	}
	return result.Content
}
