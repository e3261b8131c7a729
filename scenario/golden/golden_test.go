package golden_test

import (
	"context"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/testfake"
	"github.com/understudy/understudy/internal/wire/dialects"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/scenario/golden"
)

type booking struct {
	City string `json:"city"`
	At   string `json:"at,omitempty"`
}

func TestEveryDialectGivesTheSameText(t *testing.T) {
	tools := loop.WithTools(
		loop.NewTool("weather", "Tells the weather.", func(context.Context, booking) (string, error) { return "Sunny,\nand mild.", nil }),
		loop.NewTool("rooms", "Lists free rooms.", func(context.Context, booking) ([]int, error) { return []int{12, 14}, nil }),
		loop.NewTool("book", "Books a room.", func(_ context.Context, b booking) (llm.Args, error) {
			if b.City == "Oslo" {
				return nil, errors.New("no room is left")
			}
			return llm.Args{"booked": time.Now(), "city": b.City}, nil
		}),
	)
	oslo := llm.Args{"city": "Oslo"}
	script := mockprovider.Script{
		mockprovider.OnUser("Oslo").Think("Two things to check.").Call("weather", oslo).Say("Let me look.").Call("rooms", oslo),
		mockprovider.OnResult("rooms").Call("book", oslo).FailOnce(mockprovider.Overload()).FailOnce(mockprovider.Cut()),
		mockprovider.OnError("book").Call("book", llm.Args{"city": "Bergen", "at": "2031-05-17T12:00:00Z"}),
		mockprovider.OnResult("book").Say("I booked a room in Bergen at ${result.booked}."),
		mockprovider.OnUser("lock").Refuse("I cannot help with that."),
	}
	for _, dialect := range dialects.New() {
		t.Run(string(dialect.Name()), func(t *testing.T) {
			model := mockprovider.New(t, script, mockprovider.WithDialect(dialect.Name()))
			agent, err := loop.New(model, tools, loop.WithSystem("You book trips."), loop.WithStreaming(), loop.WithBackoff(time.Microsecond, time.Microsecond))
			require.NoError(t, err)
			_, _, err = agent.Run(t.Context(), "Book a room in Oslo.")
			require.NoError(t, err)
			_, _, _ = agent.Run(t.Context(), "Now pick the lock.") // the golden shows the refusal
			golden.Assert(t, model, golden.WithName("trip"))
		})
	}
}

func exchange(prompt, answer string) llm.Step {
	return llm.Step{
		Dialect:  llm.Ollama,
		Request:  llm.Request{Messages: []llm.Message{llm.UserMessage(prompt)}},
		Response: llm.Response{Message: llm.AssistantMessage(answer), Stop: llm.StopEnd},
	}
}

func steps(steps ...llm.Step) llm.Transcript { return llm.Transcript{Steps: steps} }

func TestArrivalOrderDoesNotCount(t *testing.T) {
	a, b := exchange("A?", "A."), exchange("B?", "B.")
	assert.Equal(t, golden.Text(steps(a, b)), golden.Text(steps(b, llm.Step{Dialect: llm.Other}, a)))

	withResults := func(order ...int) string {
		first, second := exchange("Go.", ""), exchange("Go.", "Done.")
		first.Response.Message.Parts = []llm.Part{llm.ToolCall{ID: "0", Name: "f", Arguments: "{}"}, llm.ToolCall{ID: "1", Name: "f", Arguments: "{}"}}
		results := []llm.Part{llm.ToolResult{CallID: "0", Content: "zero"}, llm.ToolResult{CallID: "1", Content: "one"}}
		second.Request.Messages = append(second.Request.Messages, first.Response.Message,
			llm.Message{Role: llm.RoleTool, Parts: []llm.Part{results[order[0]], results[order[1]]}})
		return golden.Text(steps(first, second))
	}
	assert.Equal(t, withResults(0, 1), withResults(1, 0))
}

func TestMasks(t *testing.T) {
	const given, own = "0b9a7c1e-1111-4222-8333-444455556666", "ffffffff-1111-4222-8333-444455556666"
	text := golden.Text(steps(exchange(given+" T-91 T-17", given+" "+own+" T-17")), golden.WithMask("ticket", regexp.MustCompile(`T-\d+`)))
	assert.Equal(t, "step 1\n  user: <uuid-1> <ticket-1> <ticket-2>\n  assistant: <uuid-1> "+own+" <ticket-2>\n", text)
}

// assertIn runs Assert on a fake test, with -update set as given.
func assertIn(t *testing.T, update string, transcript llm.Transcript, options ...golden.Option) *testfake.T {
	before := flag.Lookup("update").Value.String()
	require.NoError(t, flag.Set("update", update))
	defer func() { require.NoError(t, flag.Set("update", before)) }()
	returned := false
	fake := testfake.Run(t, func(fake *testfake.T) {
		held := golden.Assert(fake, transcript, options...)
		returned = held != fake.Failed()
	})
	assert.True(t, returned, "Assert must go on, and return what it reported")
	return fake
}

func TestLifeOfAFile(t *testing.T) {
	t.Chdir(t.TempDir())
	const path = "testdata/golden/TestLifeOfAFile.golden"
	hello := steps(exchange("Hi.", "Hello."))

	missing := assertIn(t, "false", hello).Logged()
	assert.Contains(t, missing, path)
	assert.Contains(t, missing, "-update")
	assert.False(t, assertIn(t, "true", hello).Failed())
	assert.False(t, assertIn(t, "false", hello).Failed())

	require.NoError(t, os.WriteFile(path, []byte(strings.ReplaceAll(golden.Text(hello), "\n", "\r\n")), 0o600))
	assert.False(t, assertIn(t, "false", hello).Failed())
	assert.Contains(t, assertIn(t, "false", steps(exchange("Hi.", "Bye."))).Logged(), "   user: Hi.\n-  assistant: Hello.\n+  assistant: Bye.")
}

func TestNoTrafficIsNeverWritten(t *testing.T) {
	t.Chdir(t.TempDir())
	assert.Contains(t, assertIn(t, "true", steps()).Logged(), "no traffic was seen")
	assert.NoDirExists(t, "testdata")
}

func TestNamesStayInTheFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	assert.False(t, assertIn(t, "true", steps(exchange("Hi.", "Hello.")), golden.WithName("../a:b/v1.2")).Failed())
	assert.FileExists(t, filepath.FromSlash("testdata/golden/.%2E/a%3Ab/v1.2.golden"))
}
