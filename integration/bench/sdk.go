package main

import (
	"errors"

	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/recorder"
	"github.com/understudy/understudy/scenario"
)

func sdkSection(b *bench) {
	script, ask, c := medium.script(), medium.onSDK(b.Context()), b.traffic(medium)
	ours, theirs := b.recorded(b.ourTape(), c), b.recorded(b.vcrTape(), c)
	checks := medium.checks()
	rows := []struct {
		name   string
		floor  int // the row that delivers a stream in the same way
		target float64
		contender
	}{
		{"floor, a stream in one read", 0, 0, floorOf(c.inOnePiece(), ask)},
		{"floor, event by event", 1, 0, floorOf(c, ask)},
		{"mock", 0, 1.1, contender{name: us, run: func() error {
			return onMock(script, func(mock *mockprovider.Mock) error { return ask(mock.Client()) })
		}}},
		{"replay", 1, 1.1, contender{name: us, run: func() error { return ours.play(nil, ask) }}},
		{"mock, then checks on the transcript", 0, 1.1, contender{name: us, run: func() error {
			return onMock(script, func(mock *mockprovider.Mock) error {
				return errors.Join(ask(mock.Client()), scenario.Verify(mock, checks...))
			})
		}}},
		{"replay, then checks on the transcript", 1, 1.1, contender{name: us, run: func() error {
			return onRecorder(ours.path, func(r *recorder.Recorder) error { return errors.Join(ask(r.Client()), scenario.Verify(r, checks...)) },
				recorder.WithMode(recorder.Replay))
		}}},
		{"replay by go-vcr", 0, 0, contender{name: goVCR, run: func() error { return theirs.play(nil, ask) }}},
	}
	var contenders []contender
	for _, row := range rows {
		contenders = append(contenders, row.contender)
	}
	b.rounds *= 5 // a turn is one run, and the differences are small
	costs := b.measure(contenders...)
	b.table.add("Model", "CPU", "Times its floor", "Target")
	for i, row := range rows {
		times := costs[i].over(costs[row.floor])
		b.table.add(row.name, costs[i].String(), digits(times), atMost(row.target, times))
	}
}

// checks demands every call in order with its arguments, and the answer.
func (w workload) checks() []scenario.Check {
	calls := []scenario.ExpectedCall{scenario.Call(toolName(1))}
	for step := 2; step < w.steps; step++ {
		calls = append(calls, scenario.Call(toolName(step)).With(llm.Args{"id": recordID(step - 1)}))
	}
	return []scenario.Check{scenario.Calls(calls...), scenario.Answer(scenario.Equals(w.answer()))}
}
