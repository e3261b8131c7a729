// Resume_stream streams an investigation. The script first answers with a 503,
// then cuts the stream of its conclusion; the reader still gets each word once.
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
	question = "Investigate elevated 5xx rates and propose fixes."
	maxSteps = 8
)

var script = mockprovider.Script{
	mockprovider.OnUser("5xx rates").
		Say("I will start with the error rates.").Call("query_metrics", llm.Args{"metric": "http_5xx_rate"}).
		FailOnce(mockprovider.Overload()),
	mockprovider.OnResult("query_metrics").
		Say("Most errors come from ${result.service}.").Call("search_logs", llm.Args{"service": "${result.service}"}),
	mockprovider.OnResult("search_logs").
		Say("The logs of ${args.service} say: ${result}. Roll back that deploy, raise the pool size, and alert on pool saturation.").
		FailOnce(mockprovider.Cut()),
}

type metricQuery struct {
	Metric string `json:"metric" jsonschema:"such as http_5xx_rate"`
}

type peak struct {
	Service string  `json:"service"`
	Percent float64 `json:"percent"`
}

func queryMetrics(context.Context, metricQuery) (peak, error) {
	return peak{Service: "checkout", Percent: 7.4}, nil
}

type logQuery struct {
	Service string `json:"service"`
}

func searchLogs(context.Context, logQuery) (string, error) {
	return "connection pool exhausted since deploy 412", nil
}

func main() { demo.Main(script, run) }

func run(ctx context.Context, model demo.Model, out io.Writer) error {
	agent, err := loop.New(model, loop.WithMaxSteps(maxSteps), loop.WithTools(
		loop.NewTool("query_metrics", "Find the service in which a metric is highest.", queryMetrics),
		loop.NewTool("search_logs", "Get the most frequent error in a service's logs.", searchLogs),
	))
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Question: %s\n\n", question)
	for event, err := range agent.Stream(ctx, question) {
		if err != nil {
			return err
		}
		switch event.Kind {
		case llm.EventText:
			fmt.Fprint(out, event.Text)
		case llm.EventToolResult:
			fmt.Fprintf(out, "\n  %s(%s) -> %s\n", event.Call.Name, event.Call.Arguments, event.Result.Content)
		}
	}
	printRecoveries(out, agent.Report())
	return nil
}

func printRecoveries(out io.Writer, report loop.Report) {
	fmt.Fprintf(out, "\n\nFinished in %d of at most %d steps.\n", len(report.Steps), maxSteps)
	for _, step := range report.Steps {
		for _, retry := range step.Retries {
			action := "retried"
			if retry.Continues {
				action = "continued"
			}
			fmt.Fprintf(out, "Step %d was %s after %v: %v\n", step.Number, action, retry.Wait.Round(time.Millisecond), retry.Err)
		}
	}
}
