package view_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/match"
	"github.com/understudy/understudy/internal/view"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/provider"
	"github.com/understudy/understudy/recorder"
	"github.com/understudy/understudy/recorder/cassette"
)

var formats = []view.Format{view.Text, view.JSON, view.Markdown, view.HTML}

type customer struct {
	Name string `json:"name"`
}

type orders struct {
	CustomerID string `json:"customer_id"`
}

var shop = loop.WithTools(
	loop.NewTool("resolve_customer", "Find a customer by name.", func(context.Context, customer) (llm.Args, error) {
		return llm.Args{"customer_id": "C-1007", "tier": "gold"}, nil
	}),
	loop.NewTool("fetch_orders", "List a customer's recent orders.", func(context.Context, orders) (llm.Args, error) {
		return llm.Args{"order_count": 3, "latest": "A-77"}, nil
	}),
	loop.NewTool("fetch_returns", "List a customer's returns.", func(context.Context, orders) (llm.Args, error) {
		return nil, errors.New("the returns service is down")
	}),
)

var (
	resolve = mockprovider.OnUser("Ada").Say("Let me look her up.").Call("resolve_customer", llm.Args{"name": "Ada Lovelace"})
	fetch   = mockprovider.OnResult("resolve_customer").Call("fetch_orders", llm.Args{"customer_id": "C-1007"})
	answer  = mockprovider.OnResult("fetch_orders").Say("Ada Lovelace has 3 recent orders.")
	detour  = mockprovider.Script{
		resolve,
		mockprovider.OnResult("resolve_customer").Call("fetch_returns", llm.Args{"customer_id": "C-1007"}),
		mockprovider.OnResult("fetch_returns").Call("fetch_orders", llm.Args{"customer_id": "C-1007"}),
	}
)

// record runs the loop against the mock, and returns the cassette of that.
func record(t *testing.T, dialect llm.Dialect, script mockprovider.Script, opts ...loop.Option) view.Recording {
	mock := mockprovider.New(t, script)
	path := filepath.Join(t.TempDir(), "orders.txtar")
	rec, err := recorder.Open(path, recorder.WithMode(recorder.RecordAll), recorder.WithTransport(mock.Client().Transport))
	require.NoError(t, err)
	model, err := provider.ForDialect(dialect, "small", provider.WithHTTPClient(rec.Client()), provider.WithKey("made-up-key"), provider.WithBaseURL("http://127.0.0.1:1"))
	require.NoError(t, err)
	opts = append([]loop.Option{shop, loop.WithSystem("You work in support.\nBe brief."), loop.WithBackoff(1, 1)}, opts...)
	_, _, err = loop.Complete(t.Context(), model, "How many orders does Ada Lovelace have?", opts...)
	require.NoError(t, err)
	require.NoError(t, rec.Close())
	c, err := cassette.Load(path)
	require.NoError(t, err)
	return view.Recording{Name: "orders.txtar", Cassette: c}
}

func exchange(address, request, response string) cassette.Exchange {
	u, _ := url.Parse(address)
	header := http.Header{"Content-Type": {"application/json"}}
	return cassette.Exchange{
		Request:  cassette.Request{Method: http.MethodPost, URL: u, Header: header, Raw: request},
		Response: cassette.Response{Status: http.StatusOK, Header: header, Pieces: []string{response}},
	}
}

// chat is an exchange in OpenAI's chat dialect.
func chat(reply string, messages ...string) cassette.Exchange {
	return exchange("https://llm.test/v1/chat/completions", `{"model":"small","messages":[`+strings.Join(messages, ",")+`]}`,
		`{"choices":[{"index":0,"message":`+reply+`,"finish_reason":"stop"}],"usage":{"prompt_tokens":10,"completion_tokens":5}}`)
}

func user(text string) string { return `{"role":"user","content":` + jsonx.Quote(text) + `}` }

func says(text string) string { return `{"role":"assistant","content":` + jsonx.Quote(text) + `}` }

func calls(id, tool, arguments string) string {
	return fmt.Sprintf(`{"role":"assistant","tool_calls":[{"id":%q,"type":"function","function":{"name":%s,"arguments":%s}}]}`, id, jsonx.Quote(tool), jsonx.Quote(arguments))
}

func result(id, text string) string {
	return fmt.Sprintf(`{"role":"tool","tool_call_id":%q,"content":%s}`, id, jsonx.Quote(text))
}

// talk returns a conversation, given what is sent and what is replied in turn.
func talk(messages ...string) []cassette.Exchange {
	var exchanges []cassette.Exchange
	for i := 1; i < len(messages); i += 2 {
		exchanges = append(exchanges, chat(messages[i], messages[:i]...))
	}
	return exchanges
}

func recording(exchanges ...cassette.Exchange) view.Recording {
	return view.Recording{Name: "made-up.txtar", Cassette: &cassette.Cassette{Exchanges: exchanges}}
}

// edited returns r with old replaced in every body, from the given step on.
func edited(t *testing.T, r view.Recording, from int, old, replacement string) view.Recording {
	var exchanges []cassette.Exchange
	found := false
	for i, e := range r.Cassette.Exchanges {
		if sent, got := e.Request.Body(), strings.Join(e.Response.Pieces, ""); i+1 >= from {
			found = found || strings.Contains(sent+got, old)
			e.Request.JSON, e.Request.Raw = nil, strings.ReplaceAll(sent, old, replacement)
			e.Response.Pieces = []string{strings.ReplaceAll(got, old, replacement)}
		}
		exchanges = append(exchanges, e)
	}
	require.True(t, found, "nothing holds %s", old)
	return recording(exchanges...)
}

func show(t *testing.T, r view.Recording, f view.Format) string {
	var out strings.Builder
	require.NoError(t, view.Show(&out, r, f, false))
	return out.String()
}

func diff(t *testing.T, a, b view.Recording, f view.Format) string {
	var out strings.Builder
	_, err := view.Diff(&out, a, b, match.Volatile{}, f, false)
	require.NoError(t, err)
	return out.String()
}

// changes returns each changed step in brief, such as "2>3 changed: call add, tokens".
func changes(t *testing.T, a, b view.Recording) []string {
	return changesBeside(t, match.Volatile{}, a, b)
}

func changesBeside(t *testing.T, volatile match.Volatile, a, b view.Recording) []string {
	var out strings.Builder
	changed, err := view.Diff(&out, a, b, volatile, view.JSON, false)
	require.NoError(t, err)
	var report struct {
		Changed bool
		Steps   []struct {
			Status  string
			A, B    int
			Changes []struct{ Kind, Name string }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(out.String()), &report))
	var steps []string
	for _, step := range report.Steps {
		var labels []string
		for _, change := range step.Changes {
			labels = append(labels, strings.TrimSpace(change.Kind+" "+change.Name))
		}
		steps = append(steps, fmt.Sprintf("%d>%d %s: %s", step.A, step.B, step.Status, strings.Join(labels, ", ")))
	}
	require.Equal(t, len(steps) > 0, changed)
	require.Equal(t, changed, report.Changed)
	return steps
}
