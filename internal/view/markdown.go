package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/view/behaviour"
	"github.com/understudy/understudy/llm"
)

// In Markdown all recorded text goes into code, where nothing is markup and
// nothing becomes a link or a mention.

func showMarkdown(r run) string {
	var out strings.Builder
	fmt.Fprintf(&out, "## %s\n\n%s\n", codeSpan(r.Name), r.Totals())
	if len(r.Steps) > 0 {
		out.WriteString(codeBlock("mermaid", sequenceDiagram(r)))
	}
	settings := newSettings(r)
	for _, s := range r.Steps {
		fmt.Fprintf(&out, "\n### Step %d", s.Number)
		if s.Relation != "" {
			fmt.Fprintf(&out, " (%s)", s.Relation)
		}
		out.WriteString("\n")
		if len(settings[s]) > 0 {
			fmt.Fprintf(&out, "\n<details><summary>Model, tools and settings</summary>\n%s\n</details>\n", markdownFacts(settings[s]))
		}
		out.WriteString(markdownFacts(slices.Concat(s.Edits, s.Prompt, s.Reply)))
		if tokens := s.Tokens(); tokens != "" {
			fmt.Fprintf(&out, "\nTokens: %s\n", tokens)
		}
	}
	return out.String()
}

func markdownFacts(facts []behaviour.Fact) string {
	var out strings.Builder
	for _, fact := range facts {
		out.WriteString(markdownLabel(fact.Kind, fact.Name) + codeBlock("text", factLines(fact)))
	}
	return out.String()
}

func diffMarkdown(d difference) string {
	var out strings.Builder
	fmt.Fprintf(&out, "## %s\n\n- Before: %s (%s)\n- After: %s (%s)\n",
		strings.TrimSuffix(d.verdict(), "."), codeSpan(d.a.Name), d.a.Totals(), codeSpan(d.b.Name), d.b.Totals())
	for _, row := range d.changes {
		fmt.Fprintf(&out, "\n### S%s\n", strings.TrimPrefix(heading(row), "s"))
		for _, change := range row.Changes() {
			var lines []string
			for _, l := range changedLines(change) {
				lines = append(lines, l.String())
			}
			out.WriteString(markdownLabel(change.Either().Kind, change.Either().Name) + codeBlock("diff", lines))
		}
	}
	return out.String()
}

func markdownLabel(kind llm.EntryKind, name string) string {
	if name == "" {
		return fmt.Sprintf("\n**%s**\n", kind)
	}
	return fmt.Sprintf("\n**%s** %s\n", kind, codeSpan(name))
}

func codeSpan(text string) string {
	text = oneLine(text)
	ticks := backticks(text, 1)
	if len(ticks) > 1 || text == "" {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

func codeBlock(language string, lines []string) string {
	text := strings.Join(lines, "\n")
	fence := backticks(text, 3)
	return fmt.Sprintf("\n%s%s\n%s\n%s\n", fence, language, text, fence)
}

// backticks returns a run of them that is longer than any in text.
func backticks(text string, least int) string {
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}
