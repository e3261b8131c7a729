package recorder_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/provider"
	"github.com/understudy/understudy/recorder"
)

// greet is the agent under test. Any SDK that takes an HTTP client will do.
func greet(ctx context.Context, client *http.Client, key, name string) (string, error) {
	model, err := provider.New("openai/gpt-4.1-mini", provider.WithHTTPClient(client), provider.WithKey(key), provider.WithBaseURL("https://api.openai.example/v1"))
	if err != nil {
		return "", err
	}
	answer, _, err := loop.Complete(ctx, model, "Greet "+name+".")
	return answer, err
}

func TestGreeting(t *testing.T) {
	model := recorder.New(t)

	answer, err := greet(t.Context(), model.Client(), model.Key("OPENAI_API_KEY"), "Ada")
	require.NoError(t, err)
	assert.Equal(t, "Hello, Ada.", answer)
}

func ExampleOpen() {
	model, err := recorder.Open("testdata/cassettes/TestGreeting.txtar")
	if err != nil {
		log.Fatal(err)
	}
	answer, err := greet(context.Background(), model.Client(), model.Key("OPENAI_API_KEY"), "Ada")
	fmt.Println(answer, err)
	fmt.Println(model.Close())
	// Output:
	// Hello, Ada. <nil>
	// <nil>
}

// A request that was not recorded fails the run, even if the agent hides the error.
func ExampleRecorder_Close() {
	model, err := recorder.Open("testdata/cassettes/TestGreeting.txtar")
	if err != nil {
		log.Fatal(err)
	}
	_, _ = greet(context.Background(), model.Client(), model.Key("OPENAI_API_KEY"), "Grace")
	fmt.Println(model.Close())
	// Output:
	// replay: request 1 differs from testdata/cassettes/TestGreeting.txtar
	//   messages[0] (user) .content
	//     recorded: "Greet Ada."
	//     sent:     "Greet Grace."
	//   If the change is intended: run with UNDERSTUDY_RECORD=all
	// replay: the run left 1 exchange of 1 unused in testdata/cassettes/TestGreeting.txtar
}

// The recording greets Ada. The name is volatile, so the reply follows the request.
func ExampleWithVolatilePattern() {
	model, err := recorder.Open("testdata/cassettes/TestGreeting.txtar", recorder.WithVolatilePattern(`Greet (\w+)`))
	if err != nil {
		log.Fatal(err)
	}
	answer, err := greet(context.Background(), model.Client(), model.Key("OPENAI_API_KEY"), "Grace")
	fmt.Println(answer, err, model.Close())
	// Output: Hello, Grace. <nil> <nil>
}

func ExampleWithExcluded() {
	signIn := func(req *http.Request) bool { return req.URL.Host == "login.example" }
	model, err := recorder.Open("testdata/cassettes/TestGreeting.txtar", recorder.WithExcluded(signIn))
	if err != nil {
		log.Fatal(err)
	}
	resp, err := model.Client().PostForm("https://login.example/token", nil)
	if err != nil {
		log.Fatal(err)
	}
	_ = resp.Body.Close()
	_, _ = greet(context.Background(), model.Client(), model.Key("OPENAI_API_KEY"), "Ada")
	fmt.Println(resp.Status, model.Close())
	// Output: 200 OK <nil>
}
