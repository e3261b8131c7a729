package yamldoc

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"go.yaml.in/yaml/v4"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/jsonx"
)

// A Value is a place in a [File]. A method that finds the wrong thing there
// notes a mistake and returns a zero. The zero Value is a key that was left
// out: it reads as zero too, with no mistake.
type Value struct {
	file *File
	node *yaml.Node
	name name
	line int
}

// A name is what messages call a value. It is spelled out only for a mistake.
type name struct {
	key          string
	member, item bool // if not a member, it is the file
}

func (n name) String() string {
	text := "the file"
	if n.member {
		text = display.Quote(n.key)
	}
	if n.item {
		return "an item of " + text
	}
	return text
}

// Present reports whether the value was written.
func (v Value) Present() bool { return v.node != nil }

// IsMapping reports whether the value is a mapping.
func (v Value) IsMapping() bool { return v.Present() && v.node.Kind == yaml.MappingNode }

// IsList reports whether the value is a list.
func (v Value) IsList() bool { return v.Present() && v.node.Kind == yaml.SequenceNode }

// IsScalar reports whether the value is neither a mapping nor a list.
func (v Value) IsScalar() bool { return v.Present() && v.node.Kind == yaml.ScalarNode }

// IsEmpty reports whether the value is {} or [].
func (v Value) IsEmpty() bool { return (v.IsMapping() || v.IsList()) && len(v.node.Content) == 0 }

// Name returns what messages call the value.
func (v Value) Name() string { return v.name.String() }

// Place returns the value's file and line.
func (v Value) Place() string { return v.file.name + ":" + strconv.Itoa(v.line) }

// Fail notes a mistake at the value's line.
func (v Value) Fail(format string, args ...any) {
	v.file.fail(Error{v.line, fmt.Sprintf(format, args...)})
}

// Check notes err, if there is one, as a mistake in the value.
func (v Value) Check(err error) {
	if err != nil {
		v.Fail("%s: %s", v.name, display.Line(err.Error(), 1000))
	}
}

// Want notes that the value is not what it must be.
func (v Value) Want(what string) {
	switch {
	case isBlank(v.node):
		v.Fail("%s has no value; it must be %s", v.name, what)
	case v.IsMapping():
		v.Fail("%s must be %s, not a mapping", v.name, what)
	case v.IsList():
		v.Fail("%s must be %s, not a list", v.name, what)
	default:
		v.Fail("%s must be %s, not %s", v.name, what, display.Quote(v.node.Value))
	}
}

// child returns the value at n, and notes what YAML would drop from it in silence.
func (v Value) child(n *yaml.Node, name name, line int) Value {
	n = Resolve(n)
	c := Value{v.file, n, name, line}
	if n.Style&yaml.TaggedStyle != 0 && n.ShortTag() != "!!str" {
		c.Fail("the tag %s is not supported; put text that starts with ! in quotes", display.Quote(n.ShortTag()))
	}
	if comment := n.LineComment; len(comment) > 1 && unicode.IsDigit(rune(comment[1])) && isPlain(n) {
		c.Fail("YAML reads %s as a comment; put the text in quotes, or a space after the #", display.Quote(strings.Fields(comment)[0]))
	}
	return c
}

// plainLiteral returns the JSON for unquoted text that is not a string. Only
// JSON's own spellings count, so 007, 0x1F, no and dates stay text.
func plainLiteral(text string) (string, bool) {
	switch text {
	case "null", "Null", "NULL", "~":
		return "null", true
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return strings.ToLower(text), true
	}
	if strings.IndexAny(text, "-.0123456789") != 0 {
		return "", false
	}
	if sign, fraction, ok := strings.Cut(text, "."); ok && (sign == "" || sign == "-") && strings.Trim(fraction, "0123456789") == "" {
		text = sign + "0." + fraction
	}
	return text, jsonx.Valid(text)
}

func (v Value) literal() (string, bool) {
	if !isPlain(v.node) {
		return "", false
	}
	return plainLiteral(v.node.Value)
}

// IsText reports whether the value is a string when read as JSON.
func (v Value) IsText() bool {
	if !v.IsScalar() {
		return false
	}
	_, isLiteral := v.literal()
	return !isLiteral
}

// Text returns any scalar as it was typed.
func (v Value) Text() string {
	if !v.Present() {
		return ""
	}
	if literal, _ := v.literal(); !v.IsScalar() || isBlank(v.node) || literal == "null" {
		v.Want("text (in quotes, if it looks like something else)")
		return ""
	}
	return v.node.Value
}

// Filled is [Value.Text] for text that may not be empty.
func (v Value) Filled() string {
	if !v.Present() {
		return ""
	}
	sound := v.Watch()
	text := v.Text()
	if text == "" && sound() {
		v.Fail("%s is empty", v.name)
	}
	return text
}

// Truth returns the value as a boolean, and whether it is one.
func (v Value) Truth() (truth, ok bool) {
	if !v.IsScalar() {
		return false, false
	}
	switch strings.ToLower(v.node.Value) {
	case "true", "yes", "on":
		return true, true
	case "false", "no", "off":
		return false, true
	}
	return false, false
}

// Bool reads true or false.
func (v Value) Bool() bool {
	truth, ok := v.Truth()
	if !ok && v.Present() {
		v.Want("true or false")
	}
	return truth
}

// True reads a flag that would mean nothing if it were false.
func (v Value) True() bool {
	truth, _ := v.Truth()
	if !truth && v.Present() {
		v.Want("true")
	}
	return truth
}

// Int reads a whole number in decimal.
func (v Value) Int(least int) int {
	if !v.Present() {
		return 0
	}
	n, err := strconv.ParseInt(strings.TrimSuffix(v.node.Value, ".0"), 10, 32)
	if err != nil || int(n) < least {
		v.Want(fmt.Sprintf("a whole number from %d up", least))
		return least
	}
	return int(n)
}

// Duration reads a length of time with its unit.
func (v Value) Duration() time.Duration {
	if !v.Present() {
		return 0
	}
	d, err := time.ParseDuration(v.node.Value)
	if err != nil || d < 0 {
		v.Want("a duration such as 250ms or 2s")
		return 0
	}
	return d
}

// JSON returns the value as compact JSON, with its order and every digit kept.
func (v Value) JSON() string { return string(v.appendJSON(nil)) }

func (v Value) appendJSON(out []byte) []byte {
	switch {
	case v.IsMapping():
		out = append(out, '{')
		for i, member := range v.Members() {
			if i > 0 {
				out = append(out, ',')
			}
			out = member.appendJSON(append(jsonx.AppendQuote(out, member.Key), ':'))
		}
		return append(out, '}')
	case v.IsList():
		out = append(out, '[')
		for i, item := range v.Items() {
			if i > 0 {
				out = append(out, ',')
			}
			out = item.appendJSON(out)
		}
		return append(out, ']')
	case isBlank(v.node):
		v.Fail(`%s has no value; write null or "" if that is meant, and put text with a comma in quotes`, v.name)
	}
	if literal, ok := v.literal(); ok {
		return append(out, literal...)
	}
	return jsonx.AppendQuote(out, v.node.Value)
}
