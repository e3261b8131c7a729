package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/provider"
)

// agentMain is the program under test. It finds the model through the
// environment, and its flags give it faults.
func agentMain() {
	model := flag.String("model", "openai/gpt-4o", "the model, and so the dialect")
	swallow := flag.String("swallow", "", "answer with this in place of an error")
	restart := flag.Bool("restart", false, "start again after an error, running the tools again")
	flag.Parse()
	log.SetFlags(0)
	prompt := strings.TrimSpace(string(must(io.ReadAll(os.Stdin))))
	log.Printf("turn %s", os.Getenv("UNDERSTUDY_TURN"))

	answer, err := converse(*model, remember(prompt))
	if err != nil && *restart {
		answer, err = converse(*model, prompt)
	}
	if err != nil && *swallow != "" {
		answer, err = *swallow, nil
	}
	fmt.Println(must(answer, err))
}

// remember puts the earlier turns' prompts before this one.
func remember(prompt string) string {
	if os.Getenv("UNDERSTUDY_STATE") == "" {
		return prompt
	}
	path := filepath.Join(os.Getenv("UNDERSTUDY_STATE"), "prompts")
	earlier, _ := os.ReadFile(path)
	prompt = strings.TrimSpace(string(earlier) + " " + prompt)
	return must(prompt, os.WriteFile(path, []byte(prompt), 0o600))
}

func converse(model, prompt string) (string, error) {
	add := loop.Tool{Run: func(_ context.Context, arguments llm.JSON) (string, error) {
		if path := os.Getenv("UNDERSTUDY_PROBE"); path != "" {
			probe := must(os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))
			must(fmt.Fprintf(probe, `{"tool":"add","arguments":%s}`+"\n", arguments))
		}
		var in struct{ A, B int }
		err := json.Unmarshal([]byte(arguments), &in)
		return fmt.Sprint(in.A + in.B), err
	}}
	add.Name, add.Schema = "add", `{"type":"object"}`
	agent := must(loop.New(must(provider.New(model)), loop.WithTools(add), loop.WithRetries(0)))
	answer, _, err := agent.Run(context.Background(), prompt)
	return answer, err
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
