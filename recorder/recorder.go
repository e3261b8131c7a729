package recorder

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/understudy/understudy/internal/cassettefile"
	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/loopback"
	"github.com/understudy/understudy/internal/pieces"
	"github.com/understudy/understudy/internal/playback"
	"github.com/understudy/understudy/internal/redact"
	"github.com/understudy/understudy/internal/wire/dialects"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/recorder/cassette"
)

// A Recorder records or replays one run. It is safe for concurrent use.
type Recorder struct {
	config
	file     string // the absolute path, which a change of directory does not move
	test     test   // nil outside a test
	player   *player
	redactor *redact.Redactor
	dialects dialects.Set
	pool     jsondoc.Pool
	server   loopback.Server

	mu        sync.Mutex
	exchanges []*exchange
	requests  int // with those that the transcript no longer holds
	failures  []error
	dropped   int   // failures past keptFailures
	unusable  error // why no request can be served
	ownURL    string
	closed    bool

	reporting sync.Mutex  // held while the failure hooks run
	heardMock atomic.Bool // the upstream was the mock, and the cassette must say so

	closing  sync.Once
	closeErr error
	undo     func() error // puts back the file that Close replaced
}

// Open returns a recorder for the cassette at path. The caller must call
// [Recorder.Close] or [Recorder.Discard]. If there is nothing to replay, the
// error is an [fs.ErrNotExist].
func Open(path string, opts ...Option) (*Recorder, error) {
	r, err := open(nil, append([]Option{WithPath(path)}, opts...))
	if err != nil {
		return nil, err
	}
	if r.unusable != nil {
		r.release()
		return nil, r.unusable
	}
	return r, nil
}

// open returns an unusable recorder for a missing cassette, since the test may yet be skipped.
func open(t test, opts []Option) (*Recorder, error) {
	c, err := newConfig(opts)
	if err == nil {
		c.mode, err = c.askedMode()
	}
	if err == nil && t != nil && c.path == "" {
		c.path = cassettePath(t.Name(), c.mode == RecordAll || c.mode == RecordMissing)
	}
	if err == nil && c.mode == RecordMissing {
		c.mode = missingMode(c.path)
	}
	if err == nil && c.path == "" && c.cassette == nil && c.mode != Live {
		err = errors.New("the cassette's path is empty")
	}
	r := &Recorder{config: c, test: t, redactor: redact.New(c.secrets), dialects: dialects.New()}
	if err == nil {
		r.file, err = filepath.Abs(c.path)
	}
	if err == nil {
		err = r.claim()
	}
	if err != nil {
		return nil, fmt.Errorf("recorder: %w", err)
	}
	if c.mode != Replay {
		return r, nil
	}
	r.pool.Window = c.kept
	var recorded *cassettefile.File
	if c.cassette != nil {
		recorded = cassettefile.Of(c.cassette.Exchanges)
	} else {
		recorded, err = cassettefile.LoadOwn(c.path)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		r.unusable = r.missingCassette()
		r.failures = append(r.failures, r.unusable)
	case err != nil:
		r.release()
		return nil, fmt.Errorf("replay: %w\n  To record it again: %s", err, r.recordCommand())
	default:
		r.player = newPlayer(recorded, c.volatile, &r.pool)
	}
	return r, nil
}

// Mode returns what the recorder is doing: Replay, RecordAll or Live.
// RecordMissing has become one of the first two.
func (r *Recorder) Mode() Mode { return r.mode }

// Client returns a client whose requests, to any host, go through the recorder.
func (r *Recorder) Client() *http.Client {
	return &http.Client{Transport: playback.Transport(r.roundTrip)}
}

// URL returns the base URL of a loopback server, started on first use, that
// stands in for the upstream set by [WithUpstream].
func (r *Recorder) URL() string {
	url, err := r.server.URL(r.Handler())
	if err != nil {
		r.fail(fmt.Errorf("recorder: cannot listen on loopback: %w", err))
		return loopback.Nowhere
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ownURL = url
	return url
}

// Handler returns what [Recorder.URL] serves, for a caller that listens elsewhere.
func (r *Recorder) Handler() http.Handler { return loopback.Handler(playback.Transport(r.proxy)) }

// Key returns the credential for the agent's SDK. When replaying, that is a
// placeholder. Otherwise it is the value of the environment variable, and if
// that is unset the run fails and sends nothing.
func (r *Recorder) Key(envVar string) string {
	key := dialects.PlaceholderKey
	if r.mode != Replay {
		key = os.Getenv(envVar)
	}
	if key == "" {
		key = dialects.PlaceholderKey
		r.giveUp(fmt.Errorf("%s: %s is not set, and a run that goes to the provider needs the real key", r.verb(), display.Line(envVar, 100)))
	}
	r.redactor.LearnValue(key)
	return key
}

// Transcript returns what this run sent and got so far, without secrets. It
// includes the requests that missed, and works after Close too.
func (r *Recorder) Transcript() llm.Transcript {
	if r.player != nil && r.player.file.Unedited && !r.secrets.NameSecrets() {
		if t := r.recording(true).Transcript(); !slices.ContainsFunc(t.Steps, r.mayShowCredential) {
			return t
		}
	}
	return r.recording(false).Transcript()
}

// mayShowCredential looks for those of this run, which the recording may not have
// known. Once decoded, none is split across events; but an error may quote only a part.
func (r *Recorder) mayShowCredential(step llm.Step) bool {
	reply, err := jsonx.Marshal(step.Response)
	return err != nil || step.Error != nil || r.redactor.MayHoldValue(reply)
}

// recording returns the run's traffic, redacted with all that is known by now. If
// the cassette is trusted, the bodies that were replayed as they stand are left so.
func (r *Recorder) recording(trusted bool) *cassette.Cassette {
	r.mu.Lock()
	exchanges := slices.Clone(r.exchanges)
	r.mu.Unlock()
	run := &cassette.Cassette{Exchanges: make([]cassette.Exchange, len(exchanges))}
	clean := make([]pieces.List, len(exchanges))
	for i, e := range exchanges {
		run.Exchanges[i].Request = e.request
		run.Exchanges[i].Response, clean[i] = e.soFar(trusted)
	}
	run.Exchanges = r.redactor.Exchanges(run.Exchanges)
	for i, body := range clean {
		if body != nil {
			run.Exchanges[i].Response.Pieces = body.Texts()
		}
	}
	return run
}

// giveUp fails the run, once for each cause, and refuses every later request.
func (r *Recorder) giveUp(cause error) {
	r.mu.Lock()
	isNew := r.unusable == nil || r.unusable.Error() != cause.Error()
	r.unusable = cause
	r.mu.Unlock()
	if isNew {
		r.fail(cause)
	}
}

// keptFailures bounds the memory of a replay that is sent wrong requests for days.
const keptFailures = 100

func (r *Recorder) fail(err error) {
	r.mu.Lock()
	if len(r.failures) < keptFailures {
		r.failures = append(r.failures, err)
	} else {
		r.dropped++
	}
	r.mu.Unlock()
	r.reporting.Lock()
	defer r.reporting.Unlock()
	for _, report := range r.onFailure {
		report(err)
	}
}
