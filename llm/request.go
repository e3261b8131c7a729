package llm

// A Request is one call to a model.
type Request struct {
	Model       string
	System      string // the opening system prompt; later ones stay in Messages
	Messages    []Message
	Tools       []Tool
	ToolChoice  ToolChoice
	Format      *Format  // nil for free text
	Temperature *float64 // nil for the provider's default
	MaxTokens   int      // 0 for the provider's default
	// ThinkingBudget asks for reasoning of about this many tokens. With 0 the
	// provider decides.
	ThinkingBudget int
	// UnlistedTools is set on a request read from the wire if the model has more
	// tools than Tools shows: in a cache, a stored prompt or a toolset.
	UnlistedTools bool
}

// A Tool is a function that a request offers to the model.
type Tool struct {
	Name        string
	Description string
	Schema      JSON // standard JSON Schema of the arguments; empty if none was given
	Server      bool // the provider runs it, as with web search
}

// ToolChoice limits which tools the model may call. The zero value leaves it free.
type ToolChoice struct {
	Mode    ChoiceMode
	Names   []string // if set, only these may be called
	OneCall bool     // no parallel calls
}

// A ChoiceMode says whether the model must, may or must not call a tool.
type ChoiceMode string

// The choice modes.
const (
	ChoiceAuto     ChoiceMode = ""
	ChoiceNone     ChoiceMode = "none"
	ChoiceRequired ChoiceMode = "required"
)

// A Format asks for an answer in JSON.
type Format struct {
	Name   string
	Schema JSON // empty for any JSON
}

// Tool returns the offered tool with that name.
func (r Request) Tool(name string) (Tool, bool) {
	for _, tool := range r.Tools {
		if tool.Name == name {
			return tool, true
		}
	}
	return Tool{}, false
}

// ToolNames returns the names of the offered tools that the agent runs itself.
func (r Request) ToolNames() []string {
	var names []string
	for _, tool := range r.Tools {
		if !tool.Server {
			names = append(names, tool.Name)
		}
	}
	return names
}
