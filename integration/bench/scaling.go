package main

import (
	"context"
	"fmt"
	"math"
	"net/http"

	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/provider"
)

// scalingNoise is how much faster than the bytes a quantity may seem to grow,
// since a large run also falls out of the processor's caches.
const scalingNoise = 1.25

// A load is a script with the traffic that uses all of it.
type load struct {
	script  mockprovider.Script
	traffic conversation
}

func scalingSection(b *bench) {
	b.table.add("What grows", "On", "Bytes exchanged", "CPU", "Bytes allocated", "Target")
	for _, row := range []struct {
		name string
		from int
		load func(n int) load
	}{{"steps", 20, b.manySteps}, {"rules", 100, b.manyRules}, {"events", 1000, b.manyEvents}, {"conversations", 100, b.manyConversations}} {
		name := fmt.Sprintf("%s, %d to %d", row.name, row.from, 10*row.from)
		if !b.wants(name) {
			continue
		}
		less, more := row.load(row.from), row.load(10*row.from)
		bytes := ratio(more.traffic.bytes(), less.traffic.bytes())
		for _, way := range []struct {
			name string
			of   func(load) contender
		}{
			{"mock", func(l load) contender { return mocking(l.script, l.traffic) }},
			{"record", func(l load) contender { return b.ourTape().recording(l.traffic) }},
			{"replay", func(l load) contender { return b.recorded(b.ourTape(), l.traffic).replaying(l.traffic) }},
			{floor, func(l load) contender { return floorOf(l.traffic, l.traffic.send) }},
		} {
			before, after := way.of(less), way.of(more)
			costs := b.measure(before, after)
			cpu, memory := costs[1].over(costs[0]), ratio(b.allocated(after.run), b.allocated(before.run))
			target := math.Round(bytes*scalingNoise*10) / 10
			if way.name == floor {
				target = 0
			}
			b.table.add(name, way.name, digits(bytes), digits(cpu), digits(memory), atMost(target, max(cpu, memory)))
		}
	}
}

func mocking(script mockprovider.Script, c conversation) contender {
	return contender{name: us, run: func() error {
		return onMock(script, func(mock *mockprovider.Mock) error { return c.send(mock.Client()) })
	}}
}

func (b *bench) manySteps(n int) load {
	w := workload{steps: n, streamed: true}
	return load{w.script(), b.traffic(w)}
}

func (b *bench) manyRules(n int) load {
	var script mockprovider.Script
	var prompts []string
	for i := range n {
		prompts = append(prompts, fmt.Sprintf("What became of order %05d?", i))
		script = append(script, mockprovider.OnUser(fmt.Sprintf("order %05d", i)).Say(prose(i, 80)))
	}
	return b.asked(script, prompts)
}

func (b *bench) manyEvents(n int) load {
	return b.asked(mockprovider.Script{mockprovider.OnAny().Say(prose(0, 8*n))}, []string{prompt}, loop.WithStreaming())
}

func (b *bench) manyConversations(n int) load {
	var prompts []string
	for i := range n {
		prompts = append(prompts, fmt.Sprintf("%s Ticket %05d.", orders.Prompt, i))
	}
	return b.asked(orders.Script, prompts, loop.WithTools(ordersTools...))
}

// asked holds one conversation for each prompt.
func (b *bench) asked(script mockprovider.Script, prompts []string, opts ...loop.Option) load {
	return load{script, b.capture(script, func(client *http.Client) error { return askEach(b.Context(), client, prompts, opts) })}
}

func askEach(ctx context.Context, client *http.Client, prompts []string, opts []loop.Option) error {
	model, err := provider.ForDialect(llm.OpenAIChat, "gpt-5", provider.WithHTTPClient(client), provider.WithKey(apiKey))
	for i := 0; err == nil && i < len(prompts); i++ {
		_, _, err = loop.Complete(ctx, model, prompts[i], opts...)
	}
	return err
}
