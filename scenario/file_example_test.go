package scenario_test

import (
	"context"
	"fmt"
	"log"

	"github.com/understudy/understudy/scenario"
)

func ExampleLoad() {
	s, err := scenario.Load("../examples/scenarios/orders.yaml", scenario.WithModel("gemini/gemini-2.5-flash"))
	if err != nil {
		log.Fatal(err)
	}
	result := s.Play(context.Background(), nil)
	fmt.Println(result.Answers[0], result.Err)
	// Output: Customer C-1007 has 3 recent orders. <nil>
}
