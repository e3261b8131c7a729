package llm

type stepJSON struct {
	Dialect     Dialect      `json:"dialect"`
	Method      string       `json:"method,omitempty"`
	Path        string       `json:"path,omitempty"`
	Status      int          `json:"status"`
	Streamed    bool         `json:"streamed,omitempty"`
	Model       string       `json:"model,omitempty"`
	User        string       `json:"user,omitempty"`
	ToolResults []resultJSON `json:"tool_results,omitempty"`
	Text        string       `json:"text"`
	ToolCalls   []callJSON   `json:"tool_calls"`
	Stop        StopReason   `json:"stop_reason,omitempty"`
	Usage       Usage        `json:"usage"`
	Error       *Error       `json:"error,omitempty"`
}

type callJSON struct {
	Name      string `json:"name"`
	Arguments JSON   `json:"arguments"`
}

type resultJSON struct {
	Name    string `json:"name"`
	Content string `json:"content"`
	IsError bool   `json:"is_error,omitempty"`
}

// MarshalJSON writes an empty list of steps as [], not null.
func (t Transcript) MarshalJSON() ([]byte, error) {
	return marshal(map[string][]Step{"steps": append([]Step{}, t.Steps...)})
}

// MarshalJSON writes the step's latest message and its reply. The history is
// left out, since earlier steps hold it.
func (s Step) MarshalJSON() ([]byte, error) {
	latest := s.Request.Latest()
	out := stepJSON{
		Dialect: s.Dialect, Method: s.Method, Path: s.Path, Status: s.Status, Streamed: s.Streamed,
		Model: s.Request.Model, User: latest.Text, Text: s.Text(), ToolCalls: []callJSON{},
		Stop: s.Response.Stop, Usage: s.Response.Usage, Error: s.Error,
	}
	for _, answered := range latest.Results {
		out.ToolResults = append(out.ToolResults, resultJSON{answered.Call.Name, answered.Result.Content, answered.Result.IsError})
	}
	for _, call := range s.ToolCalls() {
		out.ToolCalls = append(out.ToolCalls, callJSON{call.Name, call.Arguments})
	}
	return marshal(out)
}
