package openairesponses

import "github.com/understudy/understudy/internal/wire"

func (dialect) Layout() wire.Layout {
	return wire.Layout{
		Unordered: []string{"tools|include"},
		CallIDs: []string{
			"input.#(type=function_call).call_id|id", "input.#(type=custom_tool_call).call_id|id",
		},
		ResultIDs: []string{"input.#(type=function_call_output).call_id", "input.#(type=custom_tool_call_output).call_id"},
		Texts:     []string{"input.#.content|output"},
		TextTypes: []string{"input_text", "output_text"},
		Prompts:   []string{"input"},
		JSONTexts: []string{"input.#(type=function_call).arguments", "input.#(type=function_call_output).output"},
		Defaults: []wire.Default{
			{Path: "*", JSON: `null`},
			{Path: "input.#.*", JSON: `null`},
			{Path: "tool_choice", JSON: `"auto"`},
			{Path: "stream", JSON: `false`},
			{Path: "parallel_tool_calls|store", JSON: `true`},
			{Path: "tools|include", JSON: `[]`},
			{Path: "input.#.type", JSON: `"message"`},
			{Path: "input.#.content.#.annotations|logprobs", JSON: `[]`},
		},
		Headers: []string{"OpenAI-Beta"},
	}
}
