package mockprovider

import (
	"errors"
	"slices"
	"unicode/utf8"

	"github.com/understudy/understudy/llm"
)

func filterText(resp llm.Response) (llm.Response, error) {
	return halfText(resp, llm.StopContentFilter), nil
}

func limitText(resp llm.Response) (llm.Response, error) {
	if resp.Message.Text() == "" {
		return resp, errors.New("the reply has no text")
	}
	return halfText(resp, llm.StopTokenLimit), nil
}

// halfText ends the reply in the middle of its first text, and before any call.
func halfText(resp llm.Response, stop llm.StopReason) llm.Response {
	var kept []llm.Part
	for _, part := range resp.Message.Parts {
		if thinking, ok := part.(llm.Thinking); ok {
			kept = append(kept, thinking)
		}
		if text, ok := part.(llm.Text); ok {
			if text.Text = firstHalf(text.Text); text.Text != "" {
				kept = append(kept, text)
			}
			break
		}
	}
	resp.Message.Parts, resp.Stop = kept, stop
	return resp
}

func limitArguments(resp llm.Response) (llm.Response, error) {
	resp, err := breakArguments(resp)
	if err == nil {
		resp.Message.Parts, resp.Stop = resp.Message.Parts[:lastCall(resp)+1], llm.StopTokenLimit
	}
	return resp, err
}

func breakArguments(resp llm.Response) (llm.Response, error) {
	return editLastCall(resp, func(call *llm.ToolCall) {
		if call.Arguments = llm.JSON(firstHalf(string(call.Arguments))); call.Arguments == "" {
			call.Arguments = "{"
		}
	})
}

func renameCall(resp llm.Response) (llm.Response, error) {
	return editLastCall(resp, func(call *llm.ToolCall) { call.Name = "no_such_tool" })
}

func emptyReply(resp llm.Response) (llm.Response, error) {
	resp.Message.Parts, resp.Stop = nil, llm.StopEnd
	return resp, nil
}

// editLastCall spoils the last call, so the results of the others keep their order.
func editLastCall(resp llm.Response, change func(*llm.ToolCall)) (llm.Response, error) {
	i := lastCall(resp)
	if i < 0 {
		return resp, errors.New("the reply has no tool call")
	}
	call, _ := resp.Message.Parts[i].(llm.ToolCall)
	change(&call)
	resp.Message.Parts = slices.Clone(resp.Message.Parts)
	resp.Message.Parts[i] = call
	return resp, nil
}

func lastCall(resp llm.Response) int {
	for i, part := range slices.Backward(resp.Message.Parts) {
		if _, ok := part.(llm.ToolCall); ok {
			return i
		}
	}
	return -1
}

func firstHalf(text string) string {
	end := len(text) / 2
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}
