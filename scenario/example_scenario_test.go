package scenario_test

import (
	"context"
	"fmt"
	"log"

	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/scenario"
)

// careless shows whatever text arrived, even if the reply broke off.
func careless(ctx context.Context, env *scenario.Env, prompt string) (string, error) {
	model, err := env.Provider("openai/gpt-4.1")
	if err != nil {
		return "", err
	}
	resp, _ := model.Generate(ctx, llm.Request{Messages: []llm.Message{llm.UserMessage(prompt)}}, func(llm.Event) {})
	return resp.Message.Text(), nil
}

func ExampleScenario_Play() {
	greeting := scenario.Scenario{
		Prompt: "Hello",
		Script: mockprovider.Script{mockprovider.OnUser("Hello").Say("Hello yourself.")},
		Expect: []scenario.Check{scenario.Answer(scenario.Contains("yourself"))},
	}
	result := greeting.Play(context.Background(), careless) // in a test: greeting.Run(t, careless)
	fmt.Println(result.Answers, result.Err)
	// Output: [Hello yourself.] <nil>
}

func ExampleScenario_Survey() {
	greeting := scenario.Scenario{Prompt: "Hello", Script: mockprovider.Script{mockprovider.OnUser("Hello").Say("Hello yourself.")}}
	report, err := greeting.Survey(context.Background(), careless, scenario.WithFaults("token_limit")) // in a test: Sweep
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Cases[0].Name + ": " + report.Cases[0].Cause)
	fmt.Println(report.Cases[0].Detail)
	// Output:
	// call1_token_limit: the agent returned a wrong answer as a success
	// want: "Hello yourself.", or an error
	// got:  "Hello y"
}
