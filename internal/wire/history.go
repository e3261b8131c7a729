package wire

import (
	"fmt"
	"slices"

	"github.com/understudy/understudy/llm"
)

// Portable returns req with a history that dialect d can be sent, wherever it
// came from. Opening system messages join the system prompt. Other dialects'
// thinking, opaque parts and native data are left out, and so are empty text
// and empty messages. Every call has an id that all providers accept, and every
// result has its call's id and name.
func Portable(req llm.Request, d llm.Dialect) llm.Request {
	LiftSystem(&req)
	history := make([]llm.Message, 0, len(req.Messages))
	var open []openCall
	for i, message := range req.Messages {
		if message.Role == llm.RoleAssistant && (i == 0 || req.Messages[i-1].Role != llm.RoleAssistant) {
			open = nil
		}
		parts := make([]llm.Part, 0, len(message.Parts))
		for j, part := range message.Parts {
			switch p := ownPart(part, d).(type) {
			case nil:
			case llm.ToolCall:
				given := p.ID
				if !portableID(given) && (given == "" || part.(llm.ToolCall).Native.Dialect != d) {
					p.ID = fmt.Sprintf("%s%d_%d", MadeUpID, i, j)
				}
				open = append(open, openCall{given, p})
				parts = append(parts, p)
			case llm.ToolResult:
				if k := slices.IndexFunc(open, func(c openCall) bool { return c.answeredBy(p) }); k >= 0 {
					p.CallID, p.Name = open[k].ID, open[k].Name
					open = slices.Delete(open, k, k+1)
				}
				parts = append(parts, p)
			default:
				parts = append(parts, p)
			}
		}
		if len(parts) > 0 {
			history = append(history, llm.Message{Role: message.Role, Parts: parts})
		}
	}
	req.Messages = history
	return req
}

// MadeUpID starts the ids that [Portable] gives to calls. A dialect that needs
// no ids leaves those out.
const MadeUpID = "call_auto_"

type openCall struct {
	givenID string
	llm.ToolCall
}

func (c openCall) answeredBy(result llm.ToolResult) bool {
	if result.CallID != "" && c.givenID != "" {
		return result.CallID == c.givenID
	}
	return result.Name == "" || result.Name == c.Name
}

func portableID(id string) bool { return len(id) <= 64 && IsPlainName(id, "") }

// IsPlainName reports whether name is not empty and holds only ASCII letters,
// digits, underscores, dashes and the characters in extra.
func IsPlainName(name, extra string) bool {
	for _, c := range []byte(name) {
		plain := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_' || c == '-'
		if !plain && !slices.Contains([]byte(extra), c) {
			return false
		}
	}
	return name != ""
}

// ownPart returns part without what belongs to other dialects, or nil if
// nothing is left.
func ownPart(part llm.Part, d llm.Dialect) llm.Part {
	switch p := part.(type) {
	case llm.Text:
		if p.Native.Foreign(d) {
			p.Native = llm.Native{}
		}
		if p.Text == "" && p.Native.Data == "" {
			return nil
		}
		return p
	case llm.Refusal:
		if p.Native.Dialect != d {
			return ownPart(llm.Text{Text: p.Text}, d)
		}
	case llm.Thinking:
		if p.Native.Foreign(d) {
			return nil
		}
	case llm.Opaque:
		if p.Native.For(d) == "" {
			return nil
		}
	case llm.ToolCall:
		if p.Native.Foreign(d) {
			p.Native = llm.Native{}
		}
		p.Arguments = Arguments(string(p.Arguments))
		return p
	}
	return part
}

// Turns merges neighbouring messages of one side, for dialects in which the
// user and the model alternate. Later system messages count as the user's, and
// results come first in their turn. The roles are RoleUser and RoleAssistant.
func Turns(messages []llm.Message) []llm.Message {
	var turns []llm.Message
	for _, message := range messages {
		role := llm.RoleUser
		if message.Role == llm.RoleAssistant {
			role = llm.RoleAssistant
		}
		if len(turns) == 0 || turns[len(turns)-1].Role != role {
			turns = append(turns, llm.Message{Role: role})
		}
		last := &turns[len(turns)-1]
		last.Parts = append(last.Parts, message.Parts...)
	}
	rank := func(part llm.Part) int {
		if _, ok := part.(llm.ToolResult); ok {
			return 0
		}
		return 1
	}
	for _, turn := range turns {
		if turn.Role == llm.RoleUser {
			slices.SortStableFunc(turn.Parts, func(a, b llm.Part) int { return rank(a) - rank(b) })
		}
	}
	return turns
}
