package mockprovider_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/mockprovider"
)

func Example() {
	script := mockprovider.Script{
		mockprovider.OnUser("weather").Call("get_weather", llm.Args{"city": "Oslo"}),
		mockprovider.OnResult("get_weather").Say("It is ${result.sky} in ${args.city}."),
	}
	model, err := mockprovider.Open(script) // in a test: mockprovider.New(t, script)
	if err != nil {
		log.Fatal(err)
	}
	weather := loop.Tool{Name: "get_weather", Run: func(context.Context, llm.JSON) (string, error) {
		return `{"sky": "sunny"}`, nil
	}}
	answer, _, err := loop.Complete(context.Background(), model, "How is the weather?", loop.WithTools(weather))
	fmt.Println(answer, err, model.Close())
	// Output: It is sunny in Oslo. <nil> <nil>
}

func ExampleRule_Then() {
	script := mockprovider.Script{
		mockprovider.OnUser("status").Say("Pending.").Then().Say("Shipped."),
	}
	model, _ := mockprovider.Open(script)
	for range 2 {
		answer, _, _ := loop.Complete(context.Background(), model, "What is the status?")
		fmt.Println(answer)
	}
	// Output:
	// Pending.
	// Shipped.
}

func ExampleRule_FailOnce() {
	script := mockprovider.Script{
		mockprovider.OnUser("hello").Say("Hello, and welcome back.").
			FailOnce(mockprovider.RateLimit(2 * time.Second)).
			FailOnce(mockprovider.Cut().After(4)),
	}
	model, _ := mockprovider.Open(script)
	request := llm.Request{Messages: []llm.Message{llm.UserMessage("hello")}}
	for range 3 {
		resp, err := model.Generate(context.Background(), request, func(llm.Event) {})
		fmt.Printf("%q %v\n", resp.Message.Text(), err != nil)
	}
	// Output:
	// "" true
	// "Hello, a" true
	// "Hello, and welcome back." false
}
