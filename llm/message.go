package llm

import "strings"

// A Role says who wrote a message.
type Role string

// The roles. RoleTool marks a message that holds only tool results; a RoleUser
// message may hold results too, beside text.
const (
	RoleSystem    Role = "system"
	RoleUser      Role = "user"
	RoleAssistant Role = "assistant"
	RoleTool      Role = "tool"
)

// A Message is one entry of a conversation.
type Message struct {
	Role  Role
	Parts []Part
}

// UserMessage returns a message in which the user says text.
func UserMessage(text string) Message { return Message{RoleUser, []Part{Text{Text: text}}} }

// AssistantMessage returns a message in which the model says text.
func AssistantMessage(text string) Message { return Message{RoleAssistant, []Part{Text{Text: text}}} }

// Text returns the message's text parts, joined. Thinking is not text.
func (m Message) Text() string {
	pieces := make([]string, 0, 4)
	for _, part := range m.Parts {
		if text, ok := part.(Text); ok {
			pieces = append(pieces, text.Text)
		}
	}
	return strings.Join(pieces, "")
}

// ToolCalls returns the calls that the message asks the agent to run.
func (m Message) ToolCalls() []ToolCall { return PartsOf[ToolCall](m) }

// PartsOf returns the parts of type P in the messages, in order.
func PartsOf[P Part](messages ...Message) []P {
	var found []P
	for _, message := range messages {
		for _, part := range message.Parts {
			if p, ok := part.(P); ok {
				found = append(found, p)
			}
		}
	}
	return found
}

// A Part is one of [Text], [Thinking], [Refusal], [Media], [ToolCall],
// [ToolResult] and [Opaque], always as a value.
type Part interface{ partType() string }

// Text is text written for the reader.
type Text struct {
	Text   string
	Native Native
}

// Thinking is the model's reasoning. It is never part of the answer.
type Thinking struct {
	Text      string
	Signature string // the provider's seal; for redacted thinking, the encrypted content
	Redacted  bool
	Native    Native // its Dialect says who signed
}

// A Refusal is the model's explanation for declining, in dialects that keep it
// apart from text.
type Refusal struct {
	Text   string
	Native Native
}

// Media is an image, a sound or a document, inline or by address.
type Media struct {
	MIMEType string `json:"mime_type,omitempty"`
	Base64   string `json:"base64,omitempty"`
	URL      string `json:"url,omitempty"`
}

// A ToolCall asks the agent to run one of its tools.
type ToolCall struct {
	ID        string // empty in dialects that pair calls and results by name
	Name      string
	Arguments JSON // "{}" when the model sent none
	Native    Native
}

// A ToolResult answers a [ToolCall].
type ToolResult struct {
	CallID  string
	Name    string // empty in dialects that pair calls and results by id
	Content string // JSON or plain text
	Media   []Media
	IsError bool
	// Unflagged means that the dialect has no error flag and Content does not
	// look like an error, so a false IsError proves nothing.
	Unflagged bool
}

// Opaque is a part with no meaning outside its dialect, such as a server-side
// tool call. It goes back to that dialect unchanged.
type Opaque struct {
	Kind   string // the dialect's name for it
	Native Native
}

func (Text) partType() string       { return "text" }
func (Thinking) partType() string   { return "thinking" }
func (Refusal) partType() string    { return "refusal" }
func (Media) partType() string      { return "media" }
func (ToolCall) partType() string   { return "tool_call" }
func (ToolResult) partType() string { return "tool_result" }
func (Opaque) partType() string     { return "opaque" }
