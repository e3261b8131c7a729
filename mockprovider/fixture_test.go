package mockprovider_test

import (
	"context"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/llm"
	. "github.com/understudy/understudy/mockprovider" //nolint:revive // scripts read as users write them
	"github.com/understudy/understudy/provider"
)

const (
	chatURL      = "https://api.openai.com/v1/chat/completions"
	anthropicURL = "https://api.anthropic.com/v1/messages"
	hello        = `{"model":"gpt-4.1","messages":[{"role":"user","content":"hello"}]}`
	helloStream  = `{"model":"gpt-4.1","stream":true,"messages":[{"role":"user","content":"hello"}]}`
)

var ordersScript = Script{
	OnUser("Ada Lovelace").Call("resolve_customer", llm.Args{"name": "Ada Lovelace"}),
	OnResult("resolve_customer").Call("fetch_orders", llm.Args{"customer_id": "${result.customer_id}"}),
	OnResult("fetch_orders").Say("Customer ${args.customer_id} has ${result.order_count} recent orders."),
}

// open returns a mock whose failures the test inspects through Close.
func open(t *testing.T, script Script, opts ...Option) *Mock {
	t.Helper()
	m, err := Open(script, opts...)
	require.NoError(t, err)
	t.Cleanup(func() { _ = m.Close() })
	return m
}

func eachDialect(t *testing.T, test func(t *testing.T, dialect llm.Dialect)) {
	for _, dialect := range provider.Dialects() {
		t.Run(string(dialect), func(t *testing.T) { test(t, dialect) })
	}
}

// A chat is a conversation that a test steers by hand.
type chat struct {
	model   llm.Provider
	request llm.Request
	emit    func(llm.Event)
}

func newChat(model llm.Provider, tools ...string) *chat {
	c := &chat{model: model}
	for _, name := range tools {
		c.request.Tools = append(c.request.Tools, llm.Tool{Name: name, Schema: `{"type":"object"}`})
	}
	return c
}

func (c *chat) streamed() *chat {
	c.emit = func(llm.Event) {}
	return c
}

// send adds the messages and asks. A whole reply joins the history.
func (c *chat) send(messages ...llm.Message) (llm.Response, error) {
	c.request.Messages = slices.Concat(c.request.Messages, messages)
	resp, err := c.model.Generate(context.Background(), c.request, c.emit)
	if err == nil {
		c.request.Messages = append(c.request.Messages, resp.Message)
	}
	return resp, err
}

func (c *chat) say(text string) (llm.Response, error) { return c.send(llm.UserMessage(text)) }

// answer sends one result for each call of the last reply. One that starts with ! is an error.
func (c *chat) answer(contents ...string) (llm.Response, error) {
	message := llm.Message{Role: llm.RoleTool}
	for i, call := range c.request.Messages[len(c.request.Messages)-1].ToolCalls() {
		content, failed := strings.CutPrefix(contents[i], "!")
		message.Parts = append(message.Parts, llm.ToolResult{CallID: call.ID, Name: call.Name, Content: content, IsError: failed})
	}
	return c.send(message)
}

// brief returns a reply or its error in one line.
func brief(resp llm.Response, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	text := resp.Message.Text()
	for _, call := range resp.Message.ToolCalls() {
		text += "<" + call.Name + string(call.Arguments.Canonical()) + ">"
	}
	return text
}

func post(t *testing.T, client *http.Client, url, body string) (*http.Response, string) {
	t.Helper()
	resp, err := client.Post(url, "application/json", strings.NewReader(body))
	require.NoError(t, err)
	defer func() { _ = resp.Body.Close() }()
	data, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	return resp, string(data)
}
