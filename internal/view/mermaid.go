package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/view/behaviour"
	"github.com/understudy/understudy/llm"
)

const (
	longestLabel = 60
	// Mermaid refuses a text of more than 50,000 characters, and nobody reads one near that.
	longestDiagram = 12_000
)

// sequenceDiagram returns the lines of a Mermaid diagram of the run.
func sequenceDiagram(r run) []string {
	lines := []string{"sequenceDiagram", "    participant Agent", "    participant Model"}
	size := 0
	for _, s := range r.Steps {
		for _, fact := range slices.Concat(s.Prompt, s.Reply) {
			if size > longestDiagram {
				return append(lines, fmt.Sprintf("    Note over Agent: cut short at step %d of %d", s.Number, len(r.Steps)))
			}
			if line := arrow(s, fact); line != "" {
				lines, size = append(lines, "    "+line), size+len(line)
			}
		}
	}
	return lines
}

// arrow returns "" for a fact that the diagram leaves out.
func arrow(s *behaviour.Step, f behaviour.Fact) string {
	label := mermaidText(strings.TrimSpace(f.Name + " " + f.Text))
	switch f.Kind {
	case llm.EntryUser:
		return "Agent->>Model: " + label
	case llm.EntryText, behaviour.KindAnswer:
		return "Model-->>Agent: " + label
	case llm.EntryCall:
		return "Model-->>Agent: call " + label
	case llm.EntryResult:
		return "Agent->>Model: result " + label
	case llm.EntryToolError:
		return "Agent->>Model: error from " + label
	case llm.EntryRefusal, llm.EntryStop, llm.EntryFailure:
		if s.IsModelCall() {
			return fmt.Sprintf("Model--xAgent: %s %s", f.Kind, label)
		}
		return "HTTP--xAgent: " + label
	case llm.EntryHTTP:
		return "Agent->>HTTP: " + label
	case llm.EntryOpaque:
		return "Model->>Model: " + label
	default:
		return ""
	}
}

// mermaidText writes all but plain characters as entities. Mermaid gives a
// meaning to much punctuation, and its grammar changes between versions.
func mermaidText(text string) string {
	var out strings.Builder
	for _, r := range display.Line(text, longestLabel) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .,?!'_-/…", r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return cmp.Or(out.String(), "(empty)")
}
