package provider_test

import (
	"context"
	"fmt"
	"log"

	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/provider"
)

func ExampleNew() {
	mock, err := mockprovider.Open(mockprovider.Script{mockprovider.OnUser("Hello").Say("Hi there.")})
	if err != nil {
		log.Fatal(err)
	}

	model, err := provider.New("anthropic/claude-sonnet-4-5",
		provider.WithHTTPClient(mock.Client()), provider.WithKey(mock.Key("ANTHROPIC_API_KEY")))
	if err != nil {
		log.Fatal(err)
	}

	answer, _, err := loop.Complete(context.Background(), model, "Hello")
	fmt.Println(answer, err, mock.Close())
	// Output: Hi there. <nil> <nil>
}
