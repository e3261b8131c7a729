package anthropic

import (
	"fmt"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/claude"
)

const (
	strictVersion = "2026-10-21"
	maxToolName   = 128
	maxCacheMarks = 4
)

// refuseField answers as the API does for a field: its name, then the fault.
func refuseField(field, fault string) *wire.Breach { return wire.Refuse(field, field+": "+fault) }

func refuseTool(i int, field, fault string) *wire.Breach {
	return wire.Refuse(fmt.Sprintf("tools[%d].%s", i, field), fmt.Sprintf("tools.%d.custom.%s: %s", i, field, fault))
}

func checkRequired(r *request) *wire.Breach {
	switch {
	case r.model == "":
		return refuseField("model", "Field required")
	case !r.body.Has("messages"):
		return refuseField("messages", "Field required")
	case len(r.messages) == 0 && !r.body.Get("messages").IsArray():
		return refuseField("messages", "Input should be a valid list")
	case len(r.messages) == 0:
		return refuseField("messages", "at least one message is required")
	}
	for i, m := range r.messages {
		if m.role != roleUser && m.role != roleAssistant && m.role != roleSystem {
			return wire.Refuse(messagePlace(i)+".role", fmt.Sprintf(`messages: Unexpected role %q. Allowed roles are "user" or "assistant"`, m.role))
		}
		if !m.hasContent && m.role != roleSystem {
			return wire.Refuse(messagePlace(i)+".content", fmt.Sprintf("messages.%d.content: Input should be a valid list", i))
		}
	}
	for i, t := range r.tools {
		if t.custom && t.value.Schema == "" {
			return refuseTool(i, "input_schema", "Field required")
		}
	}
	return nil
}

func checkMaxTokens(r *request) *wire.Breach {
	if !r.body.Has("max_tokens") {
		return refuseField("max_tokens", "Field required")
	}
	return nil
}

func checkVersion(r *request) *wire.Breach {
	if r.version < strictVersion {
		return nil
	}
	if _, err := time.Parse(time.DateOnly, r.version); err != nil {
		return nil // a host's own version, such as vertex-2023-10-16, has the old behaviour
	}
	fault := "not supported in API version " + r.version
	for _, field := range []string{"temperature", "top_p", "top_k"} {
		if r.body.Has(field) {
			return refuseField(field, fault)
		}
	}
	if at, ok := r.find(func(role string, b *block) bool { return role == roleAssistant && b.kind == "document" }); ok {
		return at.refuse(": document blocks in assistant messages are " + fault)
	}
	if at, ok := r.find(func(role string, b *block) bool { return role == roleUser && b.cited }); ok {
		return at.refuse(".text.citations: citations on user text are " + fault)
	}
	return nil
}

func checkToolNames(r *request) *wire.Breach {
	for i, t := range r.tools {
		switch {
		case !t.custom:
		case !wire.IsPlainName(t.value.Name, ""):
			return refuseTool(i, "name", "String should match pattern '^[a-zA-Z0-9_-]{1,128}$'")
		case len(t.value.Name) > maxToolName:
			return refuseTool(i, "name", "String should have at most 128 characters")
		}
	}
	return nil
}

func checkCombinators(r *request) *wire.Breach {
	if i := slices.IndexFunc(r.tools, func(t *tool) bool { return t.combinator }); i >= 0 {
		return refuseTool(i, "input_schema", "input_schema does not support oneOf, allOf, or anyOf at the top level")
	}
	return nil
}

func checkUniqueTools(r *request) *wire.Breach {
	seen := make(map[string]bool, len(r.tools))
	for i, t := range r.tools {
		if seen[t.value.Name] {
			return wire.Refuse(fmt.Sprintf("tools[%d].name", i), "tools: Tool names must be unique.")
		}
		seen[t.value.Name] = t.value.Name != ""
	}
	return nil
}

func checkChoice(r *request) *wire.Breach {
	choice := r.body.Get("tool_choice")
	if choice.Get("type").Str != "tool" || r.body.Has("mcp_servers") {
		return nil
	}
	// The tools of an MCP server or of a nameless toolset are not in the request.
	name := choice.Get("name").Str
	if slices.ContainsFunc(r.offered(), func(t *tool) bool { return t.value.Name == name || t.value.Name == "" }) {
		return nil
	}
	return wire.Refuse("tool_choice.name", "Tool '"+name+"' not found in provided tools")
}

func checkForcedThinking(r *request) *wire.Breach {
	choice := r.body.Get("tool_choice").Get("type").Str
	if (choice == "any" || choice == "tool") && r.body.Get("thinking").Get("type").Str == "enabled" {
		return wire.Refuse("tool_choice", "Thinking may not be enabled when tool_choice forces tool use.")
	}
	return nil
}

func checkOutputSchema(r *request) *wire.Breach {
	field, format := r.format()
	for range claude.OpenObjects(gjson.Get(format.Raw, "schema")) {
		return refuseField(field+".schema", "For 'object' type, 'additionalProperties' must be explicitly set to false")
	}
	return nil
}

func checkCacheMarks(r *request) *wire.Breach {
	var total int
	var place string
	count := func(field string, i, marks int) {
		if total += marks; total > maxCacheMarks && place == "" {
			place = fmt.Sprintf("%s[%d]", field, i)
		}
	}
	for i, t := range r.tools {
		count("tools", i, t.cacheMarks)
	}
	for i, piece := range r.system {
		count("system", i, piece.cacheMarks)
	}
	for i, m := range r.messages {
		count("messages", i, m.cacheMarks)
	}
	if place == "" {
		return nil
	}
	return wire.Refuse(place, fmt.Sprintf("A maximum of %d blocks with cache_control may be provided. Found %d.", maxCacheMarks, total))
}
