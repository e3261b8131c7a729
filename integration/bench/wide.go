package main

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/provider"
	"github.com/understudy/understudy/recorder"
	"github.com/understudy/understudy/recorder/cassette"
	"github.com/understudy/understudy/scenario"
)

func dialectsSection(b *bench) {
	b.table.add("Dialect", "Exchanged", "Loop on Mock.Generate", "Mock in memory", "Mock on loopback", "Transcript", "Record", "Times less", "Replay", "Times less")
	for _, dialect := range provider.Dialects() {
		for _, w := range []workload{{"2 steps", 2, false}, {"50 steps, streamed", 50, true}} {
			row := fmt.Sprintf("%s, %s", dialect, w.name)
			if !b.wants(row) {
				continue
			}
			script, ask := w.script(), w.onProvider(b.Context())
			c := b.capture(script, w.onLoop(b.Context(), dialect))
			tape := b.recorded(b.ourTape(), c)
			client := &http.Client{Transport: &http.Transport{}}
			costs := b.measure(
				contender{name: "generate", run: func() error {
					return onMock(script, func(mock *mockprovider.Mock) error { return ask(mock) }, mockprovider.WithDialect(dialect))
				}},
				mocking(script, c),
				contender{name: "loopback", run: func() error {
					defer client.CloseIdleConnections()
					return onMock(script, func(mock *mockprovider.Mock) error { return c.at(mock.URL()).send(client) })
				}},
				contender{name: "transcript", run: func() error { return w.holds(cassette.Load(tape.path)) }},
				b.ourTape().recording(c), b.vcrTape().recording(c),
				tape.replaying(c), b.recorded(b.vcrTape(), c).replaying(c),
			)
			cells := []string{row, size(c.bytes())}
			for _, cost := range costs[:4] {
				cells = append(cells, cost.String())
			}
			for pair := range slices.Chunk(costs[4:], 2) {
				cells = append(cells, pair[0].String(), digits(pair[1].over(pair[0])))
			}
			b.table.add(cells...)
		}
	}
}

// holds checks that a cassette was read, and has the workload's steps and answer.
func (w workload) holds(c *cassette.Cassette, err error) error {
	if err != nil {
		return err
	}
	steps := c.Transcript().Steps
	if err := expect("the number of steps", len(steps), w.steps); err != nil {
		return err
	}
	return expect("the answer", steps[w.steps-1].Text(), w.answer())
}

// wideWorkloads are sizes for which there is no target to tune to.
var wideWorkloads = []workload{{"5 steps", 5, true}, {"100 steps", 100, true}}

func featuresSection(b *bench) {
	b.table.add("Feature", "Input", "CPU")
	for _, w := range wideWorkloads {
		c := b.traffic(w)
		for _, feature := range []struct {
			name    string
			prepare func(workload, conversation) func() error
		}{
			{"replay with volatile UUIDs rebound", b.rebinding},
			{"replay with a miss in the last request, and its diff", b.missing},
			{"checks on a replay's transcript", b.checking},
			{"import from go-vcr", b.importing},
		} {
			if b.wants(feature.name + ", " + w.name) {
				b.table.add(feature.name, w.name, b.cost(feature.prepare(w, c)).String())
			}
		}
	}
	for _, n := range []int{100, 1000} {
		if name, input := "calls in any order", fmt.Sprintf("%d calls", n); b.wants(name + ", " + input) {
			b.table.add(name, input, b.cost(b.pairing(n)).String())
		}
	}
}

func (b *bench) rebinding(w workload, c conversation) func() error {
	const otherMark = "-ffff-"
	tape := b.recorded(b.ourTape(recorder.WithVolatileUUIDs()), c)
	var rebound conversation
	require.NoError(b, onRecorder(tape.path, func(r *recorder.Recorder) error {
		client := rebound.tap(r.Client().Transport)
		for _, e := range c.edited(replacing(runMark, otherMark)) {
			require.NoError(b, e.ask(client, func([]byte) error { return nil }))
		}
		id := strings.Replace(recordID(w.steps-2), runMark, otherMark, 1)
		return scenario.Verify(r, scenario.CallsInclude(scenario.Call(toolName(w.steps-1)).With(llm.Args{"id": id})))
	}, recorder.WithMode(recorder.Replay), recorder.WithVolatileUUIDs()))
	return tape.replaying(rebound).run
}

func (b *bench) missing(w workload, c conversation) func() error {
	const changed = "another-id"
	tape := b.recorded(b.ourTape(), c)
	sent := c.edited(replacing(recordID(w.steps-1), changed))
	return func() error {
		if err := tape.play(nil, sent.send); err == nil || !strings.Contains(err.Error(), changed) {
			return errors.Join(errors.New("the miss was not explained"), err)
		}
		return nil
	}
}

func (b *bench) checking(w workload, c conversation) func() error {
	r, err := recorder.Open(b.recorded(b.ourTape(), c).path, recorder.WithMode(recorder.Replay))
	require.NoError(b, err)
	require.NoError(b, errors.Join(c.send(r.Client()), r.Close()))
	checks := w.checks()
	return func() error { return scenario.Verify(r, checks...) }
}

func (b *bench) importing(w workload, c conversation) func() error {
	path := b.recorded(b.vcrTape(), c).path
	return func() error { return w.holds(cassette.Import(path)) }
}

// pairing expects n calls of one tool, told apart by their arguments, in reverse order.
func (b *bench) pairing(n int) func() error {
	rule := mockprovider.OnUser(prompt).Say("Looking.")
	var calls []scenario.ExpectedCall
	for i := range n {
		rule = rule.Call("lookup", llm.Args{"id": i})
		calls = append(calls, scenario.Call("lookup").With(llm.Args{"id": i}))
	}
	slices.Reverse(calls)
	result := scenario.Scenario{Prompt: prompt, Script: mockprovider.Script{rule, mockprovider.OnResult("lookup").Say("Done.")}}.
		Play(b.Context(), scenario.Loop("openai/gpt-5", []loop.Tool{cannedTool("lookup", "{}")}))
	require.NoError(b, result.Err)
	return func() error { return scenario.Verify(result.Transcript, scenario.CallsInAnyOrder(calls...)) }
}
