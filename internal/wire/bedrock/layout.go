package bedrock

import "github.com/understudy/understudy/internal/wire"

func (dialect) Layout() wire.Layout {
	return wire.Layout{
		Unordered: []string{"toolConfig.tools", "inferenceConfig.stopSequences"},
		CallIDs:   []string{"messages.#.content.#.toolUse.toolUseId"},
		ResultIDs: []string{"messages.#.content.#.toolResult.toolUseId"},
		JSONTexts: []string{"messages.#.content.#.toolResult.content.#.text"},
		Defaults: []wire.Default{
			{Path: "toolConfig.toolChoice", JSON: `{"auto":{}}`},
			{Path: "inferenceConfig", JSON: `{}`},
			{Path: "system", JSON: `[]`},
			{Path: "messages.#.content.#.toolResult.status", JSON: `"success"`},
		},
	}
}
