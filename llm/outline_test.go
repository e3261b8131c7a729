package llm_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/understudy/understudy/llm"
)

func TestStringShowsWhatEachStepAdds(t *testing.T) {
	var transcript llm.Transcript
	c := start(&transcript, "Two lines:\n\nsecond").adds(user, llm.Media{MIMEType: "image/png", Base64: "AAAAAA=="})
	c.request.Model, c.request.System, c.request.Tools = "m", "Be brief.", []llm.Tool{{Name: "f"}, {Name: "g"}}
	asked := call("id-1", "f", `{"b": 1, "a": 2}`)
	c.gets(calls, llm.Thinking{Text: "Hm."}, say("Let me "), say("look."), asked).adds(assistant, asked).
		adds(tool, llm.ToolResult{CallID: "id-1", Content: "boom", IsError: true}).gets(broke, say("So"))
	transcript.Steps = append(transcript.Steps, llm.Step{Dialect: llm.Other, Method: "GET", Path: "/weather", Status: 200})
	c.answers("Sorry.").adds(user, say("Again."))
	start(&transcript, "Example?").adds(assistant, say("Example.")).adds(user, say("Now?")).gets(llm.StopRefusal, llm.Refusal{Text: "No."})
	c.request.Tools = nil
	c.gets(llm.StopEnd)

	assert.Equal(t, `step 1
  model: m (anthropic)
  system: Be brief.
  tools: f, g
  user: Two lines:

      second
  media: image/png (4 bytes)
  thinking: Hm.
  assistant: Let me look.
  call f: {"a":2,"b":1}
step 2
  error from f: boom
  assistant: So
  failed: incomplete: the stream ended early
step 3
  http: GET /weather -> 200
step 4 (retry of step 2)
  assistant: Sorry.
step 5 (new conversation)
  model: (anthropic)
  system: (none)
  tools: (none)
  user: Example?
  history: Example.
  user: Now?
  refusal: No.
  stopped: refusal
step 6 (follows step 4)
  tools: (none)
  user: Again.
  assistant:
`, transcript.String())
	assert.Equal(t, "(no steps)\n", llm.Transcript{}.String())
}

func TestStringShowsATurnThatTheAgentWrote(t *testing.T) {
	var transcript llm.Transcript
	start(&transcript, "Go.").round("1", "f", "{}", "ok").adds(assistant, say("Noted.")).adds(user, say("Next.")).answers("Done.")
	assert.Contains(t, transcript.String(), "step 2\n  result f: ok\n  history: Noted.\n  user: Next.\n")
}

func FuzzString(f *testing.F) {
	f.Add("\x1b[2J\r\u202e", "a\nstep 9", "\n-- end --\n\xff")
	f.Fuzz(func(t *testing.T, prompt, name, content string) {
		var transcript llm.Transcript
		start(&transcript, prompt).round(name, name, llm.JSON(content), content).answers(content)
		text := transcript.String()
		assert.False(t, strings.ContainsAny(text, "\x1b\r\u202e\x00"))
		for line := range strings.Lines(text) {
			assert.Regexp(t, `^(step [12]\n|  |\n)`, line)
		}
	})
}

func TestStringShowsAnEditedHistory(t *testing.T) {
	const edited = "  edited: earlier messages were dropped or changed\n"
	var forgetful, careful llm.Transcript
	start(&forgetful, "Go.").round("1", "f", "{}", "one").round("2", "f", `{"n":2}`, "two").keeps(1, 2).answers("Done.")
	assert.Contains(t, forgetful.String(), "step 3\n"+edited)
	assert.Equal(t, 1, strings.Count(forgetful.String(), edited))

	c := start(&careful, "Go.")
	asked := c.request
	c.gets(broke, say("Hel")).adds(assistant, say("Hel")).adds(user, say("Go on.")).gets(llm.StopEnd, say("lo"))
	c.request = asked
	c.adds(assistant, say("Hello")).adds(user, say("More.")).gets(broke).adds(user, say("Try again.")).answers("Done.")
	assert.NotContains(t, careful.String(), edited, "a request to go on is no part of the history")
}
