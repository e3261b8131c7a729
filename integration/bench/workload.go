package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/mockprovider"
)

// A workload is a conversation of an agent that resends its history, with 20
// tools of 500 B and results of 2 KB. Every reply but the last calls a tool.
type workload struct {
	name     string
	steps    int
	streamed bool // with about 100 events a reply
}

var (
	small  = workload{"S", 3, false}
	medium = workload{"M", 20, true}
	large  = workload{"L", 200, true}

	growingHistory = workload{steps: 61} // to 200 KB
)

const (
	prompt    = "Go through the open orders and tell me which need attention."
	toolCount = 20
	replySize = 680 // with a call and the framing, 100 events at the mock's 8 characters each
	// runMark is part of every UUID in a conversation. Replacing it gives another run's.
	runMark = "-aaaa-"
)

var words = strings.Fields(`the order was placed by a customer in March and has not yet left our warehouse because one item
	is out of stock so we asked supplier for new delivery date invoice paid with card refund pending address changed twice
	carrier reports delay at border weight exceeds limit please check whether discount applies to second parcel`)

// prose returns n bytes of text that differ with the seed.
func prose(seed, n int) string {
	random := rand.New(rand.NewPCG(uint64(seed), uint64(n)))
	var text strings.Builder
	for text.Len() < n {
		text.WriteString(words[random.IntN(len(words))])
		text.WriteString([]string{" ", " ", " ", " ", " ", " ", ", ", ". "}[random.IntN(8)])
	}
	return text.String()[:n-1] + "."
}

func toolName(step int) string { return fmt.Sprintf("lookup_%d", step%toolCount) }

func recordID(step int) string { return fmt.Sprintf("%08d%s4bbb-8ccc-0123456789ab", step, runMark) }

func (w workload) answer() string { return prose(w.steps-1, replySize) }

// script has the model pass each result's id to the next call.
func (w workload) script() mockprovider.Script {
	rule := mockprovider.OnAny().Say(prose(0, replySize))
	for step := 1; step < w.steps; step++ {
		args := llm.Args{"id": "${result.next}"}
		if step == 1 {
			args["id"] = "first"
		}
		rule = rule.Call(toolName(step), args).Then().Say(prose(step, replySize))
	}
	return mockprovider.Script{rule}
}

// tools prepares the results, so that running a tool costs next to nothing.
func (w workload) tools() []loop.Tool {
	results := map[string]string{}
	for step, id := 1, "first"; step < w.steps; step, id = step+1, recordID(step) {
		results[id] = result(step)
	}
	tools := make([]loop.Tool, toolCount)
	for i := range tools {
		tools[i] = loop.Tool{
			Name: toolName(i), Description: prose(i, 240),
			Schema: llm.JSON(`{"type":"object","properties":{"id":{"type":"string","description":"` + prose(i, 50) + `"},"limit":{"type":"integer"}},"required":["id"]}`),
			Run: func(_ context.Context, arguments llm.JSON) (string, error) {
				var args struct{ ID string }
				if err := json.Unmarshal([]byte(arguments), &args); err != nil || results[args.ID] == "" {
					return "", fmt.Errorf("no record for %s", arguments)
				}
				return results[args.ID], nil
			},
		}
	}
	return tools
}

func result(step int) string {
	orders := make([]string, 8)
	for i := range orders {
		number := step*len(orders) + i
		orders[i] = fmt.Sprintf(`{"number":%d,"status":"open","note":%q}`, number, prose(number, 205))
	}
	return fmt.Sprintf(`{"next":%q,"orders":[%s]}`, recordID(step), strings.Join(orders, ","))
}

// onMock plays the script to run, and returns the failures of both.
func onMock(script mockprovider.Script, run func(*mockprovider.Mock) error, opts ...mockprovider.Option) error {
	mock, err := mockprovider.Open(script, opts...)
	if err != nil {
		return err
	}
	return errors.Join(run(mock), mock.Close())
}

func expect[T comparable](what string, got, want T) error {
	if got != want {
		return fmt.Errorf("%s is %.300s, want %.300s", what, fmt.Sprint(got), fmt.Sprint(want))
	}
	return nil
}
