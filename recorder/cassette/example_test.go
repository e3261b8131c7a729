package cassette_test

import (
	"fmt"
	"log"

	"github.com/understudy/understudy/recorder/cassette"
)

func ExampleLoad() {
	c, err := cassette.Load("testdata/version1.txtar")
	if err != nil {
		log.Fatal(err)
	}
	steps := c.Transcript().Steps
	fmt.Println(steps[0].ToolCalls()[0].Name)
	fmt.Println(steps[1].Text())
	// Output:
	// count_orders
	// There are 3.
}

func ExampleImport() {
	c, err := cassette.Import("testdata/foreign/go-vcr.yaml")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(c.Source)
	// Output: model.test (imported from go-vcr)
}
