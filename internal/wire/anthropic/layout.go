package anthropic

import "github.com/understudy/understudy/internal/wire"

func (dialect) Layout() wire.Layout {
	return wire.Layout{
		Unordered: []string{"tools|stop_sequences|anthropic_beta"},
		CallIDs:   []string{"messages.#.content.#(type=tool_use).id"},
		ResultIDs: []string{"messages.#.content.#(type=tool_result).tool_use_id"},
		Texts:     []string{"system", "messages.#.content", "messages.#.content.#(type=tool_result).content"},
		TextTypes: []string{"text"},
		JSONTexts: []string{"messages.#.content.#(type=tool_result).content"},
		Defaults: []wire.Default{
			{Path: "tool_choice", JSON: `{"type":"auto"}`},
			{Path: "tool_choice.disable_parallel_tool_use", JSON: `false`},
			{Path: "stream", JSON: `false`},
			{Path: "tools", JSON: `[]`},
			{Path: "tools.#.type", JSON: `"custom"`},
			{Path: "messages.#.content.#.is_error", JSON: `false`},
			{Path: "messages.#.content.#.citations|cache_control", JSON: `null`},
		},
		Headers: []string{"Anthropic-Beta"},
	}
}
