package recorder

import (
	"os"
	"testing"

	"github.com/understudy/understudy/internal/wire/dialects"
)

// SetEnv points the SDKs' base-URL variables at [Recorder.URL], for an agent that
// takes no HTTP client. Like t.Setenv, it cannot be used in a parallel test.
//
// In Replay it also replaces their keys by placeholders. In the other modes, if
// the upstream is a known provider, the other providers' SDKs are left as they
// are, so that their keys do not go there.
func (r *Recorder) SetEnv(t testing.TB) {
	t.Helper()
	for name, value := range r.environment() {
		t.Setenv(name, value)
	}
}

// Environ returns what [Recorder.SetEnv] sets as NAME=value pairs, for an agent in another process.
func (r *Recorder) Environ() []string { return r.environment().Pairs() }

func (r *Recorder) environment() dialects.Variables {
	if r.mode == Replay {
		return r.dialects.Environment(r.URL())
	}
	var upstream string
	if r.upstream != nil {
		upstream = r.upstream.String()
	}
	return r.dialects.ProxyEnvironment(r.URL(), upstream, os.Getenv)
}
