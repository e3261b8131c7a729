package integration_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/integration/agents"
	"github.com/understudy/understudy/llm"
	mock "github.com/understudy/understudy/mockprovider"
)

const awkwardText = "Snø på 東京 🌨️\n\ndata: [DONE]\r\n\"quoted\" <b>&</b> \\ "

var oslo = llm.Args{"city": "Oslo"}

var conversations = []struct {
	name    string
	config  agents.Config
	script  mock.Script
	answers []string // one per turn
	ran     []string
	also    func(*testing.T, route, *trial)
}{
	{
		name:    "text",
		config:  agents.Config{System: "Be brief."},
		script:  mock.Script{mock.OnUser("Go").System("brief").Say(awkwardText).Usage(llm.Usage{InputTokens: 27, OutputTokens: 47})},
		answers: []string{awkwardText},
		also: func(t *testing.T, _ route, run *trial) {
			assert.Equal(t, 27, run.Replies[0].InputTokens)
			assert.Equal(t, 47, run.Replies[0].OutputTokens)
		},
	},
	{
		name:    "one character at a time",
		script:  mock.Script{mock.OnAny().Say(awkwardText).Paced(mock.Pacing{ChunkSize: 1})},
		answers: []string{awkwardText},
	},
	{
		name: "chained calls",
		script: mock.Script{
			mock.OnUser("Go").Say("Let me look.").Call("locate", nil),
			mock.OnResult("locate").Call("weather", llm.Args{"city": "${result.city}"}),
			mock.OnResult("weather").Say("${args.city} is ${result.sky}."),
		},
		answers: []string{"Tromsø is clear."},
		ran:     []string{"locate", "weather Tromsø"},
		also:    func(t *testing.T, _ route, run *trial) { assert.Equal(t, "Let me look.", run.Replies[0].Text) },
	},
	{
		name: "parallel calls",
		script: mock.Script{
			mock.OnUser("Go").Call("weather", oslo).Call("locate", nil).Call("weather", llm.Args{"city": awkwardText}),
			mock.OnResult("locate").Say("You are in ${result.city}."),
		},
		answers: []string{"You are in Tromsø."},
		ran:     []string{"weather Oslo", "locate", "weather " + awkwardText},
	},
	{
		name: "a tool's error",
		script: mock.Script{
			mock.OnUser("Go").Call("weather", llm.Args{"city": "Atlantis"}),
			mock.OnError("weather").Say("${args.city} is unknown."),
		},
		answers: []string{"Atlantis is unknown."},
		ran:     []string{"weather Atlantis"},
	},
	{
		name:   "thinking over two turns",
		config: agents.Config{Think: true},
		script: mock.Script{
			mock.OnUser("Go").Think("Oslo, I suppose.").Call("weather", oslo).Then().Think("Again?").Say("Still clear."),
			mock.OnResult("weather").Think("That will do.").Say("Clear."),
		},
		answers: []string{"Clear.", "Still clear."},
		ran:     []string{"weather Oslo"},
		also: func(t *testing.T, r route, run *trial) {
			if r.sdk.Dialect == llm.OpenAIChat {
				return // OpenAI shows no reasoning in this API
			}
			assert.Equal(t, "Oslo, I suppose.", run.Replies[0].Thinking)
			var returned string
			for _, thought := range llm.PartsOf[llm.Thinking](run.mock.Transcript().Steps[2].Request.Messages...) {
				returned += thought.Text
			}
			assert.Equal(t, "Oslo, I suppose.That will do.", returned)
		},
	},
	{
		name:    "structured output",
		config:  agents.Config{Format: agents.Fields{"city"}},
		script:  mock.Script{mock.OnAny().SayJSON(oslo)},
		answers: []string{`{"city":"Oslo"}`},
		also: func(t *testing.T, _ route, run *trial) {
			format := run.mock.Transcript().Steps[0].Request.Format
			require.NotNil(t, format)
			assert.JSONEq(t, `{"type":"object","properties":{"city":{"type":"string"}},"required":["city"],"additionalProperties":false}`, string(format.Schema))
		},
	},
}

func TestConversations(t *testing.T) {
	for _, c := range conversations {
		t.Run(c.name, func(t *testing.T) {
			forEachRoute(t, func(t *testing.T, r route) {
				run := r.start(t, c.config, c.script)
				for _, want := range c.answers {
					answer, err := run.Ask(t.Context(), "Go on.")
					require.NoError(t, err)
					assert.Equal(t, want, answer)
				}
				assert.Equal(t, c.ran, run.ran)

				steps := run.mock.Transcript().Steps
				require.Len(t, steps, len(run.Replies))
				for i, step := range steps {
					assert.Equal(t, r.sdk.Dialect, step.Dialect)
					assert.Equal(t, r.stream, step.Streamed)
					assert.Equal(t, run.Replies[i].Text, step.Response.Message.Text())
					assert.Equal(t, run.Replies[i].OutputTokens, step.Response.Usage.OutputTokens)
				}
				if c.also != nil {
					c.also(t, r, run)
				}
			})
		})
	}
}
