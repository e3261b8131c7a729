package main

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/mockprovider"
)

const (
	shortReply = "Two orders need attention."
	// warmUp is how many requests a server gets before it is measured, for Node's compiler.
	warmUp = 5000
)

// oneRequest returns a request with no tools and no history, and the mock's response.
func (b *bench) oneRequest(reply string, opts ...loop.Option) conversation {
	return b.asked(mockprovider.Script{mockprovider.OnAny().Say(reply)}, []string{prompt + " Ticket " + recordID(0)}, opts...).traffic
}

func serversSection(b *bench) {
	b.table.add("Workload", us, aimock, floor, "Times less", "Target", "Peak memory: "+us, aimock)
	for _, row := range []struct {
		name     string
		target   float64
		reply    string
		options  []loop.Option
		requests func() conversation // nil for the one that is answered with reply
	}{
		{"small request", 3, shortReply, nil, nil},
		{"100-event stream", 5, prose(0, 97*8), []loop.Option{loop.WithStreaming()}, nil},
		{"history growing to 200 KB", 4, shortReply, nil, func() conversation { return b.traffic(growingHistory) }},
	} {
		if !b.wants(row.name) {
			continue
		}
		requests := b.oneRequest(row.reply, row.options...)
		sample := requests[0]
		if row.requests != nil {
			requests = row.requests()
		}
		check := says(row.reply, strings.Count(sample.response, "\n\n"))
		var processes []*process
		var contenders []contender
		for _, s := range b.servers(row.reply, sample) {
			p := b.launch(s, sample, check)
			run := asking(p, requests, check)
			for range warmUp / len(requests) {
				require.NoError(b, run(), s.name)
			}
			processes, contenders = append(processes, p), append(contenders, contender{s.name, run, p.cpu})
		}
		b.compare(row.name, row.target, len(requests), contenders...)
		last := &b.table[len(b.table)-1]
		*last = append(*last, size(processes[0].memory()), size(processes[1].memory()))
		for _, p := range processes {
			p.stop()
		}
	}
}

// asking sends the requests as a new conversation each time, so that no server
// gains from having seen its messages before.
func asking(p *process, requests conversation, check func([]byte) error) func() error {
	requests, run := requests.at(p.url), 0
	return func() error {
		run++
		for _, e := range requests.edited(replacing(runMark, fmt.Sprintf("-%04x-", run))) {
			if err := e.ask(p.client, check); err != nil {
				return err
			}
		}
		return nil
	}
}

// says checks a chat completion's text, and that a stream has about that many events.
func says(want string, events int) func([]byte) error {
	return func(response []byte) error {
		if events == 0 {
			return expect("the reply", gjson.GetBytes(response, "choices.0.message.content").Str, want)
		}
		var text strings.Builder
		got := slices.Collect(bytes.SplitSeq(bytes.TrimSpace(response), []byte("\n\n")))
		for _, event := range got {
			text.WriteString(gjson.GetBytes(event, "choices.0.delta.content").Str)
		}
		if len(got) < events-2 || len(got) > events+2 {
			return expect("the number of events", len(got), events)
		}
		return errors.Join(expect("the reply", text.String(), want), expect("the last event", string(got[len(got)-1]), "data: [DONE]"))
	}
}

func startSection(b *bench) {
	first := b.oneRequest(shortReply)[0]
	servers := b.servers(shortReply, first)
	starts, memory := make([][]time.Duration, len(servers)), make([][]int, len(servers))
	for range b.rounds {
		for i, s := range servers {
			p := b.launch(s, first, says(shortReply, 0))
			starts[i], memory[i] = append(starts[i], p.started), append(memory[i], p.memory())
			p.stop()
		}
	}
	b.table.add("Measure", us, aimock, floor, "Times less", "Target")
	faster, smaller := ratio(median(starts[1]), median(starts[0])), ratio(median(memory[1]), median(memory[0]))
	b.table.add("launch to first reply, wall time", duration(median(starts[0])), duration(median(starts[1])), duration(median(starts[2])), digits(faster), atLeast(20, faster))
	b.table.add("peak memory by then", size(median(memory[0])), size(median(memory[1])), size(median(memory[2])), digits(smaller), atLeast(3, smaller))
}
