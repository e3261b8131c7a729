package integration_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/integration/agents"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/mockprovider"
)

// A route is one way for an agent to reach the mock.
type route struct {
	sdk      agents.SDK
	stream   bool
	loopback bool // over a real connection, and not in memory
}

// forEachSDK runs test on every SDK, streamed and not, in memory.
func forEachSDK(t *testing.T, test func(*testing.T, route)) {
	forEachSDKThat(t, func(route) bool { return true }, test)
}

func forEachSDKThat(t *testing.T, applies func(route) bool, test func(*testing.T, route)) {
	for _, sdk := range agents.All() {
		if r := (route{sdk: sdk}); applies(r) {
			t.Run(sdk.Name+"/whole", func(t *testing.T) { test(t, r) })
		}
		if r := (route{sdk: sdk, stream: true}); applies(r) {
			t.Run(sdk.Name+"/streamed", func(t *testing.T) { test(t, r) })
		}
	}
}

// forEachRoute is forEachSDK, in memory and over a connection.
func forEachRoute(t *testing.T, test func(*testing.T, route)) {
	forEachSDK(t, func(t *testing.T, r route) {
		t.Run("memory", func(t *testing.T) { test(t, r) })
		t.Run("loopback", func(t *testing.T) { test(t, route{r.sdk, r.stream, true}) })
	})
}

// A trial is an agent with its mock.
type trial struct {
	*agents.Agent
	mock *mockprovider.Mock
	ran  []string // the tool calls that ran, with their arguments
}

func (r route) start(t *testing.T, config agents.Config, script mockprovider.Script, options ...mockprovider.Option) *trial {
	run := &trial{mock: mockprovider.New(t, script, options...)}
	config.Stream = r.stream
	if config.Format == nil {
		config.Tools = run.tools()
	}
	var endpoint agents.Endpoint = run.mock
	if r.loopback {
		transport := &http.Transport{}
		t.Cleanup(transport.CloseIdleConnections)
		endpoint = overLoopback{run.mock, transport}
	}
	var err error
	run.Agent, err = agents.New(t.Context(), r.sdk, endpoint, config)
	require.NoError(t, err)
	return run
}

func (run *trial) tools() []agents.Tool {
	tool := func(name string, params agents.Fields, answer func(llm.Args) (llm.Args, error)) agents.Tool {
		return agents.Tool{Name: name, Params: params, Run: func(_ context.Context, args llm.Args) (llm.Args, error) {
			call := name
			for _, param := range params {
				call += " " + args[param].(string)
			}
			run.ran = append(run.ran, call)
			return answer(args)
		}}
	}
	return []agents.Tool{
		tool("locate", nil, func(llm.Args) (llm.Args, error) { return llm.Args{"city": "Tromsø"}, nil }),
		tool("weather", agents.Fields{"city"}, func(args llm.Args) (llm.Args, error) {
			if args["city"] == "Atlantis" {
				return nil, errors.New("no such city")
			}
			return llm.Args{"sky": "clear"}, nil
		}),
	}
}

// overLoopback sends requests for any host to the server of a mock or a recorder.
type overLoopback struct {
	server
	transport *http.Transport
}

type server interface {
	URL() string
	Key(envVar string) string
}

func (o overLoopback) Client() *http.Client { return &http.Client{Transport: o} }

func (o overLoopback) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.URL.Scheme, req.URL.Host, req.Host = "http", strings.TrimPrefix(o.URL(), "http://"), ""
	return o.transport.RoundTrip(req)
}
