// React_stats runs an agent with a system prompt, and prints its report.
package main

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/understudy/understudy/examples/internal/demo"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/mockprovider"
)

const (
	system   = "You are a weather assistant. Think about what you need, use a tool to get it, then answer briefly."
	question = "What is the weather in Karachi?"
)

var script = mockprovider.Script{
	mockprovider.OnUser("Karachi").Say("I need the current weather.").Call("get_weather", llm.Args{"city": "Karachi"}),
	mockprovider.OnResult("get_weather").Say("It is ${result.celsius}°C and ${result.sky} in ${result.city}."),
}

type query struct {
	City string `json:"city"`
}

type weather struct {
	City    string `json:"city"`
	Celsius int    `json:"celsius"`
	Sky     string `json:"sky"`
}

func getWeather(_ context.Context, args query) (weather, error) {
	return weather{City: args.City, Celsius: 32, Sky: "sunny"}, nil
}

func main() { demo.Main(script, run) }

func run(ctx context.Context, model demo.Model, out io.Writer) error {
	answer, report, err := loop.Complete(ctx, model, question,
		loop.WithSystem(system),
		loop.WithTools(loop.NewTool("get_weather", "Get the current weather in a city.", getWeather)),
	)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Question: %s\nAnswer: %s\n\n", question, answer)
	fmt.Fprintln(out, "Steps:", len(report.Steps))
	fmt.Fprintln(out, "Tool calls:", len(report.ToolCalls()))
	fmt.Fprintln(out, "Errors:", len(report.Errors()))
	fmt.Fprintln(out, "Start:", report.Start.Format(time.RFC3339Nano))
	fmt.Fprintln(out, "End:", report.End.Format(time.RFC3339Nano))
	fmt.Fprintln(out, "Duration:", report.End.Sub(report.Start))
	return nil
}
