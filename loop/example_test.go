package loop_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/mockprovider"
)

type place struct {
	City string `json:"city" jsonschema:"the city's name in English"`
}

func getWeather(_ context.Context, args place) (string, error) { return "sunny in " + args.City, nil }

// scripted stands where a program would call provider.FromEnv.
func scripted() llm.Provider {
	model, err := mockprovider.Open(mockprovider.Script{
		mockprovider.OnUser("Paris").Call("get_weather", llm.Args{"city": "Paris"}),
		mockprovider.OnResult("get_weather").Say("It is ${result}."),
	})
	if err != nil {
		log.Fatal(err)
	}
	return model
}

func ExampleComplete() {
	ctx, model := context.Background(), scripted()

	weather := loop.NewTool("get_weather", "Get the current weather in a city.", getWeather)
	weather.Timeout = 10 * time.Second

	answer, report, err := loop.Complete(ctx, model, "What is the weather in Paris?", loop.WithTools(weather))

	fmt.Println(answer, len(report.Steps), err)
	// Output: It is sunny in Paris. 2 <nil>
}

func ExampleAgent_Stream() {
	ctx := context.Background()
	agent, err := loop.New(scripted(), loop.WithTools(loop.NewTool("get_weather", "Get the weather.", getWeather)))
	if err != nil {
		log.Fatal(err)
	}

	for event, err := range agent.Stream(ctx, "What is the weather in Paris?") {
		switch {
		case err != nil:
			fmt.Println("no answer:", err)
		case event.Kind == llm.EventToolCall:
			fmt.Println("calling", event.Call.Name)
		case event.Kind == llm.EventText:
			fmt.Print(event.Text)
		}
	}
	// Output:
	// calling get_weather
	// It is sunny in Paris.
}

func ExampleError() {
	weather := loop.NewTool("get_weather", "Get the weather.", getWeather)
	_, _, err := loop.Complete(context.Background(), scripted(), "And in Paris?", loop.WithTools(weather), loop.WithMaxSteps(1))

	if end, ok := errors.AsType[*loop.Error](err); ok && end.Reason == loop.StepLimit {
		fmt.Println(end)
	}
	// Output: loop: step limit: no final answer by step 1; raise WithMaxSteps if the task needs more
}

func Example_customProvider() {
	parrot := llm.ProviderFunc(func(_ context.Context, req llm.Request) (llm.Response, error) {
		return llm.Response{Message: llm.AssistantMessage("You said: " + req.Latest().Text)}, nil
	})

	answer, _, err := loop.Complete(context.Background(), parrot, "Hello")
	fmt.Println(answer, err)
	// Output: You said: Hello <nil>
}
