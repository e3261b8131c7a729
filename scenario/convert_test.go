package scenario_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/corpus"
	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire/dialects"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/recorder"
	"github.com/understudy/understudy/recorder/cassette"
	"github.com/understudy/understudy/scenario"
)

// replayed converts the transcript, and plays the file on the model.
func replayed(t *testing.T, recorded llm.Transcript, model string) (string, scenario.Result) {
	file, err := scenario.ToYAML(recorded)
	require.NoError(t, err)
	s, err := scenario.Load(saved(t, "converted.yaml", string(file)), scenario.WithModel(model))
	require.NoError(t, err, "%s", file)
	return string(file), s.Play(t.Context(), nil)
}

func TestConversionWritesAFileToEdit(t *testing.T) {
	recorded := playFile(t, `
system: Be brief.
turns: [Weather in Oslo and Rome?, And now?]
script:
  - user: Oslo
    think: Two lookups.
    calls: [weather: {city: Oslo}, weather: {city: Rome}]
    fail_once: overload
  - user: And now?
    call: weather
    args: {city: Oslo}
  - result: weather
    sequence: ["Cold, in $${CITY}.", "No idea.\nSorry."]
tools:
  weather:
    description: Today's weather.
    cases:
      - args: {city: Oslo}
        sequence: [returns: {celsius: -3.50}, error: station down]
      - {args: {city: Rome}, returns: sunny}
`)
	require.NoError(t, recorded.Err)
	file, result := replayed(t, recorded.Transcript, "gemini/gemini-2.5-flash")
	require.NoError(t, result.Err)
	assert.Equal(t, []string{"Cold, in ${CITY}.", "No idea.\nSorry."}, result.Answers)
	assert.Equal(t, llm.Gemini, result.Transcript.Steps[0].Dialect)
	want, err := os.ReadFile("testdata/converted.yaml")
	require.NoError(t, err)
	assert.Equal(t, strings.ReplaceAll(string(want), "\r\n", "\n"), file)
}

func TestConversionKeepsAwkwardValues(t *testing.T) {
	for _, text := range []string{
		"${user}", "$${x}", "$$${", "007", "1.10", "1e999", ".5", "no", "null", "~", "<<", "2024-01-02", "a #1", "a: b", "- a", "!tag", "*a",
		" lead\ntrail ", "a\n\n  b\n\tc", "a \nb", "a\r\nb", "\x1b[31m\x7f", "\u2028\u0085\ufeff", "日本語 😀", "---\n...", `"'\`,
	} {
		quoted := jsonx.Quote(text)
		args := llm.JSON(`{"$ref":{"contains":` + quoted + `},"big":12345678901234567890123,"keyed":{` + quoted + `:[null,1.10,{}]}}`)
		reply := func(parts ...llm.Part) func(llm.Request) (llm.Response, error) {
			return func(llm.Request) (llm.Response, error) { return llm.Response{Message: llm.Message{Parts: parts}}, nil }
		}
		echo := loop.Tool{Name: "echo", Run: func(context.Context, llm.JSON) (string, error) { return text, nil }}
		recorded := scenario.Scenario{Prompt: text, Script: mockprovider.Script{
			mockprovider.OnResult("echo").Compute(reply(llm.Text{Text: text})),
			mockprovider.OnAny().Compute(reply(llm.ToolCall{Name: "echo", Arguments: args})),
		}}.Play(t.Context(), scenario.Loop("openai/gpt-4o", []loop.Tool{echo}))
		require.NoError(t, recorded.Err)

		file, result := replayed(t, recorded.Transcript, "anthropic/claude-sonnet-4-5")
		require.NoError(t, result.Err, file)
		call := result.Transcript.Calls()[0]
		assert.Equal(t, []string{text}, result.Answers, file)
		assert.Equal(t, args, call.Arguments, file)
		assert.Equal(t, text, call.Result.Content, file)
		assert.Equal(t, text, result.Transcript.Steps[0].Request.Latest().Text, file)
	}
}

func TestConversionKeepsARunThatFailed(t *testing.T) {
	for _, reply := range []string{"fail_always: quota", "refuse: No.", "say: Half a, stop: token_limit"} {
		recorded := playFile(t, "{prompt: hi, expect_error: true, script: [{user: hi, "+reply+"}]}")
		require.NoError(t, recorded.Err)
		file, result := replayed(t, recorded.Transcript, "openai/gpt-4o")
		assert.Contains(t, file, "expect_error: true")
		assert.NoError(t, result.Err, file)
	}
}

func TestConversionOfASubAgentAndATerminalTool(t *testing.T) {
	script := mockprovider.Script{
		mockprovider.OnUser("Plan").Call("research", nil),
		mockprovider.OnUser("Look").Call("search", nil),
		mockprovider.OnResult("search").Say("Found."),
		mockprovider.OnResult("research").Call("finish", llm.Args{"plan": "go"}),
	}
	agent := func(ctx context.Context, env *scenario.Env, prompt string) (string, error) {
		model, err := env.Provider("openai/gpt-4o")
		require.NoError(t, err)
		done := func(context.Context, llm.JSON) (string, error) { return "done", nil }
		research := func(ctx context.Context, _ llm.JSON) (string, error) {
			answer, _, err := loop.Complete(ctx, model, "Look it up", loop.WithTools(loop.Tool{Name: "search", Run: done}))
			return answer, err
		}
		_, report, _ := loop.Complete(ctx, model, prompt, loop.WithStopWhen(loop.Called("finish")),
			loop.WithTools(loop.Tool{Name: "research", Run: research}, loop.Tool{Name: "finish", Run: done}))
		return string(report.Reason), nil
	}
	recorded := scenario.Scenario{Prompt: "Plan a trip", Script: script}.Play(t.Context(), agent)
	require.NoError(t, recorded.Err)

	file, result := replayed(t, recorded.Transcript, "")
	require.NoError(t, result.Err, file)
	assert.Equal(t, []string{"research", "finish"}, result.Transcript.ToolNames())

	s, err := scenario.Load(saved(t, "a.yaml", file))
	require.NoError(t, err)
	result = s.Play(t.Context(), agent)
	require.NoError(t, result.Err, file)
	assert.Equal(t, []string{"research", "search", "finish"}, result.Transcript.ToolNames())
}

func TestConversionNeedsAModelCall(t *testing.T) {
	_, err := scenario.ToYAML(llm.Transcript{})
	require.ErrorContains(t, err, "no model call")
	_, err = scenario.ToScript(llm.Transcript{Steps: []llm.Step{{Dialect: llm.Other}}})
	require.ErrorContains(t, err, "no model call")
}

func TestATriggerLeavesOutWhatChangesBetweenRuns(t *testing.T) {
	for recorded, sent := range map[string]string{
		"[2026-01-02T10:00:00Z] Any news?":                   "[2027-03-04T11:00:00Z] Any news?",
		"Find 123e4567-e89b-42d3-a456-426614174000, please.": "Find 999e4567-e89b-42d3-a456-426614174000, please.",
		"Log in with REDACTED":                               "Log in with hunter2",
		"2026-01-02":                                         "2027-03-04",
	} {
		s := scenario.Scenario{Prompt: recorded, Script: mockprovider.Script{mockprovider.OnAny().Say("Done.")}, Agent: scenario.Loop("anthropic/small", nil)}
		script, err := scenario.ToScript(s.Play(t.Context(), nil).Transcript)
		require.NoError(t, err)
		s.Prompt, s.Script = sent, script
		assert.NoError(t, s.Play(t.Context(), nil).Err, recorded)
	}
}

func TestACassetteIsReplayedAndSwept(t *testing.T) {
	const file = `
prompt: How many orders does Ada Lovelace have?
cassette: cassettes\orders.txtar
volatile: {paths: request_id}
tools:
  resolve_customer: {returns: {customer_id: C-1007, request_id: first}}
  fetch_orders: {returns: {order_count: 3}}
expect: {answer: {contains: 3 recent orders}}
`
	t.Setenv("UNDERSTUDY_RECORD", "")
	t.Setenv("ANTHROPIC_API_KEY", "made-up-key")
	path := saved(t, "orders.yaml", file)
	s, err := scenario.Load(path)
	require.NoError(t, err)
	assert.Equal(t, filepath.Join(filepath.Dir(path), "cassettes", "orders.txtar"), s.Cassette)
	_, err = s.Survey(t.Context(), nil)
	require.ErrorContains(t, err, "recorded first")

	scripted, err := scenario.Load("../examples/scenarios/orders.yaml")
	require.NoError(t, err)
	upstream := mockprovider.New(t, scripted.Script)
	s.RecorderOptions = append(s.RecorderOptions, recorder.WithMode(recorder.RecordAll), recorder.WithTransport(upstream.Client().Transport))
	require.NoError(t, s.Play(t.Context(), nil).Err)

	edited := func(from, to string) scenario.Scenario {
		require.NoError(t, os.WriteFile(path, []byte(strings.Replace(file, from, to, 1)), 0o600))
		s, err := scenario.Load(path)
		require.NoError(t, err)
		return s
	}
	require.ErrorContains(t, edited("C-1007", "C-2001").Play(t.Context(), nil).Err, "C-2001")
	s = edited("first", "second")
	s.Run(t, nil)
	s.Sweep(t, nil)

	recorded, err := cassette.Load(s.Cassette)
	require.NoError(t, err)
	scripted.Script, err = scenario.ToScript(recorded)
	require.NoError(t, err)
	scripted.Run(t, nil)
	scripted.Prompt = "Something else"
	assert.ErrorContains(t, scripted.Play(t.Context(), nil).Err, "step 1 of the recording")
}

func TestRealConversationsPlayInAnotherDialect(t *testing.T) {
	for _, conversation := range corpus.Conversations(t) {
		t.Run(conversation.Name, func(t *testing.T) {
			var c cassette.Cassette
			for _, e := range conversation.Exchanges {
				req, err := e.Routable().HTTPRequest()
				require.NoError(t, err)
				c.Exchanges = append(c.Exchanges, cassette.Exchange{
					Request:  cassette.Request{Method: req.Method, URL: req.URL, Header: req.Header, Raw: string(e.Request.Body())},
					Response: cassette.Response{Status: e.Response.Status, Header: e.Response.Headers.HTTP(), Pieces: []string{string(e.Response.Body())}},
				})
			}
			recorded := c.Transcript()
			if len(recorded.Conversations()) == 0 {
				t.Skip("it holds no model call")
			}
			other := llm.OpenAIChat
			if recorded.Conversations()[0].Steps[0].Dialect == other {
				other = llm.Anthropic
			}
			file, result := replayed(t, recorded, dialects.New().Named(other).Vendors()[0].Name+"/some-model")
			if strings.Contains(file, "# The built-in loop fails here") {
				require.ErrorContains(t, result.Err, "token limit")
				return
			}
			require.NoError(t, result.Err)
			assert.Equal(t, other, result.Transcript.Steps[0].Dialect)
			if answer := recorded.Answer(); answer != "" {
				assert.Contains(t, result.Answers, answer)
			}
			_, err := scenario.ToScript(recorded)
			assert.NoError(t, err)
		})
	}
}
