package recorder

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"

	"github.com/understudy/understudy/internal/match"
	"github.com/understudy/understudy/internal/redact"
	"github.com/understudy/understudy/recorder/cassette"
)

// An Option changes a default of [New] or [Open].
type Option func(*config)

type config struct {
	mode        Mode
	modeSet     bool
	path        string
	cassette    *cassette.Cassette
	transport   http.RoundTripper
	upstream    *url.URL
	keepErrors  bool
	allowUnused bool
	kept        int    // exchanges in a replay's transcript; 0 for all
	command     string // that records the cassette
	passThrough []func(*http.Request) bool
	excluded    []func(*http.Request) bool
	volatile    match.Volatile
	secrets     redact.Options
	onFailure   []func(error)
	mistakes    []error
}

func newConfig(opts []Option) (config, error) {
	var c config
	for _, opt := range opts {
		opt(&c)
	}
	if c.transport == nil {
		c.transport = http.DefaultTransport // read now, since a test may go on to put the recorder there
	}
	return c, errors.Join(append(c.mistakes, c.volatile.Check())...)
}

func (c *config) compile(option, expr string, into *[]*regexp.Regexp) {
	re, err := regexp.Compile(expr)
	if err != nil {
		c.mistakes = append(c.mistakes, fmt.Errorf("%s: %w", option, err))
		return
	}
	*into = append(*into, re)
}

// WithMode sets the mode, whatever UNDERSTUDY_RECORD says.
func WithMode(mode Mode) Option { return func(c *config) { c.mode, c.modeSet = mode, true } }

// WithPath names the cassette's file, in place of the one named after the test.
func WithPath(path string) Option { return func(c *config) { c.path = path } }

// WithCassette replays a cassette that is already in memory, whatever the mode.
// The path then only names it in messages. Recorders may share one cassette.
func WithCassette(recorded *cassette.Cassette) Option {
	return func(c *config) { c.cassette = recorded }
}

// WithTransport sets how to reach the provider when not replaying. The default
// is [http.DefaultTransport].
func WithTransport(transport http.RoundTripper) Option {
	return func(c *config) { c.transport = transport }
}

// WithUpstream sets where [Recorder.URL] forwards to, such as
// "https://api.openai.com/v1". Replay needs none.
func WithUpstream(baseURL string) Option {
	return func(c *config) {
		u, err := url.Parse(baseURL)
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || u.RawQuery != "" {
			// The URL is not quoted, since it may hold a credential.
			c.mistakes = append(c.mistakes, errors.New("the upstream must be an http or https URL with no user and no query, such as https://api.openai.com/v1"))
			return
		}
		c.upstream = u
	}
}

// WithErrorsRecorded saves a run even if it ends in a provider or transport
// error, for a test of how the agent handles one.
func WithErrorsRecorded() Option { return func(c *config) { c.keepErrors = true } }

// WithUnusedAllowed lets a replay leave exchanges unused.
func WithUnusedAllowed() Option { return func(c *config) { c.allowUnused = true } }

// WithTranscriptLimit keeps only the last n exchanges of a replay, for one that
// runs for long. A recording always keeps all.
func WithTranscriptLimit(n int) Option { return func(c *config) { c.kept = n } }

// WithRecordCommand sets the command that messages give for recording the
// cassette again. The default under [New] is the go test command for that test.
func WithRecordCommand(command string) Option { return func(c *config) { c.command = command } }

// WithFailureHook calls report with each failure of a request as it happens,
// one at a time. Close still returns them all. It must not call Close.
func WithFailureHook(report func(error)) Option {
	return func(c *config) { c.onFailure = append(c.onFailure, report) }
}

// WithPassThrough sends the requests that rule picks to their real destination
// in every mode, Replay too, and never saves them. Use it for a server that the
// test runs itself. rule must not read the body.
func WithPassThrough(rule func(*http.Request) bool) Option {
	return func(c *config) { c.passThrough = append(c.passThrough, rule) }
}

// WithExcluded keeps the requests that rule picks out of the cassette, such as
// a sign-in that only some machines make. They are sent when the recorder goes
// to the provider. In Replay they get status 200 and an OAuth token response
// with a placeholder token. rule must not read the body.
func WithExcluded(rule func(*http.Request) bool) Option {
	return func(c *config) { c.excluded = append(c.excluded, rule) }
}

// WithVolatileUUIDs declares that UUIDs change from run to run.
//
// A volatile value is rebound, not just ignored: where the recording has X and
// this run sends Y, later replies say Y in place of X. A UUID must also change
// the same way everywhere, so an agent that mixes up two ids still fails.
func WithVolatileUUIDs() Option { return func(c *config) { c.volatile.UUIDs = true } }

// WithVolatileTimestamps declares that dates and times change from run to run:
// those in ISO 8601, in HTTP's format, and as [time.Time.String] writes them.
// The date in a model's name or an API version still counts.
func WithVolatileTimestamps() Option { return func(c *config) { c.volatile.Timestamps = true } }

// WithVolatilePattern declares that what a regular expression matches, or its
// first group if it has one, changes from run to run. Such a value is treated
// as [WithVolatileUUIDs] says, unless it is only a number or a time.
func WithVolatilePattern(expr string) Option {
	return func(c *config) { c.compile("the volatile pattern", expr, &c.volatile.Patterns) }
}

// WithVolatilePath declares that the value at a path changes from run to run.
// The path is keys joined by dots, with # for any item of a list and * for any
// key. It matches at any depth, also inside tool arguments and results:
// "customer_id", "orders.#.id" or "metadata.user_id".
func WithVolatilePath(path string) Option {
	return func(c *config) { c.volatile.Paths = append(c.volatile.Paths, path) }
}

// WithSecrets removes these values wherever they appear, whatever their length.
// In Replay, pass the stand-ins that the test uses in their place.
func WithSecrets(values ...string) Option {
	return func(c *config) { c.secrets.Values = append(c.secrets.Values, values...) }
}

// WithSecretPattern removes what a regular expression matches, or its first
// group if it has one.
func WithSecretPattern(expr string) Option {
	return func(c *config) { c.compile("the secret pattern", expr, &c.secrets.Patterns) }
}

// WithSecretFields treats the JSON members, form fields, query parameters and
// headers of these names as credentials. It never touches model text or tool arguments.
func WithSecretFields(names ...string) Option {
	return func(c *config) { c.secrets.Fields = append(c.secrets.Fields, names...) }
}

// WithStoredHeaders stores these headers besides those on the allow-list, for
// an agent that reads them from responses.
func WithStoredHeaders(names ...string) Option {
	return func(c *config) { c.secrets.KeepHeaders = append(c.secrets.KeepHeaders, names...) }
}
