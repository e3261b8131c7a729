package llm

import (
	"encoding/json"
	"fmt"
)

// messageJSON is the stored form of a message. History dumps use it, so a
// field may be added but never renamed.
type messageJSON struct {
	Role  Role       `json:"role"`
	Parts []partJSON `json:"parts"`
}

// partJSON keeps arguments and native data as strings, because they must come
// back byte for byte and may be invalid.
type partJSON struct {
	Type       string  `json:"type"`
	Kind       string  `json:"kind,omitempty"`
	ID         string  `json:"id,omitempty"`
	Name       string  `json:"name,omitempty"`
	Text       string  `json:"text,omitempty"`
	Arguments  string  `json:"arguments,omitempty"`
	Signature  string  `json:"signature,omitempty"`
	Redacted   bool    `json:"redacted,omitempty"`
	IsError    bool    `json:"is_error,omitempty"`
	Unflagged  bool    `json:"unflagged,omitempty"`
	Media      []Media `json:"media,omitempty"`
	Dialect    Dialect `json:"dialect,omitempty"`
	NativeData string  `json:"native,omitempty"`
}

// MarshalJSON writes the message with a "type" on each part.
func (m Message) MarshalJSON() ([]byte, error) {
	stored := messageJSON{Role: m.Role, Parts: make([]partJSON, len(m.Parts))}
	for i, part := range m.Parts {
		var p partJSON
		var native Native
		switch part := part.(type) {
		case Text:
			p.Text, native = part.Text, part.Native
		case Refusal:
			p.Text, native = part.Text, part.Native
		case Thinking:
			p.Text, p.Signature, p.Redacted, native = part.Text, part.Signature, part.Redacted, part.Native
		case Media:
			p.Media = []Media{part}
		case ToolCall:
			p.ID, p.Name, p.Arguments, native = part.ID, part.Name, string(part.Arguments), part.Native
		case ToolResult:
			p.ID, p.Name, p.Text, p.Media = part.CallID, part.Name, part.Content, part.Media
			p.IsError, p.Unflagged = part.IsError, part.Unflagged
		case Opaque:
			p.Kind, native = part.Kind, part.Native
		default:
			return nil, fmt.Errorf("parts[%d] is a %T; parts are values such as llm.Text", i, part)
		}
		p.Type, p.Dialect, p.NativeData = part.partType(), native.Dialect, string(native.Data)
		stored.Parts[i] = p
	}
	return marshal(stored)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (m *Message) UnmarshalJSON(data []byte) error {
	var stored messageJSON
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	switch stored.Role {
	case RoleSystem, RoleUser, RoleAssistant, RoleTool:
	default:
		return fmt.Errorf("unknown role %q; use system, user, assistant or tool", stored.Role)
	}
	*m = Message{Role: stored.Role}
	for i, p := range stored.Parts {
		part, err := p.part()
		if err != nil {
			return fmt.Errorf("parts[%d]: %w", i, err)
		}
		m.Parts = append(m.Parts, part)
	}
	return nil
}

func (p partJSON) part() (Part, error) {
	native := Native{p.Dialect, JSON(p.NativeData)}
	switch p.Type {
	case "text":
		return Text{p.Text, native}, nil
	case "refusal":
		return Refusal{p.Text, native}, nil
	case "thinking":
		return Thinking{p.Text, p.Signature, p.Redacted, native}, nil
	case "media":
		if len(p.Media) != 1 {
			return nil, fmt.Errorf("a media part holds one item, not %d", len(p.Media))
		}
		return p.Media[0], nil
	case "tool_call":
		return ToolCall{p.ID, p.Name, JSON(p.Arguments), native}, nil
	case "tool_result":
		return ToolResult{p.ID, p.Name, p.Text, p.Media, p.IsError, p.Unflagged}, nil
	case "opaque":
		return Opaque{p.Kind, native}, nil
	}
	return nil, fmt.Errorf("unknown part type %q", p.Type)
}
