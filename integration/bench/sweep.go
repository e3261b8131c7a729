package main

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/scenario"
)

const ordersAnswer = "Customer C-1007 has 3 recent orders."

var orders = scenario.Scenario{
	Prompt: "How many orders does Ada Lovelace have?",
	Script: mockprovider.Script{
		mockprovider.OnUser("Ada Lovelace").Call("resolve_customer", llm.Args{"name": "Ada Lovelace"}),
		mockprovider.OnResult("resolve_customer").Call("fetch_orders", llm.Args{"customer_id": "${result.customer_id}"}),
		mockprovider.OnResult("fetch_orders").Say("Customer ${args.customer_id} has ${result.order_count} recent orders."),
	},
}

var ordersTools = []loop.Tool{cannedTool("resolve_customer", `{"customer_id":"C-1007"}`), cannedTool("fetch_orders", `{"order_count":3}`)}

func cannedTool(name, result string) loop.Tool {
	return loop.Tool{Name: name, Run: func(context.Context, llm.JSON) (string, error) { return result, nil }}
}

func sweepSection(b *bench) {
	b.table.add("Agent", "Runs", "Sweep", "As many clean runs", "Times", "Target")
	for _, model := range []string{"openai/gpt-5", "anthropic/claude-sonnet-4-5", "gemini/gemini-2.5-flash"} {
		row := "loop on " + model
		if !b.wants(row) {
			continue
		}
		agent, runs := scenario.Loop(model, ordersTools, loop.WithStreaming()), 0
		sweep := func() error {
			count := scenario.WithProgress(func(_, total int) { runs = total })
			if !b.Run("sweep", func(t *testing.T) { orders.Sweep(t, agent, count) }) {
				return errors.New("the agent failed the sweep")
			}
			return nil
		}
		clean := func() error {
			for range runs {
				result := orders.Play(b.Context(), agent)
				if err := errors.Join(result.Err, expect("the answers", fmt.Sprint(result.Answers), "["+ordersAnswer+"]")); err != nil {
					return err
				}
			}
			return nil
		}
		costs := b.measure(contender{name: us, run: sweep}, contender{name: floor, run: clean})
		times := costs[0].over(costs[1])
		b.table.add(row, fmt.Sprint(runs), costs[0].String(), costs[1].String(), digits(times), atMost(3, times))
	}
}
