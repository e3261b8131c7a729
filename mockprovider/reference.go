package mockprovider

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/llm"
)

// A template is text or JSON with references in it.
type template []segment

// A segment is literal output, or a reference and how its value is written.
type segment struct {
	literal string
	ref     *reference
	write   func(gjson.Result) string
}

// A reference is ${root} or ${root.path}.
type reference struct{ root, path string }

var roots = []string{"result", "args", "user"}

func (r reference) String() string {
	return display.Line("${"+strings.TrimSuffix(r.root+"."+r.path, ".")+"}", 200)
}

func asPlainText(value gjson.Result) string {
	if value.Type == gjson.String {
		return value.Str
	}
	return value.Raw
}

func asJSONValue(value gjson.Result) string { return value.Raw }

func insideJSONString(value gjson.Result) string { return jsonx.Escape(asPlainText(value)) }

func parseTextTemplate(text string) (template, error) {
	var parsed template
	for {
		before, rest, found := strings.Cut(text, "${")
		if !found {
			if text != "" {
				parsed = append(parsed, segment{literal: text})
			}
			return parsed, nil
		}
		if strings.HasSuffix(before, "$") {
			parsed, text = append(parsed, segment{literal: before + "{"}), rest
			continue
		}
		if before != "" {
			parsed = append(parsed, segment{literal: before})
		}
		ref, after, err := parseReference(rest)
		if err != nil {
			return nil, err
		}
		parsed, text = append(parsed, segment{ref: &ref, write: asPlainText}), after
	}
}

// parseReference reads up to the closing brace. A gjson path may hold braces of its own.
func parseReference(text string) (ref reference, rest string, err error) {
	depth := 1
	end := strings.IndexFunc(text, func(c rune) bool {
		switch c {
		case '{':
			depth++
		case '}':
			depth--
		}
		return depth == 0
	})
	if end < 0 {
		return ref, "", fmt.Errorf("the reference %s is not closed; write $${ for a literal ${", display.Quote("${"+text))
	}
	ref.root, ref.path, _ = strings.Cut(strings.TrimSpace(text[:end]), ".")
	for _, root := range roots {
		if ref.root == root {
			return ref, text[end+1:], nil
		}
	}
	return ref, "", fmt.Errorf("%s must start with result, args or user (write $${ for a literal ${)%s", ref, display.Suggest(ref.root, roots))
}

// parseJSONTemplate finds the references in the string values of compact JSON.
func parseJSONTemplate(text string) (template, error) {
	var parsed template
	for strings.Contains(text, "${") {
		start := strings.IndexByte(text, '"')
		token := gjson.Parse(text[start:])
		end := start + len(token.Raw)
		isKey := strings.HasPrefix(text[end:], ":")
		if isKey || !strings.Contains(token.Str, "${") {
			parsed, text = append(parsed, segment{literal: text[:end]}), text[end:]
			continue
		}
		inner, err := parseTextTemplate(token.Str)
		if err != nil {
			return nil, err
		}
		parsed = append(append(parsed, segment{literal: text[:start]}), inner.quoted()...)
		text = text[end:]
	}
	return append(parsed, segment{literal: text}), nil
}

// quoted turns a text template into one that writes a JSON value.
func (t template) quoted() template {
	if len(t) == 1 && t[0].ref != nil {
		return template{{ref: t[0].ref, write: asJSONValue}}
	}
	quoted := template{{literal: `"`}}
	for _, s := range t {
		quoted = append(quoted, segment{jsonx.Escape(s.literal), s.ref, insideJSONString})
	}
	return append(quoted, segment{literal: `"`})
}

func (t template) toolReference() (reference, bool) {
	for _, s := range t {
		if s.ref != nil && s.ref.root != "user" {
			return *s.ref, true
		}
	}
	return reference{}, false
}

// A scope is what references can read.
type scope struct {
	request  llm.Request
	answered *llm.Answered // nil if the latest message holds no result
}

func (t template) fill(from scope) (string, error) {
	if len(t) == 1 && t[0].ref == nil {
		return t[0].literal, nil
	}
	var out strings.Builder
	for _, s := range t {
		out.WriteString(s.literal)
		if s.ref != nil {
			value, err := from.read(*s.ref)
			if err != nil {
				return "", fmt.Errorf("%s has no value: %w", s.ref, err)
			}
			out.WriteString(s.write(value))
		}
	}
	return out.String(), nil
}

func (s scope) read(ref reference) (gjson.Result, error) {
	var source, what string
	switch {
	case ref.root == "user":
		source, what = s.userText(), "the user's text"
	case s.answered == nil:
		return gjson.Result{}, errors.New("the latest message holds no tool result")
	case ref.root == "args":
		source, what = string(s.answered.Call.Arguments), "the call to "+s.answered.Call.Name
	case s.answered.Result.IsError:
		source, what = s.answered.Result.Content, "the error from "+s.answered.Call.Name
	default:
		source, what = s.answered.Result.Content, "the result of "+s.answered.Call.Name
	}
	isJSON := jsonx.Valid(source)
	switch {
	case ref.path == "" && (ref.root == "user" || !isJSON):
		return gjson.Result{Type: gjson.String, Str: source, Raw: jsonx.Quote(source)}, nil
	case ref.path == "":
		return gjson.Parse(strings.TrimSpace(source)), nil
	case !isJSON:
		return gjson.Result{}, fmt.Errorf("%s is not JSON: %s; ${%s} reads it whole", what, display.Quote(source), ref.root)
	}
	value := gjson.Get(source, ref.path)
	if !value.Exists() {
		return value, fmt.Errorf("%s has no %s: %s", what, display.Quote(ref.path), display.Line(source, 300))
	}
	return value, nil
}

// userText returns what the user last wrote, however many tool rounds ago.
func (s scope) userText() string {
	for req := s.request; len(req.Messages) > 0; req.Messages = req.Messages[:len(req.Messages)-1] {
		if last := req.Messages[len(req.Messages)-1]; last.Role == llm.RoleUser && last.Text() != "" {
			return req.Latest().Text
		}
	}
	return ""
}
