package llm

import "context"

// A Provider is a model that can be called.
type Provider interface {
	// Generate makes one attempt and never retries. With a nil emit it asks for
	// the reply in one piece. Otherwise it may stream, calling emit from the
	// calling goroutine as pieces arrive; a provider that cannot stream just
	// never calls it.
	//
	// With an error, the Response holds whatever had arrived. A reply that broke
	// off is always an error.
	Generate(ctx context.Context, req Request, emit func(Event)) (Response, error)
}

// ProviderFunc makes a [Provider] that does not stream out of a function.
type ProviderFunc func(ctx context.Context, req Request) (Response, error)

// Generate calls f.
func (f ProviderFunc) Generate(ctx context.Context, req Request, _ func(Event)) (Response, error) {
	return f(ctx, req)
}

// An Event is one piece of a streamed reply or run.
type Event struct {
	Kind   EventKind
	Text   string     // for EventText and EventThinking
	Call   ToolCall   // for EventToolCall and EventToolResult
	Result ToolResult // for EventToolResult
}

// An EventKind says what an [Event] carries.
type EventKind string

// A [Provider] emits text, thinking and progress. Calls and results come from
// the tool loop, which knows when a call is whole.
const (
	EventText       EventKind = "text"
	EventThinking   EventKind = "thinking"
	EventProgress   EventKind = "progress" // something else arrived, so the stream is alive
	EventToolCall   EventKind = "tool_call"
	EventToolResult EventKind = "tool_result"
)
