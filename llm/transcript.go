package llm

// A Transcript is what an agent sent and got during one run. It prints as
// readable text and marshals to JSON with one step per HTTP exchange.
type Transcript struct {
	Steps []Step `json:"steps"`
}

// A Step is one HTTP exchange. Steps share the parts of their messages, so
// treat them as read-only.
type Step struct {
	Dialect  Dialect
	Method   string
	Path     string // without the query, which may hold a key
	Status   int    // 0 if no response came
	Streamed bool
	Request  Request  // the whole conversation, also where the provider stores it; zero for Other
	Response Response // as much as arrived; zero for Other
	Error    *Error   // why the exchange gave no whole reply, or nil
}

// IsModelCall reports whether the step asked a model for a reply.
func (s Step) IsModelCall() bool { return s.Dialect != Other }

// Replied reports whether the step is a model call that got a whole reply.
func (s Step) Replied() bool { return s.IsModelCall() && s.Error == nil }

// Text returns the reply's text, without reasoning.
func (s Step) Text() string { return s.Response.Message.Text() }

// ToolCalls returns the calls in the reply, without server-side tools.
func (s Step) ToolCalls() []ToolCall { return s.Response.Message.ToolCalls() }

// Transcript returns t, so a transcript can stand wherever a mock or a
// recorder can.
func (t Transcript) Transcript() Transcript { return t }

// Usage returns the tokens of all steps together.
func (t Transcript) Usage() Usage {
	var total Usage
	for _, step := range t.Steps {
		total = total.Add(step.Response.Usage)
	}
	return total
}
