package scenario_test

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/corpus"
	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/pieces"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/dialects"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/scenario"
)

// Identical conversations get identical ids from the mock, and each fault makes
// the loop repeat a step. Neither may change what the checks see.
func TestChecksOnConcurrentRunsWithFaults(t *testing.T) {
	type order struct {
		ID int `json:"id"`
	}
	tools := loop.WithTools(
		loop.NewTool("find", "Finds an order.", func(context.Context, struct{}) (order, error) { return order{7}, nil }),
		loop.NewTool("refund", "Refunds an order.", func(context.Context, order) (string, error) { return "", errors.New("too late") }),
	)
	script := mockprovider.Script{
		mockprovider.OnUser("refund").Say("Let me look.").Call("find", nil).FailOnce(mockprovider.Overload()),
		mockprovider.OnResult("find").Call("refund", llm.Args{"id": "${result.id}"}).FailOnce(mockprovider.ServerError()),
		mockprovider.OnResult("refund").Say("It is too late for a refund.").FailOnce(mockprovider.ServerError()),
	}
	for _, dialect := range dialects.New() {
		t.Run(string(dialect.Name()), func(t *testing.T) {
			model := mockprovider.New(t, script, mockprovider.WithDialect(dialect.Name()))
			var runs sync.WaitGroup
			for range 4 {
				runs.Go(func() {
					_, _, err := loop.Complete(t.Context(), model, "I want a refund.", tools, loop.WithStreaming(), loop.WithBackoff(time.Microsecond, time.Microsecond))
					assert.NoError(t, err)
				})
			}
			runs.Wait()
			assert.Len(t, model.Transcript().Conversations(), 4)
			scenario.Assert(t, model, scenario.ErrorsAreJSON(), scenario.Times(4, scenario.Call("refund")), scenario.EachConversation(
				scenario.Calls(
					scenario.Call("find").Succeeds().Returns(order{7}),
					scenario.Call("refund").With(llm.Args{"id": scenario.FromResult("find", "id")}).Fails(scenario.Contains("too late")),
				),
				scenario.Answer(scenario.Equals("It is too late for a refund.")),
			))
		})
	}
}

func TestAContinuedAnswerCountsAsOne(t *testing.T) {
	const answer = "A long answer, which breaks off half way and is then continued."
	for _, dialect := range dialects.New() {
		t.Run(string(dialect.Name()), func(t *testing.T) {
			script := mockprovider.Script{mockprovider.OnUser("Talk").Say(answer).FailOnce(mockprovider.Cut())}
			model := mockprovider.New(t, script, mockprovider.WithDialect(dialect.Name()))
			_, _, err := loop.Complete(t.Context(), model, "Talk.", loop.WithStreaming(), loop.WithBackoff(time.Microsecond, time.Microsecond))
			require.NoError(t, err)
			require.NotEqual(t, answer, model.Transcript().Steps[1].Text())
			scenario.Assert(t, model, scenario.Answer(scenario.Equals(answer)))
		})
	}
}

// Where real traffic has ids, they say which result answers which call. The
// pairing must agree with them, also when they are taken away.
func TestRealCallsGetTheirResults(t *testing.T) {
	paired := 0
	for _, conversation := range corpus.Conversations(t) {
		transcript := realTranscript(t, conversation)
		var byID []string
		for i, step := range transcript.Steps {
			for _, call := range step.ToolCalls() {
				if content, ok := resultByID(transcript.Steps[i+1:], call.ID); ok {
					byID = append(byID, call.Name+" "+content)
				}
			}
		}
		paired += len(byID)
		assert.Subset(t, answeredCalls(transcript), byID, "%s\n%s", conversation.Name, transcript)
		assert.Equal(t, answeredCalls(transcript), answeredCalls(withOtherReplyIDs(transcript)), conversation.Name)
	}
	assert.Positive(t, paired)
}

func realTranscript(t *testing.T, conversation corpus.Conversation) llm.Transcript {
	var exchanges []dialects.Exchange
	for _, e := range conversation.Exchanges {
		address, err := url.Parse(e.Routable().Request.URL)
		require.NoError(t, err)
		body, _ := jsondoc.Parse(e.Request.Body()) // nil for a body that is no JSON object
		exchanges = append(exchanges, dialects.Exchange{
			Request: wire.Request{Method: e.Request.Method, URL: address, Header: e.Request.Headers.HTTP(), Body: body},
			Status:  e.Response.Status, Header: e.Response.Headers.HTTP(), Body: pieces.Of(string(e.Response.Body())),
		})
	}
	return dialects.Transcript(exchanges)
}

func resultByID(later []llm.Step, id string) (string, bool) {
	for _, step := range later {
		for _, result := range llm.PartsOf[llm.ToolResult](step.Request.Messages...) {
			if id != "" && result.CallID == id {
				return result.Content, true
			}
		}
	}
	return "", false
}

func answeredCalls(transcript llm.Transcript) (answered []string) {
	for _, call := range transcript.Calls() {
		if call.Result != nil {
			answered = append(answered, call.Name+" "+call.Result.Content)
		}
	}
	return answered
}

func withOtherReplyIDs(transcript llm.Transcript) llm.Transcript {
	steps := slices.Clone(transcript.Steps)
	for i := range steps {
		parts := slices.Clone(steps[i].Response.Message.Parts)
		for j, part := range parts {
			if call, ok := part.(llm.ToolCall); ok {
				call.ID = "unrelated"
				parts[j] = call
			}
		}
		steps[i].Response.Message.Parts = parts
	}
	return llm.Transcript{Steps: steps}
}
