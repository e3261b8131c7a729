package agents

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/understudy/understudy/llm"
)

// An Endpoint stands in for the provider: a mock, a recorder or a scenario's Env.
type Endpoint interface {
	Client() *http.Client
	Key(envVar string) string
}

// An SDK is one way to reach a model.
type SDK struct {
	Name    string
	Dialect llm.Dialect
	Open    func(context.Context, Endpoint, Config) (Session, error)
}

// All returns every SDK, once for each API and host that it serves.
func All() []SDK {
	return []SDK{
		OpenAIChat, AzureChat, OpenAIResponses, OpenAIStoredResponses, AzureResponses, Sashabaranov,
		Anthropic, AnthropicOnBedrock, AnthropicOnVertex, Gemini, GeminiOnVertex, Bedrock, Ollama,
	}
}

// Config is what an agent asks of the model.
type Config struct {
	System    string
	Tools     []Tool
	Format    Fields // asks for an answer in JSON, unless nil
	Stream    bool
	Think     bool
	NoRetries bool // switches off the SDK's default retries
}

// A Tool is a function that the model may call.
type Tool struct {
	Name   string
	Params Fields
	Run    func(context.Context, llm.Args) (llm.Args, error)
}

// Fields names the members of a JSON object, each a required string.
type Fields []string

func (f Fields) schema() map[string]any {
	properties := map[string]any{}
	for _, name := range f {
		properties[name] = map[string]any{"type": "string"}
	}
	return map[string]any{"type": "object", "properties": properties, "required": append(Fields{}, f...), "additionalProperties": false}
}

// A Session is one conversation, kept in the SDK's own types.
type Session interface {
	AddUser(text string)
	AddResults([]Result)
	// Generate calls the model. Its error is the SDK's own, where the SDK gives one.
	Generate(context.Context) (Reply, error)
}

// A Reply is what the SDK made of one response.
type Reply struct {
	Text, Thinking string
	Calls          []Call
	// Stop is empty if the end never came, and StopEnd for tool calls too.
	Stop                      llm.StopReason
	InputTokens, OutputTokens int
	// Keep adds the reply to the conversation, thinking included.
	Keep func()
}

// A Call is a tool call with its arguments as they arrived.
type Call struct{ ID, Name, Arguments string }

// A Result answers a call.
type Result struct {
	Call   Call
	Output llm.Args
	Failed bool
}

// stopOf translates a provider's stop reason. Those in natural end a whole reply.
func stopOf[R ~string](reason R, natural ...R) llm.StopReason {
	if slices.Contains(natural, reason) {
		return llm.StopEnd
	}
	switch reason {
	case "length", "max_tokens", "max_output_tokens", "MAX_TOKENS":
		return llm.StopTokenLimit
	case "content_filtered", "SAFETY":
		return llm.StopContentFilter
	}
	return llm.StopReason(reason)
}

// jsonOf is for values that came from JSON, or from this package, and so always marshal.
func jsonOf(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

const (
	maxTokens      = 4096
	thinkingBudget = 2048
	formatName     = "answer"
)
