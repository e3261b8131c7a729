package scenario

import (
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/loopback"
	"github.com/understudy/understudy/internal/sweep"
	"github.com/understudy/understudy/internal/wire/dialects"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/recorder"
)

// An Endpoint is an agent's way to the model: a mock, a recorder or an [Env].
// A function that builds an SDK's client from one serves every kind of test.
type Endpoint interface {
	Client() *http.Client
	URL() string
	Key(envVar string) string
}

// model is what a mock and a recorder have in common.
type model interface {
	Endpoint
	Transcript() llm.Transcript
	Close() error
}

// An Env is one run of an agent: its way to the model, and a place for state
// that lasts across turns. It is safe for concurrent use.
type Env struct {
	model     model
	probe     func(sweep.ToolRun)   // nil outside a sweep
	wantedURL *atomic.Bool          // set in virtual time, where no server can listen
	onLoop    atomic.Bool           // the agent is the built-in loop
	mistake   atomic.Pointer[error] // the first call for which a canned tool had no answer
	state     sync.Map
}

// Client returns a client that reaches the model in memory, for any host.
func (e *Env) Client() *http.Client { return e.model.Client() }

// URL returns the address of a loopback server for the model. A sweep of an
// agent that connects to it runs in real time.
func (e *Env) URL() string {
	if e.wantedURL != nil {
		e.wantedURL.Store(true)
		return loopback.Nowhere
	}
	return e.model.URL()
}

// Key returns the key in that variable when a cassette is being recorded, and
// a placeholder otherwise.
func (e *Env) Key(envVar string) string { return e.model.Key(envVar) }

// Environ returns NAME=value pairs that point the SDKs in another process at
// URL. Unless a cassette is being recorded, they replace its keys by placeholders.
func (e *Env) Environ() []string {
	if r, ok := e.model.(*recorder.Recorder); ok {
		return r.Environ()
	}
	return dialects.New().Environment(e.URL()).Pairs()
}

// Ran is the probe: a tool calls it as it starts to run. A sweep then also
// checks that no tool ran more often, or with other arguments, than in a clean
// run. arguments is JSON text as a string or bytes, or any value that marshals.
func (e *Env) Ran(tool string, arguments any) {
	if e.probe == nil {
		return
	}
	var text string
	switch arguments := arguments.(type) {
	case string:
		text = arguments
	case []byte:
		text = string(arguments)
	default:
		var err error
		if text, err = jsonx.MarshalValue(arguments); err != nil {
			text = "(" + err.Error() + ")"
		}
	}
	e.probe(sweep.ToolRun{Name: tool, Arguments: llm.JSON(text).Canonical()})
}

// State returns the run's value of type T, which starts as the zero value and
// lasts across turns. A sweep gives every run a fresh one.
func State[T any](env *Env) *T {
	value, _ := env.state.LoadOrStore((*T)(nil), new(T))
	state, _ := value.(*T)
	return state
}
