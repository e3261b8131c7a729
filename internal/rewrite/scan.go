package rewrite

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/understudy/understudy/internal/jsonx"
)

// A scope is an object or array.
type scope struct {
	parent   *scope
	key      string // of the member whose value it is; empty for an array's item
	isArray  bool
	position int    // among its array's items
	items    int    // how many commas it has had
	identity string // what the object says of itself, such as its index
	holder   string // the key that its items answer to
}

// A token is a string, key or number, with its place in the document.
type token struct {
	Text
	start, end int // without the quotes
	position   int // among its array's items
}

// maxDepth bounds the work per token. Text that lies deeper is still found.
const maxDepth = 64

// scan visits the tokens of raw, a value of the member key within outer. Unlike
// a JSON parser it accepts anything, since streams and arguments get cut off.
func scan(raw, key string, outer *scope, visit func(token)) {
	in := outer
	depth := 0
	for i := 0; i < len(raw); i++ {
		switch c := raw[i]; {
		case c == '{' || c == '[':
			if depth++; depth <= maxDepth {
				in = in.open(key, c == '[')
			}
		case (c == '}' || c == ']') && depth > 0:
			if depth--; depth < maxDepth {
				key, in = in.holder, in.parent
			}
		case c == ',' && depth > 0:
			in.items++
		case c == '"':
			end := closingQuote(raw, i+1)
			tok := token{Text{Value: unescape(raw[i+1 : end]), Kind: String, Key: key, scope: in}, i + 1, end, in.nextPosition()}
			if firstNonSpace(raw[min(end+1, len(raw)):]) == ':' {
				key, tok.Kind, tok.Key = tok.Value, Key, ""
			}
			visit(tok)
			i = end
		case c == '-' || isDigit(c):
			end := len(raw) - len(strings.TrimLeft(raw[i:], "+-.0123456789eE"))
			if i == 0 || !IsWord(raw[i-1]) && (end == len(raw) || !IsWord(raw[end])) {
				visit(token{Text{Value: raw[i:end], Kind: Number, Key: key, scope: in}, i, end, in.nextPosition()})
			}
			i = end - 1
		}
	}
}

func (s *scope) open(key string, isArray bool) *scope {
	child := &scope{parent: s, key: key, holder: key, isArray: isArray, position: s.nextPosition()}
	if s != nil && s.isArray {
		child.key = ""
	}
	return child
}

func (s *scope) nextPosition() int {
	if s == nil || !s.isArray {
		return 0
	}
	return s.items
}

// firstNonSpace returns 0 for a text that has none.
func firstNonSpace(s string) byte {
	for _, c := range []byte(s) {
		if c != ' ' && c != '\t' && c != '\r' && c != '\n' {
			return c
		}
	}
	return 0
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// IsWord reports whether c is an ASCII letter or digit.
func IsWord(c byte) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' }

// closingQuote returns where the string that starts at start ends.
func closingQuote(raw string, start int) int {
	for i := start; ; i++ {
		n := strings.IndexByte(raw[i:], '"')
		if n < 0 {
			return len(raw)
		}
		i += n
		if backslashes := i - start - len(strings.TrimRight(raw[start:i], `\`)); backslashes%2 == 0 {
			return i
		}
	}
}

func unescape(s string) string {
	plain, _, found := strings.Cut(s, `\`)
	if !found {
		return s
	}
	text := make([]byte, 0, len(s))
	for found {
		r, width := readEscape(s[len(plain):])
		text = utf8.AppendRune(append(text, plain...), r)
		s = s[len(plain)+width:]
		plain, _, found = strings.Cut(s, `\`)
	}
	return string(append(text, s...))
}

// readEscape reads the escape that s starts with. A broken one is a backslash.
func readEscape(s string) (r rune, width int) {
	if len(s) > 1 {
		if i := strings.IndexByte(`"\/bfnrt`, s[1]); i >= 0 {
			return rune("\"\\/\b\f\n\r\t"[i]), 2
		}
	}
	r, ok := readCodeUnit(s)
	if !ok {
		return '\\', 1
	}
	if !utf16.IsSurrogate(r) {
		return r, 6
	}
	low, _ := readCodeUnit(s[6:])
	if r = utf16.DecodeRune(r, low); r == utf8.RuneError {
		return r, 6
	}
	return r, 12
}

func readCodeUnit(s string) (rune, bool) {
	if len(s) < 6 || s[:2] != `\u` {
		return 0, false
	}
	unit, err := strconv.ParseUint(s[2:6], 16, 16)
	return rune(unit), err == nil
}

// encode turns sorted edits to the token's value into edits to its document.
func (t token) encode(raw string, edits []Edit) []Edit {
	if len(edits) == 0 {
		return nil
	}
	if t.Kind == Number {
		value := Apply(t.Value, edits)
		if value == "" || value[0] != '-' && !isDigit(value[0]) || !jsonx.Valid(value) {
			value = jsonx.Quote(value)
		}
		return []Edit{{t.start, t.end, value}}
	}
	at, read := t.start, 0
	locate := func(offset int) int {
		for read < offset {
			size, width := 1, 1
			if t.Kind != Plain && raw[at] == '\\' {
				var r rune
				r, width = readEscape(raw[at:t.end])
				size = utf8.RuneLen(r)
			}
			at, read = at+width, read+size
		}
		return at
	}
	encoded := make([]Edit, len(edits))
	for i, edit := range edits {
		if t.Kind != Plain {
			edit.With = jsonx.Escape(edit.With)
		}
		encoded[i] = Edit{locate(edit.Start), locate(edit.End), edit.With}
	}
	return encoded
}
