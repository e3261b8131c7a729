package wire

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/llm"
)

// Arguments returns a call's arguments as they were written, or {} for none.
func Arguments(text string) llm.JSON {
	if strings.TrimSpace(text) == "" {
		return "{}"
	}
	return llm.JSON(text)
}

// ObjectArguments returns arguments for a dialect that carries them as an
// object, and so cannot carry broken ones.
func ObjectArguments(arguments llm.JSON) llm.JSON {
	if !jsonx.IsObject(string(arguments)) {
		return "{}"
	}
	return arguments
}

// ReportsError reports whether content is a JSON object whose "error" is set.
// Null, false and "" are how APIs say that there was no error.
func ReportsError(content string) bool {
	value := gjson.Parse(content)
	if !value.IsObject() || !strings.Contains(content, `"error"`) {
		return false
	}
	switch value.Get("error").Raw {
	case "", "null", "false", `""`:
		return false
	}
	return jsonx.Valid(content)
}

// UnflaggedResult reads a result in a dialect that has no error flag.
func UnflaggedResult(callID, name, content string) llm.ToolResult {
	failed := ReportsError(content)
	return llm.ToolResult{CallID: callID, Name: name, Content: content, IsError: failed, Unflagged: !failed}
}

// UnflaggedContent writes a result for a dialect that has no error flag.
func UnflaggedContent(result llm.ToolResult) string {
	if result.IsError && !ReportsError(result.Content) {
		return `{"error":` + jsonx.Quote(cmp.Or(result.Content, "error")) + `}` // "" would say that there was none
	}
	return result.Content
}

// InputRole returns the role of a message from the agent's side with these parts.
func InputRole(parts []llm.Part) llm.Role {
	for _, part := range parts {
		if _, ok := part.(llm.ToolResult); !ok {
			return llm.RoleUser
		}
	}
	if len(parts) == 0 {
		return llm.RoleUser
	}
	return llm.RoleTool
}

// LiftSystem moves the system messages that open a conversation into req.System.
func LiftSystem(req *llm.Request) {
	for len(req.Messages) > 0 && req.Messages[0].Role == llm.RoleSystem {
		for _, text := range llm.PartsOf[llm.Text](req.Messages[0]) {
			req.System = JoinSystem(req.System, text.Text)
		}
		req.Messages = req.Messages[1:]
	}
}

// JoinSystem joins two pieces of a system prompt.
func JoinSystem(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "\n\n" + second
}

// ParseMedia reads a data URL or an address.
func ParseMedia(address string) llm.Media {
	if rest, ok := strings.CutPrefix(address, "data:"); ok {
		if mimeType, data, ok := strings.Cut(rest, ";base64,"); ok {
			return llm.Media{MIMEType: mimeType, Base64: data}
		}
	}
	return llm.Media{URL: address}
}

// MediaURL is the reverse of [ParseMedia].
func MediaURL(media llm.Media) string {
	if media.URL != "" {
		return media.URL
	}
	return "data:" + media.MIMEType + ";base64," + media.Base64
}
