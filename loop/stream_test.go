package loop_test

import (
	"context"
	"flag"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/mockprovider"
)

func TestTheSeam(t *testing.T) {
	for name, tc := range map[string]struct {
		turns []turn
		want  string
	}{
		"goes on inside a word": {[]turn{breaksAfter("Hel"), says("lo")}, "Hello"},
		"starts again":          {[]turn{breaksAfter("Hel"), says("He", "llo")}, "Hello"},
		"repeats some words":    {[]turn{breaksAfter("See the quick bro"), says("the quick", " brown fox")}, "See the quick brown fox"},
		"breaks twice":          {[]turn{breaksAfter("One,"), breaksAfter(" two,"), says(" three.")}, "One, two, three."},
		"breaks inside an echo": {[]turn{breaksAfter("The fox ju"), breaksAfter("The f"), says("mps.")}, "The fox jumps."},
		"digits":                {[]turn{breaksAfter("It is 1"), says("1 now")}, "It is 11 now"},
		"only white space":      {[]turn{breaksAfter("\n"), says("\n", "Hello")}, "\nHello"},

		// The third turn is the reply asked for afresh.
		"a whole sentence is an echo":  {[]turn{breaksAfter("It works. "), says("It works. Ship it."), says("It works. Ship")}, "It works. Ship it."},
		"a whole sentence is meant":    {[]turn{breaksAfter("It works. "), says("It works. Ship it."), says("It works. It works. S")}, "It works. It works. Ship it."},
		"a word is an echo":            {[]turn{breaksAfter("So very "), says("very good"), says("So very good")}, "So very good"},
		"a word is meant":              {[]turn{breaksAfter("So very "), says("very good"), says("So very very good")}, "So very very good"},
		"no spaces":                    {[]turn{breaksAfter("今天天气"), says("天气很好"), says("今天天气很好")}, "今天天气很好"},
		"words, and no second opinion": {[]turn{breaksAfter("It works. "), says("It works. Ship it."), breaksAfter()}, "It works. Ship it."},
		"marks, and no second opinion": {[]turn{breaksAfter("*"), says("*Yes**"), says("Sure")}, "**Yes**"},
		"a closing tag, and none":      {[]turn{breaksAfter("x\n    </div>\n"), says("  </div>\n"), says("Sure")}, "x\n    </div>\n  </div>\n"},
		"a doubled sign, and none":     {[]turn{breaksAfter("好的，谢"), says("谢你"), says("Sure")}, "好的，谢谢你"},
		"the text was already whole":   {[]turn{breaksAfter("Done."), says(), says("Done.")}, "Done."},
	} {
		t.Run(name, func(t *testing.T) {
			model := playing(tc.turns...)
			agent := newAgent(t, model)

			got := listen(agent.Stream(t.Context(), "Hi"))

			require.NoError(t, got.err)
			assert.Equal(t, tc.want, got.text)
			assert.Equal(t, []llm.Message{llm.UserMessage("Hi"), llm.AssistantMessage(tc.want)}, agent.History())
			assert.Len(t, model.requests, len(tc.turns))
			assert.Equal(t, 10*len(tc.turns), agent.Report().Usage.InputTokens)
		})
	}
}

// A stutterer has one text to give. It breaks off at each cut, and when asked
// to go on either does so or starts again.
type stutterer struct {
	text     string
	cuts     []int
	restarts bool
}

func (s *stutterer) Generate(ctx context.Context, req llm.Request, emit func(llm.Event)) (llm.Response, error) {
	from, next := 0, says()
	if len(req.Messages) > 1 && !s.restarts {
		from = len(req.Messages[1].Text())
	}
	to := len(s.text)
	if len(s.cuts) > 0 {
		to, s.cuts, next.err = max(from, s.cuts[0]), s.cuts[1:], errBroken
	}
	next.pieces = strings.Split(s.text[from:to], "")
	return playing(next).Generate(ctx, req, emit)
}

func TestAnyCutGivesTheTextOnce(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	require.NoError(t, flag.Set("rapid.nofailfile", "true"))
	words := rapid.SampledFrom([]string{"ha ", "ha, ", "No. ", "1", "*", "\n", "very good ", "- x\n"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(words, 0, 8).Draw(t, "words"), "") + "."
		model := &stutterer{text, rapid.SliceOfN(rapid.IntRange(0, len(text)), 1, 2).Draw(t, "cuts"), rapid.Bool().Draw(t, "restarts")}
		agent := newAgent(t, model)

		got := listen(agent.Stream(context.Background(), "Hi"))

		require.NoError(t, got.err)
		assert.Equal(t, text, got.text)
		assert.Equal(t, text, agent.Report().Text)
	})
}

func TestChecksOnTheTrafficHoldAtAnyCut(t *testing.T) {
	for step := range 2 {
		for events := range 9 {
			inEveryDialect(t, func(t *testing.T, speak mockprovider.Option) {
				model := mockprovider.New(t, sweptScript, speak,
					mockprovider.WithPacing(mockprovider.Pacing{ChunkSize: len("Go on. ")}),
					mockprovider.WithFaults(func(p mockprovider.Point) (mockprovider.Fault, bool) {
						cut := mockprovider.Cut().After(events)
						return cut, p.Number == step+1 && p.Fits(cut)
					}))

				require.NoError(t, listen(newAgent(t, model, withEcho("a"), withEcho("b")).Stream(t.Context(), "Look.")).err)

				assert.Equal(t, sweptAnswer, model.Transcript().Answer(), model.Transcript())
				assert.Equal(t, []string{"a", "b"}, model.Transcript().ToolNames(), model.Transcript())
			})
		}
	}
}

func TestAnEmptyContinuationDoesNotFinishHalfAnAnswer(t *testing.T) {
	agent := newAgent(t, playing(breaksAfter("The total is"), says(), says("The total is 7.")), loop.WithRetries(1))
	got := listen(agent.Stream(t.Context(), "Hi"))
	assert.ErrorIs(t, got.err, loop.ErrEmptyReply)
	assert.Equal(t, "The total is", got.text)
}

func TestAContinuedAnswerKeepsItsFormat(t *testing.T) {
	format := loop.WithFormat(llm.Format{Name: "city"})
	model := playing(breaksAfter(`{"city":"Os`), says(`lo"}`))
	got := listen(newAgent(t, model, format).Stream(t.Context(), "Hi"))
	require.NoError(t, got.err)
	assert.JSONEq(t, `{"city":"Oslo"}`, got.text)
	assert.Nil(t, model.requests[1].Format, "a model that is held to the format cannot send the rest of a value")

	agent := newAgent(t, playing(breaksAfter(`{"city":"Os`), says(`{"city": "Oslo"}`)), format)
	got = listen(agent.Stream(t.Context(), "Hi"))
	requireEnd(t, loop.Failed, got.err)
	assert.ErrorContains(t, got.err, "not JSON")
	assert.Len(t, agent.History(), 1)
}

func TestCancellingWhileASeamIsInDoubtGivesNoGuess(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	model := playing(breaksAfter("So very "), says("very good"))
	agent := newAgent(t, llm.ProviderFunc(func(ctx context.Context, req llm.Request) (llm.Response, error) {
		if len(model.requests) == len(model.turns) {
			cancel()
		}
		return model.Generate(ctx, req, nil)
	}))
	got := listen(agent.Stream(ctx, "Hi"))
	requireEnd(t, loop.Cancelled, got.err)
	assert.Equal(t, "So very ", got.text)
	assert.Equal(t, got.text, agent.Report().Text)
}

func TestWhatGoesBackAfterABreak(t *testing.T) {
	signed := llm.Thinking{Text: "Hm.", Signature: "seal"}
	redacted := llm.Thinking{Redacted: true, Signature: "cipher"}
	opaque := llm.Opaque{Kind: "search", Native: llm.Native{Dialect: llm.Anthropic, Data: `{}`}}
	model := playing(
		turn{before: []llm.Part{llm.Thinking{Text: "H"}}, err: errBroken},
		turn{
			before: []llm.Part{signed, redacted, opaque, llm.Thinking{Text: " Unsigned"}}, pieces: []string{"One"},
			calls: []llm.ToolCall{call("1", "charge", `{"a":`)}, err: errBroken,
		},
		says(" more."),
	)
	agent := newAgent(t, model)

	got := listen(agent.Stream(t.Context(), "Hi"))

	require.NoError(t, got.err)
	assert.Equal(t, "Hm. Unsigned", got.thinking)
	assert.Equal(t, model.requests[0], model.requests[1], "with no text yet, it is a plain retry")
	assert.Equal(t, []llm.Part{signed, redacted, opaque, llm.Text{Text: "One"}}, model.requests[2].Messages[1].Parts)
	assert.Equal(t, []llm.Part{signed, redacted, opaque, llm.Text{Text: "One more."}}, agent.History()[1].Parts)
}

func TestThinkTagsAtAnyCut(t *testing.T) {
	const raw = "<think>2 < 3</think>\n\nSo a <b> is <thin, not <thi"
	for cut := range len(raw) {
		for _, model := range []*fake{playing(says(raw[:cut], raw[cut:])), playing(breaksAfter(raw[:cut]), says(raw[cut:]), says(raw))} {
			agent := newAgent(t, model, loop.WithThinkTags())
			got := listen(agent.Stream(t.Context(), "Hi"))
			require.NoError(t, got.err)
			assert.Equal(t, "2 < 3", got.thinking)
			assert.Equal(t, "So a <b> is <thin, not <thi", got.text)
			assert.Equal(t, got.text, agent.Report().Text)
			assert.Equal(t, raw, agent.History()[1].Text())
		}
	}
	answer, _, err := loop.Complete(t.Context(), playing(says(raw)), "Hi")
	require.NoError(t, err)
	assert.Equal(t, raw, answer, "tags are text unless asked for")
}

func TestThinkingAloneIsNoAnswer(t *testing.T) {
	got := listen(newAgent(t, playing(says("<think>Hm"), says("Yes.")), loop.WithThinkTags()).Stream(t.Context(), "Hi"))
	require.NoError(t, got.err)
	assert.Equal(t, "Yes.", got.text)
}

func FuzzThinkTags(f *testing.F) {
	f.Add("<thi", "nk>a</think> b")
	f.Add("a<<think", "></think")
	f.Fuzz(func(t *testing.T, first, second string) {
		if !utf8.ValidString(first) || !utf8.ValidString(second) {
			t.Skip("providers cut between characters")
		}
		agent := newAgent(t, playing(says(first, second)), loop.WithThinkTags())
		if got := listen(agent.Stream(t.Context(), "Hi")); got.err == nil {
			assert.Equal(t, agent.Report().Text, got.text)
		}
	})
}

func TestAProviderThatDoesNotStreamCanBeStreamed(t *testing.T) {
	model := playing(turn{before: []llm.Part{llm.Thinking{Text: "Hm."}}, pieces: []string{"Wait."}, calls: []llm.ToolCall{call("1", "ping", "")}}, says("Pong."))
	whole := llm.ProviderFunc(func(ctx context.Context, req llm.Request) (llm.Response, error) { return model.Generate(ctx, req, nil) })

	got := listen(newAgent(t, whole, withEcho("ping")).Stream(t.Context(), "Hi"))

	require.NoError(t, got.err)
	assert.Equal(t, []llm.EventKind{llm.EventThinking, llm.EventText, llm.EventToolCall, llm.EventToolResult, llm.EventText}, got.kinds)
	assert.Equal(t, llm.JSON("{}"), model.requests[1].Messages[1].ToolCalls()[0].Arguments)
}

func TestLeavingAStreamCancelsTheRun(t *testing.T) {
	for _, leaveAt := range []llm.EventKind{llm.EventText, llm.EventToolCall} {
		inEveryDialect(t, func(t *testing.T, speak mockprovider.Option) {
			model := mockprovider.New(t, mockprovider.Script{saying(report).Call("charge", nil).Optional()},
				speak, mockprovider.WithPacing(mockprovider.Pacing{PerEvent: time.Second}))
			charge, runs := echo("charge")
			agent := newAgent(t, model, loop.WithTools(charge))

			for event, err := range agent.Stream(t.Context(), "Pay.") {
				require.NoError(t, err)
				if event.Kind == leaveAt {
					break
				}
			}

			assert.Equal(t, loop.Cancelled, agent.Report().Reason)
			assert.Zero(t, runs.Load())
			requireSendable(t, agent.History())
		})
	}
}

func TestTheStallTimeoutMeasuresSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := saying(report).Paced(mockprovider.Pacing{PerEvent: 9 * time.Second}).FailOnce(mockprovider.Stall().After(5))
		agent := newAgent(t, mockprovider.New(t, mockprovider.Script{slow}), loop.WithStallTimeout(10*time.Second))

		text := ""
		for event, err := range agent.Stream(t.Context(), "Pay.") {
			require.NoError(t, err)
			text += event.Text
			time.Sleep(time.Minute)
		}

		assert.Equal(t, report, text)
		errs := agent.Report().Errors()
		require.Len(t, errs, 1, "neither a slow model nor a slow reader is a stall")
		assert.ErrorIs(t, errs[0], loop.ErrStalled)
	})
}
