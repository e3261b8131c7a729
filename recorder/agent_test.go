package recorder_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/provider"
	"github.com/understudy/understudy/recorder"
	"github.com/understudy/understudy/recorder/cassette"
)

var ordersScript = mockprovider.Script{
	mockprovider.OnUser("orders").Call("resolve_customer", llm.Args{"name": "Ada Lovelace"}),
	mockprovider.OnResult("resolve_customer").Call("fetch_orders", llm.Args{"customer_id": "${result.customer_id}"}),
	mockprovider.OnResult("fetch_orders").Say("Customer ${args.customer_id} has ${result.order_count} recent orders."),
}

// askOrders runs an agent whose first tool returns id, and whose second knows no other.
func askOrders(ctx context.Context, client *http.Client, dialect llm.Dialect, prompt, id string, opts ...loop.Option) (string, error) {
	type name struct {
		Name string `json:"name"`
	}
	type customer struct {
		ID string `json:"customer_id"`
	}
	model, err := provider.ForDialect(dialect, "some-model", provider.WithHTTPClient(client), provider.WithKey("made-up"), provider.WithBaseURL("https://provider.example"))
	if err != nil {
		return "", err
	}
	answer, _, err := loop.Complete(ctx, model, prompt, append(opts, loop.WithFailOnToolError(), loop.WithTools(
		loop.NewTool("resolve_customer", "Finds a customer.", func(context.Context, name) (customer, error) { return customer{id}, nil }),
		loop.NewTool("fetch_orders", "Counts orders.", func(_ context.Context, c customer) (map[string]int, error) {
			if c.ID != id {
				return nil, fmt.Errorf("no customer %s", c.ID)
			}
			return map[string]int{"order_count": 3}, nil
		}),
	))...)
	return answer, err
}

func newUUID() string {
	b := make([]byte, 16)
	_, _ = rand.Read(b)
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

func TestAFreshIDIsReboundInEveryDialect(t *testing.T) {
	for _, dialect := range provider.Dialects() {
		for style, opts := range map[string][]loop.Option{"whole": nil, "streamed": {loop.WithStreaming()}} {
			t.Run(string(dialect)+"/"+style, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					run := func(r *recorder.Recorder, prompt string) error {
						id := newUUID()
						answer, err := askOrders(t.Context(), r.Client(), dialect, prompt, id, opts...)
						if err == nil {
							assert.Equal(t, "Customer "+id+" has 3 recent orders.", answer)
						}
						assert.Equal(t, err == nil, r.Close() == nil, err)
						return r.Close()
					}
					path, mock := tempPath(t), mockprovider.New(t, ordersScript)
					require.NoError(t, run(recording(t, path, mock.Client().Transport), "Any orders?"))
					assert.Len(t, mock.Transcript().Steps, 3)
					saved, err := cassette.Load(path)
					require.NoError(t, err)
					assert.Len(t, saved.Exchanges, 3)

					err = run(replaying(t, path), "Any orders?")
					assert.ErrorContains(t, err, "(result of resolve_customer)")
					assert.ErrorContains(t, err, "WithVolatileUUIDs")
					for _, declared := range []recorder.Option{
						recorder.WithVolatileUUIDs(), recorder.WithVolatilePath("customer_id"), recorder.WithVolatilePattern(`[0-9a-f-]{36}`),
					} {
						assert.NoError(t, run(replaying(t, path, declared), "Any orders?"))
						assert.ErrorContains(t, run(replaying(t, path, declared), "Old orders?"), "Old orders?", "the rest is still compared")
					}
				})
			})
		}
	}
}

func TestManyConversationsShareOneCassette(t *testing.T) {
	const conversations = 256
	for name, prompt := range map[string]func(int) string{
		"distinct":          func(i int) string { return fmt.Sprint("Any orders? ", i) },
		"alike but for ids": func(int) string { return "Any orders?" },
	} {
		t.Run(name, func(t *testing.T) {
			run := func(r *recorder.Recorder) {
				var all sync.WaitGroup
				for i := range conversations {
					all.Go(func() {
						id := newUUID()
						answer, err := askOrders(t.Context(), r.Client(), llm.OpenAIChat, prompt(i), id, loop.WithStreaming())
						assert.NoError(t, err)
						assert.Contains(t, answer, id)
					})
				}
				all.Wait()
				require.NoError(t, r.Close())
			}
			path := tempPath(t)
			run(recording(t, path, mockprovider.New(t, ordersScript).Client().Transport))
			run(replaying(t, path, recorder.WithVolatileUUIDs()))
		})
	}
}
