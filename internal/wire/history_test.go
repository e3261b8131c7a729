package wire_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

func message(role llm.Role, parts ...llm.Part) llm.Message {
	return llm.Message{Role: role, Parts: parts}
}

func TestPortableDropsWhatBelongsToOthers(t *testing.T) {
	theirs, ours := llm.Native{Dialect: llm.Anthropic, Data: "{}"}, llm.Native{Dialect: llm.Gemini, Data: "{}"}
	history := func() []llm.Message {
		return []llm.Message{
			message(llm.RoleSystem, llm.Text{Text: "B"}),
			message(llm.RoleAssistant, llm.Thinking{Native: theirs}, llm.Opaque{Native: theirs}, llm.Text{Native: theirs}),
			message(llm.RoleAssistant, llm.Thinking{Native: ours}, llm.Text{Text: "a", Native: theirs}, llm.Refusal{Text: "No."}),
		}
	}
	given := history()
	got := wire.Portable(llm.Request{System: "A", Messages: given}, llm.Gemini)
	assert.Equal(t, "A\n\nB", got.System)
	assert.Equal(t, []llm.Message{message(llm.RoleAssistant, llm.Thinking{Native: ours}, llm.Text{Text: "a"}, llm.Text{Text: "No."})}, got.Messages)
	assert.Equal(t, history(), given, "the caller's history is changed")
}

func TestPortablePairsResultsWithCalls(t *testing.T) {
	a, b := llm.ToolCall{Name: "a"}, llm.ToolCall{Name: "b"}
	for name, c := range map[string]struct {
		calls   []llm.Part
		results []llm.Part
		want    []int // the call that each result answers
	}{
		"by name":               {[]llm.Part{a, b, a}, []llm.Part{llm.ToolResult{Name: "b"}, llm.ToolResult{Name: "a"}, llm.ToolResult{Name: "a"}}, []int{1, 0, 2}},
		"by position":           {[]llm.Part{a, b}, []llm.Part{llm.ToolResult{}, llm.ToolResult{}}, []int{0, 1}},
		"by an odd id":          {[]llm.Part{llm.ToolCall{ID: "f.a:0", Name: "a"}, llm.ToolCall{ID: "f.a:1", Name: "a"}}, []llm.Part{llm.ToolResult{CallID: "f.a:1"}}, []int{1}},
		"id on the result only": {[]llm.Part{a, b}, []llm.Part{llm.ToolResult{CallID: "mine", Name: "b"}}, []int{1}},
	} {
		t.Run(name, func(t *testing.T) {
			got := wire.Portable(llm.Request{Messages: []llm.Message{message(llm.RoleAssistant, c.calls...), message(llm.RoleTool, c.results...)}}, llm.Anthropic).Messages
			calls, results := got[0].ToolCalls(), llm.PartsOf[llm.ToolResult](got[1])
			require.NotEqual(t, calls[0].ID, calls[1].ID)
			for i, k := range c.want {
				assert.True(t, wire.IsPlainName(calls[k].ID, ""))
				assert.Equal(t, llm.ToolResult{CallID: calls[k].ID, Name: calls[k].Name}, results[i])
			}
		})
	}
}

func TestPortableLeavesAnOrphanForTheRules(t *testing.T) {
	orphan := message(llm.RoleTool, llm.ToolResult{CallID: "other", Name: "a"})
	got := wire.Portable(llm.Request{Messages: []llm.Message{message(llm.RoleAssistant, llm.ToolCall{ID: "one", Name: "a"}), orphan}}, llm.Anthropic)
	assert.Equal(t, orphan, got.Messages[1])
}

func TestTurnsAlternateWithResultsFirst(t *testing.T) {
	text, result := llm.Text{Text: "a"}, llm.ToolResult{Name: "b"}
	assert.Equal(t,
		[]llm.Message{message(llm.RoleAssistant, text, text), message(llm.RoleUser, result, text)},
		wire.Turns([]llm.Message{message(llm.RoleAssistant, text), message(llm.RoleAssistant, text), message(llm.RoleSystem, text), message(llm.RoleTool, result)}))
}

func TestReportsError(t *testing.T) {
	for content, want := range map[string]bool{
		`{"error":"x"}`: true, `{"error":{"code":1}}`: true,
		`{"error":null}`: false, `{"error":false}`: false, `{"error":""}`: false, `{"a":{"error":1}}`: false, `{"error":"x"`: false, `error`: false,
	} {
		assert.Equal(t, want, wire.ReportsError(content), content)
		assert.True(t, wire.ReportsError(wire.UnflaggedContent(llm.ToolResult{Content: content, IsError: true})), content)
	}
	assert.True(t, wire.ReportsError(wire.UnflaggedContent(llm.ToolResult{IsError: true})), "an error that says nothing")
}
