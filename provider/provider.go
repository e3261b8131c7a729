// Package provider calls a model over HTTP, in any of the six dialects.
//
//	model, err := provider.New("anthropic/claude-sonnet-4-5")
//
// Give it a mock's or a recorder's HTTP client, and the same program runs on a
// script or a cassette. A [Client] makes one attempt per call; retries are the
// business of package loop.
//
// The key goes only to the base URL's host: a redirect elsewhere is an error.
// It is also removed from errors, since some servers echo it.
package provider

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/dialects"
	"github.com/understudy/understudy/llm"
)

// The variables that [FromEnv] reads.
const (
	modelVar   = "LLM_MODEL"
	keyVar     = "LLM_API_KEY"
	baseURLVar = "LLM_BASE_URL"
)

// A Client is an [llm.Provider] for one model. It is safe for concurrent use.
type Client struct {
	caller *wire.Caller // a pointer, so that printing a struct that holds a Client shows no key
}

// An Option configures a [Client]. An empty value changes nothing.
type Option func(*settings)

// WithKey sets the API key. The default is the vendor's usual variable, such as
// ANTHROPIC_API_KEY.
func WithKey(key string) Option { return func(s *settings) { s.key = firstSet(key, s.key) } }

// WithBaseURL sets where requests go, written as for the vendor's own SDK. The
// default is the variable which that SDK reads, or else the vendor's address.
func WithBaseURL(baseURL string) Option {
	return func(s *settings) { s.baseURL = firstSet(baseURL, s.baseURL) }
}

// WithHTTPClient sets the client that sends requests. It is not changed.
func WithHTTPClient(client *http.Client) Option { return func(s *settings) { s.client = client } }

// New returns a client for a model written as vendor/name. The name may hold
// more slashes. [Vendors] lists the vendors.
func New(model string, opts ...Option) (*Client, error) {
	return byName(model, settings{}, opts)
}

// FromEnv is [New] for the model in LLM_MODEL. LLM_API_KEY and LLM_BASE_URL, if
// set, take the place of the vendor's own variables.
func FromEnv(opts ...Option) (*Client, error) {
	model := os.Getenv(modelVar)
	if model == "" {
		return nil, fmt.Errorf("provider: %s is not set; set it to a model such as %s", modelVar, exampleModel)
	}
	return byName(model, settings{key: os.Getenv(keyVar), baseURL: os.Getenv(baseURLVar), keyHint: keyVar}, opts)
}

// ForDialect is [New] for the vendor that owns a dialect, so model is a bare
// name. With [WithBaseURL] it reaches any server that speaks the dialect.
func ForDialect(dialect llm.Dialect, model string, opts ...Option) (*Client, error) {
	all := dialects.New()
	d := all.Named(dialect)
	if d == nil {
		return nil, unknown("dialect", string(dialect), all.Names())
	}
	return settings{}.open(d, d.Vendors()[0], model, opts)
}

const exampleModel = "anthropic/claude-sonnet-4-5"

func byName(model string, s settings, opts []Option) (*Client, error) {
	vendorName, name, ok := strings.Cut(strings.TrimSpace(model), "/")
	if !ok {
		return nil, fmt.Errorf("provider: the model %s names no vendor; write vendor/name, such as %s", display.Quote(model), exampleModel)
	}
	for _, d := range dialects.New() {
		for _, vendor := range d.Vendors() {
			if strings.EqualFold(vendor.Name, vendorName) {
				return s.open(d, vendor, name, opts)
			}
		}
	}
	return nil, unknown("vendor", vendorName, Vendors())
}

func unknown(what, name string, known []string) error {
	return fmt.Errorf("provider: unknown %s %s (known: %s)%s", what, display.Quote(name), display.List(known), display.Suggest(name, known))
}

// Vendors returns the names that may come before the slash in a model.
func Vendors() []string {
	var names []string
	for _, d := range dialects.New() {
		for _, vendor := range d.Vendors() {
			names = append(names, vendor.Name)
		}
	}
	return names
}

// Dialects returns every dialect, for a test that runs on each.
func Dialects() []llm.Dialect {
	var names []llm.Dialect
	for _, d := range dialects.New() {
		names = append(names, d.Name())
	}
	return names
}

// Generate makes one model call. Its errors are of type [*llm.Error].
func (c *Client) Generate(ctx context.Context, req llm.Request, emit func(llm.Event)) (llm.Response, error) {
	resp, err := c.caller.Generate(ctx, req, emit)
	if failure, ok := errors.AsType[*llm.Error](err); ok {
		if errors.Is(failure, errRedirect) {
			failure.Kind = llm.KindInvalidRequest // trying again would not help
		}
		conceal(failure, c.caller.Key)
	}
	return resp, err
}

// Dialect returns the wire format that the client speaks.
func (c *Client) Dialect() llm.Dialect { return c.caller.Dialect.Name() }

// String returns the model as vendor/name.
func (c *Client) String() string { return c.caller.Vendor.Name + "/" + c.caller.Model }
