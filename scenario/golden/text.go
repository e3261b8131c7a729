package golden

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/understudy/understudy/llm"
)

// Text returns what [Assert] keeps in the file. Conversations are shown apart
// and sorted by their text, since concurrent ones arrive in no fixed order.
func Text(src interface{ Transcript() llm.Transcript }, options ...Option) string {
	masks := apply(options).masks
	var texts []string
	for _, conversation := range src.Transcript().Conversations() {
		texts = append(texts, masked(portable(conversation), masks).String())
	}
	if len(texts) > 1 {
		slices.Sort(texts)
		for i := range texts {
			texts[i] = fmt.Sprintf("conversation %d\n%s", i+1, texts[i])
		}
	}
	return strings.Join(texts, "\n")
}

// portable returns the outline of a conversation without what depends on the dialect.
func portable(conversation llm.Transcript) llm.Outline {
	steps := slices.Clone(conversation.Steps)
	var offered, sorted []llm.Tool
	for i := range steps {
		if tools := steps[i].Request.Tools; !slices.Equal(tools, offered) {
			offered, sorted = tools, slices.SortedFunc(slices.Values(tools), func(a, b llm.Tool) int { return cmp.Compare(a.Name, b.Name) })
		}
		steps[i].Request.Tools = sorted
	}
	byStep := make([]llm.Outline, len(steps))
	for _, entry := range (llm.Transcript{Steps: steps}).Outline() {
		byStep[entry.Step-1] = append(byStep[entry.Step-1], entry)
	}
	callOrder := sync.OnceValue(func() map[result]int { return orderOfCalls(conversation) }) // only a batch of results needs it
	var outline llm.Outline
	for i, entries := range byStep {
		sortResults(entries, callOrder)
		outline = append(outline, portableStep(steps[i], entries)...)
	}
	return outline
}

type result struct {
	step          int
	tool, content string
}

func orderOfCalls(conversation llm.Transcript) map[result]int {
	order := map[result]int{}
	for i, call := range conversation.Calls() {
		if call.Result != nil {
			order[result{call.ResultStep, call.Name, call.Result.Content}] = i
		}
	}
	return order
}

// sortResults puts results in the order of their calls, since parallel tools
// finish in any order.
func sortResults(entries llm.Outline, callOrder func() map[result]int) {
	for start := 0; start < len(entries); start++ {
		end := start
		for end < len(entries) && (entries[end].Kind == llm.EntryResult || entries[end].Kind == llm.EntryToolError) {
			end++
		}
		slices.SortStableFunc(entries[start:end], func(a, b llm.Entry) int {
			return callOrder()[result{a.Step, a.Tool, a.Text}] - callOrder()[result{b.Step, b.Tool, b.Text}]
		})
		start = end
	}
}

// portableStep puts a reply's text in one piece before its calls, which is all
// that Chat Completions can say.
func portableStep(step llm.Step, entries llm.Outline) llm.Outline {
	var request, rest llm.Outline
	var text strings.Builder
	for _, entry := range entries {
		switch entry.Kind {
		case llm.EntryModel, llm.EntryThinking, llm.EntryOpaque:
		case llm.EntryText, llm.EntryRefusal:
			text.WriteString(entry.Text)
		case llm.EntryCall:
			// Of a call that was cut, each dialect leaves something else.
			if step.Error == nil && step.Response.Stop != llm.StopTokenLimit {
				rest = append(rest, entry)
			}
		case llm.EntryStop:
			// Ollama has no way to say either; the reply's text shows them.
			if stop := step.Response.Stop; stop != llm.StopRefusal && stop != llm.StopContentFilter {
				rest = append(rest, entry)
			}
		case llm.EntryFailure:
			entry.Text = string(step.Error.Kind)
			rest = append(rest, entry)
		case llm.EntryResult, llm.EntryToolError:
			entry.Text = portableResult(entry)
			request = append(request, entry)
		default:
			request = append(request, entry)
		}
	}
	if text.Len() > 0 || len(rest) == 0 {
		request = append(request, llm.Entry{Step: entries[0].Step, Kind: llm.EntryText, Text: text.String()})
	}
	return append(request, rest...)
}

// portableResult removes the object in which some dialects must wrap a result
// or an error, and sorts the keys of JSON.
func portableResult(entry llm.Entry) string {
	wrappers := []string{"output", "result"}
	if entry.Kind == llm.EntryToolError {
		wrappers = []string{"error"}
	}
	content := llm.JSON(entry.Text)
	var object map[string]llm.JSON
	named := slices.ContainsFunc(wrappers, func(key string) bool { return strings.Contains(entry.Text, `"`+key+`"`) })
	if named && content.Decode(&object) == nil && len(object) == 1 {
		for _, key := range wrappers {
			content = cmp.Or(object[key], content)
		}
	}
	var text string
	if strings.HasPrefix(string(content), `"`) && content.Decode(&text) == nil {
		content = llm.JSON(text)
	}
	return string(content.Canonical())
}
