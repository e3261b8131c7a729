package openaichat

import "github.com/understudy/understudy/internal/wire"

func (dialect) Layout() wire.Layout {
	return wire.Layout{
		Unordered: []string{"tools|functions|stop"},
		CallIDs:   []string{"messages.#.tool_calls.#.id"},
		ResultIDs: []string{"messages.#.tool_call_id"},
		Texts:     []string{"messages.#.content"},
		TextTypes: []string{"text"},
		JSONTexts: []string{
			"messages.#.tool_calls.#.function.arguments", "messages.#.function_call.arguments",
			"messages.#(role=tool).content", "messages.#(role=function).content",
		},
		Defaults: []wire.Default{
			{Path: "*", JSON: `null`},
			{Path: "messages.#.*", JSON: `null`},
			{Path: "tool_choice", JSON: `"auto"`},
			{Path: "stream", JSON: `false`},
			{Path: "parallel_tool_calls", JSON: `true`},
			{Path: "n", JSON: `1`},
			{Path: "tools.#.function.strict", JSON: `false`},
			{Path: "messages.#(role=assistant).content", JSON: `""`},
		},
		Headers: []string{"OpenAI-Beta"},
	}
}
