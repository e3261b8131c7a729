package loop_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/mockprovider"
)

func frozenDump(t testing.TB) []byte {
	data, err := os.ReadFile("testdata/history_v1.json")
	require.NoError(t, err)
	return data
}

// The file is frozen: users hold dumps like it.
func TestAVersion1DumpStillReads(t *testing.T) {
	signer := llm.Native{Dialect: llm.Anthropic}
	want := []llm.Message{
		{Role: llm.RoleUser, Parts: []llm.Part{llm.Text{Text: "Who ordered this in Zürich?"}, llm.Media{MIMEType: "image/png", Base64: "aGk="}}},
		{Role: llm.RoleAssistant, Parts: []llm.Part{
			llm.Thinking{Text: "Look it up.", Signature: "c2VhbA==", Native: signer},
			llm.Thinking{Signature: "Y2lwaGVy", Redacted: true, Native: signer},
			llm.Opaque{Kind: "server_tool_use", Native: llm.Native{Dialect: llm.Anthropic, Data: `{"type":"server_tool_use"}`}},
			call("call_1", "lookup", `{"order": 9007199254740993}`),
		}},
		{Role: llm.RoleTool, Parts: []llm.Part{llm.ToolResult{CallID: "call_1", Name: "lookup", Content: "not found", IsError: true}}},
		{Role: llm.RoleAssistant, Parts: []llm.Part{llm.Refusal{Text: "I cannot say."}}},
	}
	frozen := frozenDump(t)
	for _, data := range [][]byte{frozen, append([]byte("\uFEFF"), frozen...), bytes.ReplaceAll(frozen, []byte("\n"), []byte("\r\n"))} {
		agent := newAgent(t, playing())
		require.NoError(t, agent.Restore(data))
		assert.Equal(t, want, agent.History())
		dumped, err := agent.Dump()
		require.NoError(t, err)
		assert.JSONEq(t, string(frozen), string(dumped))
	}
}

func TestRestoreNamesTheFaultAndChangesNothing(t *testing.T) {
	frozen := string(frozenDump(t))
	edited := func(old, replacement string) string { return strings.Replace(frozen, old, replacement, 1) }
	for want, data := range map[string]string{
		"line 1: unexpected end":                  "",
		"line 3: invalid character":               edited(`1,`, `1`),
		"integer such as 1, not a JSON string":    edited(`1,`, `"1",`),
		"not UTF-8":                               edited("ü", "\xfc"),
		"version 2":                               `{"version":2,"messages":{"new":"shape"}}`,
		"not a history dump":                      `{"messages":[]}`,
		`messages[0]: unknown role "human"`:       edited(`"user"`, `"human"`),
		`messages[0]: parts[0]: unknown part`:     edited(`"text",`, `"txt",`),
		`messages[0] has no "parts"`:              edited(`"parts"`, `"content"`),
		`messages[2]: the result with id "call_1`: edited("call_1", "call_2"),
		`"lookup" has no result before messages`:  edited(`"tool_result"`, `"text"`),
		"cannot hold a tool call":                 edited(`"assistant"`, `"user"`),
	} {
		agent := newAgent(t, playing(), loop.WithHistory(llm.UserMessage("Hi")))
		assert.ErrorContains(t, agent.Restore([]byte(data)), want)
		assert.Len(t, agent.History(), 1)
	}
}

func FuzzRestore(f *testing.F) {
	f.Add(frozenDump(f))
	f.Add([]byte(`{"version":1,"messages":[null]}`))
	f.Add([]byte(`{"version":1,"messages":[]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		agent := newAgent(t, playing())
		if agent.Restore(data) != nil {
			return
		}
		agent.Trim(2)
		dumped, err := agent.Dump()
		require.NoError(t, err)
		assert.NoError(t, agent.Restore(dumped))
	})
}

var twoRounds = mockprovider.Script{
	mockprovider.OnUser("Go").Think("Hm.").Call("a", nil).Call("a", llm.Args{"n": 1}),
	mockprovider.OnResult("a").Call("b", nil),
	mockprovider.OnResult("b").Say("Done."),
}

func TestADumpGoesOnWithAnyProvider(t *testing.T) {
	inEveryDialect(t, func(t *testing.T, speak mockprovider.Option) {
		first := newAgent(t, mock(t, speak, twoRounds...), withEcho("a"), withEcho("b"))
		_, _, err := first.Run(t.Context(), "Go.")
		require.NoError(t, err)
		data, err := first.Dump()
		require.NoError(t, err)

		second := newAgent(t, playing())
		require.NoError(t, second.Restore(data))

		assert.Equal(t, first.History(), second.History())
		requireSendable(t, second.History())
	})
}

func TestTrimAtEveryLength(t *testing.T) {
	system := llm.Message{Role: llm.RoleSystem, Parts: []llm.Part{llm.Text{Text: "Be brief."}}}
	long := newAgent(t, mockprovider.New(t, twoRounds), withEcho("a"), withEcho("b"), loop.WithHistory(system))
	for _, prompt := range []string{"Go 1.", "Go 2."} {
		_, _, err := long.Run(t.Context(), prompt)
		require.NoError(t, err)
	}
	// Each turn is a prompt, two calls with their results, and an answer.
	for keep, want := range []int{0, 1, 2, 2, 4, 4, 6, 6, 6, 6, 6, 6, 12, 12} {
		agent := newAgent(t, playing(), loop.WithHistory(long.History()...))
		agent.Trim(keep)
		kept := agent.History()
		require.Len(t, kept, 1+want, "keep %d", keep)
		assert.Equal(t, system, kept[0])
		if 0 < want && want <= 6 {
			assert.Equal(t, "Go 2.", kept[1].Text())
		}
		requireSendable(t, kept)
	}
}

func TestHistoryIsACopy(t *testing.T) {
	opening := llm.UserMessage("Hi")
	agent := newAgent(t, playing(), loop.WithHistory(opening))
	opening.Parts[0] = llm.Text{Text: "changed"}
	agent.History()[0].Parts[0] = llm.Text{Text: "changed"}
	assert.Equal(t, "Hi", agent.History()[0].Text())
}
