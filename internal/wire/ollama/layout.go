package ollama

import "github.com/understudy/understudy/internal/wire"

func (dialect) Layout() wire.Layout {
	return wire.Layout{
		Unordered: []string{"tools", "options.stop"},
		CallIDs:   []string{"messages.#.tool_calls.#.id"},
		ResultIDs: []string{"messages.#.tool_call_id"},
		JSONTexts: []string{"messages.#(role=tool).content"},
		Defaults: []wire.Default{
			{Path: "*", JSON: `null`},
			{Path: "messages.#.*", JSON: `null`},
			{Path: "stream", JSON: `true`},
			{Path: "options", JSON: `{}`},
			{Path: "tools", JSON: `[]`},
			{Path: "messages.#.content", JSON: `""`},
		},
	}
}
