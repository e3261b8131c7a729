package gemini

import "github.com/understudy/understudy/internal/wire"

func (dialect) Layout() wire.Layout {
	return wire.Layout{
		Unordered: []string{"tools|safetySettings|safety_settings", "tools.#.functionDeclarations|function_declarations", "tools.functionDeclarations|function_declarations"},
		CallIDs:   []string{"contents.#.parts.#.functionCall|function_call.id"},
		ResultIDs: []string{"contents.#.parts.#.functionResponse|function_response.id"},
		JSONTexts: []string{"contents.#.parts.#.functionResponse|function_response.response.*"},
		Defaults: []wire.Default{
			{Path: "*", JSON: `null`},
			{Path: "generationConfig|generation_config|toolConfig|tool_config", JSON: `{}`},
			{Path: "toolConfig|tool_config.functionCallingConfig|function_calling_config", JSON: `{"mode":"AUTO"}`},
			{Path: "tools|safetySettings|safety_settings", JSON: `[]`},
			{Path: "systemInstruction|system_instruction.role", JSON: `"user"`},
			{Path: "contents.#.role", JSON: `"user"`},
			{Path: "contents.#.parts.#.thought", JSON: `false`},
		},
	}
}
