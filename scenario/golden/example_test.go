package golden_test

import (
	"context"
	"fmt"
	"log"
	"regexp"

	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/scenario/golden"
)

// In a test, golden.Assert(t, model) compares this text with the file.
func ExampleText() {
	model, err := mockprovider.Open(mockprovider.Script{mockprovider.OnUser("ticket").Say("It is closed.")})
	if err != nil {
		log.Fatal(err)
	}
	if _, _, err := loop.Complete(context.Background(), model, "What became of ticket T-4711?"); err != nil {
		log.Fatal(err)
	}
	if err := model.Close(); err != nil {
		log.Fatal(err)
	}
	fmt.Print(golden.Text(model, golden.WithMask("ticket", regexp.MustCompile(`T-\d+`))))
	// Output:
	// step 1
	//   user: What became of ticket <ticket-1>?
	//   assistant: It is closed.
}
