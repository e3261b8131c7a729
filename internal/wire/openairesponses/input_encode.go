package openairesponses

import (
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

type inputMessage struct {
	Role    llm.Role       `json:"role"`
	Content []inputContent `json:"content"`
}

type inputContent struct {
	Type     string `json:"type"`
	Text     string `json:"text,omitempty"`
	ImageURL string `json:"image_url,omitempty"`
	Detail   string `json:"detail,omitempty"`
	FileURL  string `json:"file_url,omitempty"`
	Filename string `json:"filename,omitempty"`
	FileData string `json:"file_data,omitempty"`
}

type callOutput struct {
	Type   string `json:"type"`
	CallID string `json:"call_id"`
	Output any    `json:"output"` // text, or a list of contents
}

// inputOf returns the items for a history that is already portable.
func inputOf(messages []llm.Message) []any {
	var input []any
	custom := map[string]bool{} // by call id
	for _, message := range messages {
		if message.Role == llm.RoleAssistant {
			for _, it := range replayable(message.Parts) {
				custom[it.CallID] = it.Type == kindCustomCall
				input = append(input, it)
			}
			continue
		}
		said := inputMessage{Role: llm.RoleUser}
		if message.Role == llm.RoleSystem {
			said.Role = llm.RoleSystem
		}
		for _, part := range message.Parts {
			switch part := part.(type) {
			case llm.Text:
				said.Content = append(said.Content, inputContent{Type: "input_text", Text: part.Text})
			case llm.Media:
				said.Content = append(said.Content, mediaContent(part))
			case llm.ToolResult:
				input = append(input, outputOf(part, custom[part.CallID]))
			case llm.Opaque:
				for _, it := range itemsOf([]llm.Part{part}) {
					input = append(input, it)
				}
			}
		}
		if len(said.Content) > 0 {
			input = append(input, said)
		}
	}
	return input
}

// replayable returns the items of an assistant message, without the reasoning
// that the provider did not write or whose following item is gone.
func replayable(parts []llm.Part) []outputItem {
	items := itemsOf(slices.DeleteFunc(slices.Clone(parts), func(part llm.Part) bool {
		thinking, ok := part.(llm.Thinking)
		return ok && thinking.Native.Dialect == ""
	}))
	kept := make([]outputItem, 0, len(items))
	followed := false
	for _, it := range slices.Backward(items) {
		if it.Type != kindReasoning {
			followed = it.ID != "" || it.Opaque != nil
		} else if it.ID != "" && !followed {
			continue
		}
		kept = append(kept, it)
	}
	slices.Reverse(kept)
	return kept
}

func outputOf(result llm.ToolResult, custom bool) callOutput {
	text := wire.UnflaggedContent(result)
	output := callOutput{kindFunctionOutput, result.CallID, text}
	if custom {
		output.Type = kindCustomOutput
	}
	if len(result.Media) > 0 {
		var contents []inputContent
		if text != "" {
			contents = append(contents, inputContent{Type: "input_text", Text: text})
		}
		for _, media := range result.Media {
			contents = append(contents, mediaContent(media))
		}
		output.Output = contents
	}
	return output
}

func mediaContent(media llm.Media) inputContent {
	family, format, _ := strings.Cut(media.MIMEType, "/")
	switch {
	case family == "image" || family == "":
		return inputContent{Type: "input_image", ImageURL: wire.MediaURL(media), Detail: "auto"}
	case media.URL != "":
		return inputContent{Type: "input_file", FileURL: media.URL}
	case format == "plain":
		format = "txt"
	}
	return inputContent{Type: "input_file", Filename: "file." + format, FileData: wire.MediaURL(media)}
}
