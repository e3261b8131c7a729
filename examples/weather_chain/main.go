// Weather_chain chains two tools, then asks a follow-up that needs the history.
package main

import (
	"context"
	"fmt"
	"io"

	"github.com/understudy/understudy/examples/internal/demo"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/mockprovider"
)

var questions = []string{"What is the weather where I am?", "Do I need an umbrella?"}

var script = mockprovider.Script{
	mockprovider.OnUser("weather where I am").Call("get_user_city", nil),
	mockprovider.OnResult("get_user_city").Call("get_weather", llm.Args{"city": "${result}"}),
	mockprovider.OnResult("get_weather").Say("It is ${result} in ${args.city}."),
	mockprovider.OnUser("umbrella").Say("No, you can leave the umbrella at home."),
}

type place struct {
	City string `json:"city" jsonschema:"the city's name in English"`
}

func getUserCity(context.Context, struct{}) (string, error) { return "Paris", nil }

func getWeather(_ context.Context, args place) (string, error) {
	if args.City != "Paris" {
		return "", fmt.Errorf("there is no weather station in %q", args.City)
	}
	return "sunny", nil
}

func main() {
	demo.Main(script, func(ctx context.Context, model demo.Model, out io.Writer) error { return chat(ctx, model, out) })
}

func chat(ctx context.Context, model llm.Provider, out io.Writer) error {
	agent, err := loop.New(model, loop.WithTools(
		loop.NewTool("get_user_city", "Find the city that the user is in.", getUserCity),
		loop.NewTool("get_weather", "Get the current weather in a city.", getWeather),
	))
	if err != nil {
		return err
	}
	var total llm.Usage
	for _, question := range questions {
		answer, report, err := agent.Run(ctx, question)
		if err != nil {
			return err
		}
		total = total.Add(report.Usage)
		fmt.Fprintln(out, "User:", question)
		for _, call := range report.ToolCalls() {
			fmt.Fprintf(out, "  %s(%s) -> %s\n", call.Name, call.Arguments, call.Result.Content)
		}
		fmt.Fprintln(out, "Agent:", answer)
	}
	fmt.Fprintf(out, "Total usage: %d tokens in, %d out\n", total.InputTokens, total.OutputTokens)
	return nil
}
