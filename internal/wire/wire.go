// Package wire holds what the dialects share: the [Dialect] interface, stream
// framing, and the pieces from which each dialect builds its codec and rules.
//
// Each folder below is one dialect, in both directions. Package dialects lists
// them, and is what the rest of understudy calls.
package wire

import (
	"net/http"
	"net/url"

	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/llm"
)

// A Dialect is one provider's wire format. A value serves one mock or one
// transcript, may keep that provider's state, and is safe for concurrent use.
type Dialect interface {
	Name() llm.Dialect
	// Layout says which spellings of a request mean the same.
	Layout() Layout
	Server
	Client
}

// Server is the provider's half of a dialect.
type Server interface {
	// Routes reports whether the method and path are those of a model call.
	Routes(*Request) bool
	// Recognises reports whether the body is plainly this dialect's model call.
	// It is asked only when no dialect knows the path.
	Recognises(*Request) bool
	// Side answers a call beside the conversation, such as a model list, a
	// token count or embeddings. ok is false if r is none of this dialect's.
	Side(r *Request) (reply Reply, ok bool)

	// DecodeRequest reads any JSON object without failing. What it does not know
	// becomes an opaque part, and what is wrong is left to the rules.
	DecodeRequest(*Request) llm.Request
	// Rules lists what the provider refuses, in the order it checks.
	Rules() []Rule
	// Framing returns how the request wants its reply; Whole unless it streams.
	Framing(*Request) Framing

	// EncodeResponse writes resp as the provider would, as one frame or as a
	// stream. It makes up the ids and signatures that resp lacks, from style.
	EncodeResponse(r *Request, resp llm.Response, style Style) Reply
	// EncodeError writes a refusal. Fields of e that are zero get the provider's
	// usual status and wording for e.Kind. r.Body may be nil.
	EncodeError(r *Request, e llm.Error) Reply
	// EncodeStreamError returns the frames that report e inside a stream that
	// has already carried the frames in sent.
	EncodeStreamError(r *Request, e llm.Error, sent []Frame) []Frame
}

// Client is the agent's half of a dialect.
type Client interface {
	// Vendors lists who speaks the dialect, its owner first.
	Vendors() []Vendor
	// EncodeRequest writes a model call that the provider accepts, whichever
	// dialect the history came from. key may be empty.
	EncodeRequest(req llm.Request, stream bool, vendor Vendor, key string) (Outgoing, error)
	// DecodeResponse reads a 2xx reply that came in one piece, as valid JSON. It
	// returns the error that the body reports, if it does.
	DecodeResponse(body string, into *Builder) *llm.Error
	// DecodeStream returns a function to call with each frame of one reply. That
	// returns the error that a frame reports, or [Malformed] if it is unreadable.
	DecodeStream(into *Builder) func(Frame) *llm.Error
	// DecodeError reads a refusal, whatever its body is.
	DecodeError(status int, header http.Header, body string) *llm.Error
}

// Stateful is a dialect whose provider stores conversations.
type Stateful interface {
	// Remember notes a reply that was read, so that DecodeRequest can follow a
	// later reference to it. EncodeResponse remembers its own replies.
	Remember(*Request, llm.Response)
}

// SideRuled is a dialect whose provider checks some side calls as it does model calls.
type SideRuled interface {
	// SideRules returns the rules that hold for r, which Side answers.
	SideRules(r *Request) []Rule
}

// A Request is an HTTP request as a provider receives it. One goroutine uses it.
type Request struct {
	Method string
	URL    *url.URL
	Header http.Header  // may be nil
	Body   *jsondoc.Doc // nil unless the body is a JSON object
	Own    bool         // it was addressed to the mock's own URL, not to a vendor's host

	parsed any
}

// Parsed returns parse(r), calling it once per request, so that a dialect's
// decoder, rules and encoder share one reading.
func Parsed[T any](r *Request, parse func(*Request) *T) *T {
	if view, ok := r.parsed.(*T); ok {
		return view
	}
	view := parse(r)
	r.parsed = view
	return view
}

// Outgoing is an encoded model call.
type Outgoing struct {
	Path    string // with its query, escaped, to be appended to the vendor's base URL
	Header  http.Header
	Body    string
	Framing Framing // how the reply will come
}

// A Vendor is a service that speaks a dialect.
type Vendor struct {
	Name        string   // the part before the slash in "anthropic/claude-sonnet-4-5"
	BaseURL     string   // empty if every customer has their own
	BasePath    string   // what the vendor's SDKs expect a base URL to end in, such as "/v1"
	BaseURLVars []string // the variables in which its SDKs look for a base URL
	KeyVars     []string // the variables in which its SDKs look for a key; none if it needs no key
	// OtherVars are variables that its SDKs also read, with the values under which
	// they talk to a mock and look for no credentials elsewhere.
	OtherVars map[string]string
}
