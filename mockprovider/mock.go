package mockprovider

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/loopback"
	"github.com/understudy/understudy/internal/playback"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/dialects"
	"github.com/understudy/understudy/llm"
)

// A Mock plays a script. It is safe for concurrent use.
type Mock struct {
	config   config
	dialects dialects.Set
	bodies   jsondoc.Pool
	stage    *stage
	contract contract
	failures failureLog
	journal  journal
	server   loopback.Server

	requests   atomic.Int64
	modelCalls atomic.Int64
	ownURL     atomic.Pointer[string]
	closed     chan struct{}
	closeOnce  sync.Once
	failed     error // during the run
	unused     error // found at its end
}

// New returns a mock for one test. Failures are reported to t as they happen,
// and the mock is closed when the test ends. A mistake in the script stops the
// test at once.
func New(t testing.TB, s Script, opts ...Option) *Mock {
	t.Helper()
	reported := 0
	report := func(failure *Failure) {
		if reported++; reported <= keptFailures {
			t.Errorf("%v", failure)
		}
	}
	m, err := Open(s, append(slices.Clip(opts), WithFailureHook(report))...)
	if err != nil {
		t.Fatalf("%v", err)
	}
	t.Cleanup(func() {
		t.Helper()
		if m.Close() != nil && m.unused != nil && !t.Skipped() {
			t.Errorf("%v", m.unused)
		}
	})
	return m
}

// Open returns a mock for use outside tests. The caller must call Close, and
// look at its error.
func Open(s Script, opts ...Option) (*Mock, error) {
	m := &Mock{
		config:   config{dialect: llm.Anthropic, maxRequests: DefaultMaxRequests},
		dialects: dialects.New(),
		stage:    newStage(slices.Clone(s)),
		closed:   make(chan struct{}),
	}
	for _, opt := range opts {
		opt(&m.config)
	}
	if err := errors.Join(s.Validate(), m.config.validate(m.dialects)); err != nil {
		return nil, &Failure{Kind: FailureScript, Message: err.Error()}
	}
	m.contract.config, m.failures.hooks, m.journal.limit = &m.config, m.config.onFailure, m.config.transcriptLimit
	m.bodies.Window = m.config.transcriptLimit
	return m, nil
}

// Client returns a client that reaches the mock in memory, for any host.
func (m *Mock) Client() *http.Client {
	return &http.Client{Transport: playback.Transport(func(req *http.Request) (*http.Response, error) {
		own, base := m.ownURL.Load(), "http://"+req.URL.Host
		return m.serve(req, base == loopback.Nowhere || own != nil && *own == base)
	})}
}

// Handler returns what URL serves, for a server of the caller's own.
func (m *Mock) Handler() http.Handler { return loopback.Handler(m.ownTransport()) }

func (m *Mock) ownTransport() playback.Transport {
	return func(req *http.Request) (*http.Response, error) { return m.serve(req, true) }
}

// URL returns the address of a loopback server, started on first use. SDKs may
// put any path after it, with or without /v1.
func (m *Mock) URL() string {
	url, err := m.server.URL(m.Handler())
	if err != nil {
		m.failures.add(failuref(FailureScript, "cannot listen on loopback: %v", err))
		return loopback.Nowhere
	}
	m.ownURL.Store(&url)
	return url
}

// Key returns a placeholder for the API key in that variable, which is never read.
func (m *Mock) Key(string) string { return dialects.PlaceholderKey }

// SetEnv points the SDKs' base-URL variables at URL and replaces their keys by
// placeholders, for an agent that takes no HTTP client. Like t.Setenv, it cannot
// be used in a parallel test.
func (m *Mock) SetEnv(t testing.TB) {
	t.Helper()
	for name, value := range m.dialects.Environment(m.URL()) {
		t.Setenv(name, value)
	}
}

// Generate makes the mock an [llm.Provider]. The call goes through a real wire
// format, so the provider's rules and every fault apply; see [WithDialect].
func (m *Mock) Generate(ctx context.Context, req llm.Request, emit func(llm.Event)) (llm.Response, error) {
	dialect := m.dialects.Named(m.config.dialect)
	vendor := dialect.Vendors()[0]
	vendor.BaseURL = "http://understudy.invalid" + vendor.BasePath
	caller := wire.Caller{
		Dialect: dialect, Vendor: vendor, Model: "understudy", Key: dialects.PlaceholderKey,
		Client: &http.Client{Transport: m.ownTransport()},
	}
	return caller.Generate(ctx, req, emit)
}

// Transcript returns what the run has sent and got so far. It works after Close too.
func (m *Mock) Transcript() llm.Transcript {
	transcript := dialects.Transcript(m.journal.exchanges())
	for i := range transcript.Steps {
		transcript.Steps[i].Request = m.flagErrors(transcript.Steps[i].Request)
	}
	return transcript
}

// Settle tells the mock that the agent is done with its turn. A reply that a
// fault interrupted is no longer owed, so the next message is not taken for a
// request to continue it.
func (m *Mock) Settle() { m.stage.settle() }

// Close stops the mock, ends its stalls and returns every failure of the run.
// It can be called again, with the same result.
func (m *Mock) Close() error {
	m.closeOnce.Do(func() {
		close(m.closed)
		m.server.Close()
		m.failed = m.failures.seal()
		m.unused = errors.Join(append(m.stage.unused(), m.contract.unmet()...)...)
	})
	return errors.Join(m.failed, m.unused)
}
