package openairesponses

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/openai"
	"github.com/understudy/understudy/llm"
)

func inputPlace(index int) string { return fmt.Sprintf("input[%d]", index) }

func assistantInputText(v *request) *wire.Breach {
	for i, it := range v.sent {
		if it.role == llm.RoleAssistant && it.inputText >= 0 {
			place := fmt.Sprintf("%s.content[%d]", inputPlace(i), it.inputText)
			return openai.Refuse(place, place, "invalid_value", "Invalid value: 'input_text'. Supported values are: 'output_text' and 'refusal'.")
		}
	}
	return nil
}

func callIDTooLong(v *request) *wire.Breach {
	for i, it := range v.sent {
		if openai.CallIDTooLong(it.callID) {
			return openai.TooLong(inputPlace(i)+".call_id", it.callID, openai.MaxCallID)
		}
	}
	return nil
}

func itemIDPrefix(v *request) *wire.Breach {
	for i, it := range v.sent {
		if it.kind == kindFunctionCall && it.id != "" && !strings.HasPrefix(it.id, "fc") {
			place := inputPlace(i) + ".id"
			return openai.Refuse(place, place, "invalid_value", fmt.Sprintf("Invalid '%s': '%s'. Expected an ID that begins with 'fc'.", place, it.id))
		}
	}
	return nil
}

func unknownPreviousResponse(v *request) *wire.Breach {
	if v.previousID == "" || v.parent != nil {
		return nil
	}
	const place = "previous_response_id"
	return openai.Refuse(place, place, "previous_response_not_found", "Previous response with id '"+v.previousID+"' not found.")
}

func unstoredItemReference(v *request) *wire.Breach {
	needsSeal := v.unstored && openai.IsReasoningModel(v.model)
	for i, it := range v.input {
		byID := it.kind == kindReference || needsSeal && it.kind == kindReasoning && it.id != "" && !it.sealed
		if !byID || v.store.item(it.id) != nil {
			continue
		}
		message := "Item with id '" + it.id + "' not found."
		if v.unstored {
			message += " Items are not persisted when `store` is set to false. Try again with `store` set to true, or remove this item from your input."
		}
		breach := openai.Refuse(inputPlace(i), "input", "", message)
		breach.Error.Status = http.StatusNotFound
		return breach
	}
	return nil
}

func reasoningWithoutFollowingItem(v *request) *wire.Breach {
	if v.unstored || !openai.IsReasoningModel(v.model) {
		return nil
	}
	for i, it := range v.input {
		if it.kind == kindReasoning && it.id != "" && (i == len(v.input)-1 || v.input[i+1].orphansReasoning()) {
			return openai.Refuse(inputPlace(i), "input", "", "Item '"+it.id+"' of type 'reasoning' was provided without its required following item.")
		}
	}
	return nil
}

// orphansReasoning reports whether the item cannot have come with the reasoning before it.
func (it *item) orphansReasoning() bool {
	return it.kind == kindMessage && (it.role == llm.RoleUser || it.role == llm.RoleAssistant && it.id == "")
}

func outputWithoutCall(v *request) *wire.Breach {
	if v.partial {
		return nil
	}
	calls := map[string]bool{}
	note := func(items []*item) {
		for _, it := range items {
			if it.callID != "" && it.kind != kindFunctionOutput {
				calls[it.callID] = true
			}
		}
	}
	note(v.input)
	earlier := v.parent
	for i, it := range v.input {
		if it.kind != kindFunctionOutput {
			continue
		}
		for ; !calls[it.callID] && earlier != nil; earlier = earlier.parent {
			note(earlier.items)
		}
		if !calls[it.callID] {
			return openai.Refuse(inputPlace(i), "input", "", "No tool call found for function call output with call_id "+it.callID+".")
		}
	}
	return nil
}

func callWithoutOutput(v *request) *wire.Breach {
	answered := map[string]bool{}
	first := -1
	for i, it := range slices.Backward(v.input) {
		if it.kind == kindFunctionOutput {
			answered[it.callID] = true
		} else if it.kind == kindFunctionCall && !answered[it.callID] {
			first = i
		}
	}
	if v.previousID != "" && v.parent != nil {
		for _, call := range v.parent.open {
			if !answered[call.callID] {
				return unanswered("previous_response_id", call)
			}
		}
	}
	if first >= 0 {
		return unanswered(inputPlace(first), v.input[first])
	}
	return nil
}

func unanswered(place string, call *item) *wire.Breach {
	return openai.Refuse(place, "input", "", "No tool output found for function call "+call.callID+".")
}
