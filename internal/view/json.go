package view

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/llm"
)

type differenceJSON struct {
	Changed bool      `json:"changed"`
	A       runJSON   `json:"a"`
	B       runJSON   `json:"b"`
	Steps   []rowJSON `json:"steps"`
}

type runJSON struct {
	Name      string    `json:"name"`
	Steps     int       `json:"steps"`
	ToolCalls int       `json:"tool_calls"`
	Usage     llm.Usage `json:"usage"`
}

type rowJSON struct {
	Status  status       `json:"status"`
	A       int          `json:"a,omitempty"`
	B       int          `json:"b,omitempty"`
	Changes []changeJSON `json:"changes"`
}

type changeJSON struct {
	Kind llm.EntryKind `json:"kind"`
	Name string        `json:"name,omitempty"`
	A    *string       `json:"a,omitempty"`
	B    *string       `json:"b,omitempty"`
}

func diffJSON(w io.Writer, d difference) error {
	summary := func(r run) runJSON { return runJSON{r.Name, len(r.Steps), r.Calls, r.Usage} }
	out := differenceJSON{len(d.changes) > 0, summary(d.a), summary(d.b), []rowJSON{}}
	for _, row := range d.changes {
		step := rowJSON{Status: statusOf(row)}
		if row.A != nil {
			step.A = row.A.Number
		}
		if row.B != nil {
			step.B = row.B.Number
		}
		for _, p := range row.Changes() {
			change := changeJSON{Kind: p.Either().Kind, Name: p.Either().Name}
			if p.A != nil {
				change.A = &p.A.Text
			}
			if p.B != nil {
				change.B = &p.B.Text
			}
			step.Changes = append(step.Changes, change)
		}
		out.Steps = append(out.Steps, step)
	}
	return writeJSON(w, out)
}

// writeJSON also escapes the controls that JSON allows and a terminal acts on.
func writeJSON(w io.Writer, v any) error {
	text, err := jsonx.MarshalValue(v)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w) // keeps the first error for Flush
	for text = indentJSON(text); ; {
		at := strings.IndexFunc(text, func(r rune) bool { return r > '~' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) })
		if at < 0 {
			_, _ = out.WriteString(text)
			_ = out.WriteByte('\n')
			return out.Flush()
		}
		r, size := utf8.DecodeRuneInString(text[at:])
		_, _ = fmt.Fprintf(out, `%s\u%04x`, text[:at], r)
		text = text[at+size:]
	}
}

// indentJSON returns any other text as it is, and so too JSON that is nested so
// deeply that the margins would dwarf it.
func indentJSON(text string) string {
	var out bytes.Buffer
	if tooDeep(text) || json.Indent(&out, []byte(text), "", "  ") != nil {
		return text
	}
	return out.String()
}

func tooDeep(text string) bool {
	const deepest = 64
	depth, quoted := 0, false
	for i := 0; i < len(text) && depth <= deepest; i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case !quoted && (c == '{' || c == '['):
			depth++
		case !quoted && (c == '}' || c == ']'):
			depth--
		}
	}
	return depth > deepest
}
