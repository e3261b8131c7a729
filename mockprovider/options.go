package mockprovider

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/wire/dialects"
	"github.com/understudy/understudy/llm"
)

// DefaultMaxRequests is the number of requests past which an agent counts as
// having run away.
const DefaultMaxRequests = 5000

const defaultChunkSize = 8

// An Option changes how a mock behaves.
type Option func(*config)

type config struct {
	dialect         llm.Dialect
	pacing          Pacing
	maxRequests     int
	transcriptLimit int
	lenient         bool
	rulesOff        []string
	expectedRefusal []string
	isError         func(llm.ToolResult) bool
	chooseFault     func(Point) (Fault, bool)
	onFailure       []func(*Failure)
}

// Pacing says how a reply is spread over time. Under testing/synctest the
// waits cost no wall time.
type Pacing struct {
	ChunkSize  int           // characters per streamed piece; 0 means 8
	FirstToken time.Duration // the wait before the response starts
	PerEvent   time.Duration // the wait between the events of a stream
}

func (p Pacing) validate() error {
	if p.ChunkSize < 0 || p.FirstToken < 0 || p.PerEvent < 0 {
		return errors.New("the pacing has a negative size or wait")
	}
	return nil
}

// WithPacing sets the pacing of every rule that has none of its own.
func WithPacing(pacing Pacing) Option { return func(c *config) { c.pacing = pacing } }

// WithDialect sets the dialect that [Mock.Generate] speaks. The default is
// Anthropic's, which carries error flags and signed thinking.
func WithDialect(dialect llm.Dialect) Option { return func(c *config) { c.dialect = dialect } }

// WithMaxRequests replaces [DefaultMaxRequests]. With 0 there is no limit.
func WithMaxRequests(n int) Option { return func(c *config) { c.maxRequests = n } }

// WithTranscriptLimit keeps only the last n exchanges, for a mock that runs for long.
func WithTranscriptLimit(n int) Option { return func(c *config) { c.transcriptLimit = n } }

// WithoutRule accepts requests that break these provider rules, such as
// "openai-chat/tool-name-pattern".
func WithoutRule(ids ...string) Option {
	return func(c *config) { c.rulesOff = append(c.rulesOff, ids...) }
}

// WithoutAnyRule accepts requests whatever provider rules they break.
func WithoutAnyRule() Option { return func(c *config) { c.lenient = true } }

// WithExpectedRefusal expects the agent to break this provider rule. The
// request is still refused, but the test fails only if that never happens.
func WithExpectedRefusal(id string) Option {
	return func(c *config) { c.expectedRefusal = append(c.expectedRefusal, id) }
}

// WithErrorResults says which tool results are errors in the dialects that have
// no flag for it: OpenAI Chat, OpenAI Responses and Ollama. A JSON object whose
// "error" is set is always one.
func WithErrorResults(isError func(llm.ToolResult) bool) Option {
	return func(c *config) { c.isError = isError }
}

// WithFaults asks choose about every reply that has no fault of its own, and
// sends the fault that it returns. It may be called concurrently. The fault
// sweep is built on it.
func WithFaults(choose func(Point) (Fault, bool)) Option {
	return func(c *config) { c.chooseFault = choose }
}

// WithFailureHook calls report with each failure as it happens, one at a time.
// It must not call Close.
func WithFailureHook(report func(*Failure)) Option {
	return func(c *config) { c.onFailure = append(c.onFailure, report) }
}

func (c *config) validate(set dialects.Set) error {
	mistakes := []error{c.pacing.validate()}
	if set.Named(c.dialect) == nil {
		mistakes = append(mistakes, fmt.Errorf("unknown dialect %q (the dialects are %s)", c.dialect, display.List(set.Names())))
	}
	if c.maxRequests < 0 || c.transcriptLimit < 0 {
		mistakes = append(mistakes, errors.New("a limit is negative"))
	}
	named := slices.Concat(c.rulesOff, c.expectedRefusal)
	if len(named) == 0 {
		return errors.Join(mistakes...)
	}
	var known []string
	for _, d := range set {
		for _, rule := range d.Rules() {
			known = append(known, rule.ID)
		}
	}
	for _, id := range named {
		if !slices.Contains(known, id) {
			mistakes = append(mistakes, fmt.Errorf("unknown provider rule %s%s", display.Quote(id), display.Suggest(id, known)))
		}
	}
	return errors.Join(mistakes...)
}
