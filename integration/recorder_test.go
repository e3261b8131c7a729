package integration_test

import (
	"context"
	"crypto/rand"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/integration/agents"
	"github.com/understudy/understudy/llm"
	mock "github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/recorder"
	"github.com/understudy/understudy/scenario"
)

const (
	madeUpKey = "madeup7Qx2Lw9Zr4Tk8Vb3Nm6"
	dummyKey  = "dummy-key-for-the-replay"
)

// A taped endpoint is a recorder as an SDK sees it, with a key of the test's choice.
type taped struct {
	client *http.Client
	key    string
}

func (e taped) Client() *http.Client { return e.client }
func (e taped) Key(string) string    { return e.key }

// tape records an agent with upstream as its provider, or replays if that is nil.
// The agent's first tool answers with id.
func (r route) tape(t *testing.T, path string, upstream *mock.Mock, config agents.Config, id string) (*agents.Agent, *recorder.Recorder) {
	key, options := dummyKey, []recorder.Option{recorder.WithMode(recorder.Replay), recorder.WithVolatilePattern(`C-[A-Z2-7]{26}`)}
	transport := &http.Transport{}
	t.Cleanup(transport.CloseIdleConnections)
	switch {
	case upstream != nil && r.loopback:
		key, options = madeUpKey, append(options, recorder.WithMode(recorder.RecordAll), recorder.WithTransport(transport), recorder.WithUpstream(upstream.URL()))
	case upstream != nil:
		key, options = madeUpKey, append(options, recorder.WithMode(recorder.RecordAll), recorder.WithTransport(upstream.Client().Transport))
	}
	model, err := recorder.Open(path, options...)
	require.NoError(t, err)
	endpoint := taped{model.Client(), key}
	if r.loopback {
		endpoint.client = overLoopback{model, transport}.Client()
	}
	config.Stream = r.stream
	config.Tools = []agents.Tool{
		{Name: "resolve", Run: func(context.Context, llm.Args) (llm.Args, error) { return llm.Args{"id": id}, nil }},
		{Name: "orders", Params: agents.Fields{"id"}, Run: func(_ context.Context, args llm.Args) (llm.Args, error) {
			assert.Equal(t, id, args["id"])
			return llm.Args{"count": 3}, nil
		}},
	}
	agent, err := agents.New(t.Context(), r.sdk, endpoint, config)
	require.NoError(t, err)
	return agent, model
}

func freshID() string { return "C-" + rand.Text() }

func cassetteIn(t *testing.T) string {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir) // where a recording that is not saved goes
	return filepath.Join(dir, "c.txtar")
}

func read(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func TestRecordAndReplay(t *testing.T) {
	script := mock.Script{
		mock.OnUser("orders").Think("Who is that?").Call("resolve", nil),
		mock.OnResult("resolve").Call("orders", llm.Args{"id": "${result.id}"}),
		mock.OnResult("orders").Say("${args.id} has ${result.count}. The key is " + madeUpKey + "."),
	}
	forEachRoute(t, func(t *testing.T, r route) {
		run := func(path string, upstream *mock.Mock, id string) {
			agent, model := r.tape(t, path, upstream, agents.Config{Think: true}, id)
			answer, err := agent.Ask(t.Context(), "How many orders?")
			require.NoError(t, err)
			require.NoError(t, model.Close())
			assert.Contains(t, answer, id+" has 3.")
			scenario.Assert(t, model, scenario.Calls(scenario.Call("resolve"), scenario.Call("orders").With(llm.Args{"id": id})),
				scenario.Answer(scenario.Contains(id+" has 3.")))
		}
		path, again, id := cassetteIn(t), cassetteIn(t), freshID()
		for _, path := range []string{path, again} {
			run(path, mock.New(t, script, mock.WithPacing(mock.Pacing{ChunkSize: 7})), id)
		}
		assert.Equal(t, read(t, path), read(t, again))
		assert.NotContains(t, read(t, path), "example-project")
		if r.sdk.Name != agents.GeminiOnVertex.Name && r.sdk.Name != agents.Ollama.Name { // these send no key
			assert.Contains(t, read(t, path), "The key is REDACTED.")
			assert.NotContains(t, read(t, path), madeUpKey)
		}
		run(path, nil, freshID())

		agent, model := r.tape(t, path, nil, agents.Config{Think: true, System: "Be brief."}, id)
		_, err := agent.Ask(t.Context(), "How many orders?")
		require.Error(t, err)
		assert.ErrorContains(t, model.Close(), "Be brief.")
		assert.Len(t, model.Transcript().Steps, 1, "the SDK retried a miss")
	})
}

// Whatever an SDK makes of a fault, with its own retries, it makes the same of
// the replay. A run that it could not save leaves no cassette.
func TestFaultsReplayAsRecorded(t *testing.T) {
	for _, fault := range []mock.Fault{mock.RateLimit(time.Second), mock.ServerError(), mock.Reset(), mock.BadKey(),
		mock.Overload().After(2), mock.Reset().After(2), mock.Cut().After(2), mock.MalformedBody()} {
		t.Run(fault.String(), func(t *testing.T) {
			forEachSDK(t, func(t *testing.T, r route) {
				path := cassetteIn(t)
				synctest.Test(t, func(t *testing.T) {
					upstream, err := mock.Open(mock.Script{mock.OnAny().Say("One, two, three, four, five and six.").FailOnce(fault)})
					require.NoError(t, err)
					defer func() { _ = upstream.Close() }() // an SDK that does not retry leaves the reply unused
					agent, recording := r.tape(t, path, upstream, agents.Config{}, "")
					want, failure := agent.Ask(t.Context(), "Count.")
					if err := recording.Close(); failure == nil {
						require.NoError(t, err)
					} else {
						require.ErrorContains(t, err, "WithErrorsRecorded", "the agent got %v", failure)
						require.NoFileExists(t, path)
						kept, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "understudy-*.txtar"))
						require.Len(t, kept, 1)
						path = kept[0]
					}

					agent, replay := r.tape(t, path, nil, agents.Config{}, "")
					got, err := agent.Ask(t.Context(), "Count.")
					assert.Equal(t, want, got)
					assert.Equal(t, failure == nil, err == nil, "recorded %v, replayed %v", failure, err)
					assert.NoError(t, replay.Close())
					assert.Len(t, replay.Transcript().Steps, len(upstream.Transcript().Steps))
				})
			})
		})
	}
}
