package foreign

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

// Nearly all of a go-vcr file is JSON on long lines, which the YAML parser goes
// through a character at a time. So it is given the file with a stand-in for
// each. If they all come back inside texts, the JSON is put back there. In any
// doubt the parser gets the file as it is.

const (
	standIn      = "\uE000" // on both sides of a number
	shortestLift = 128
)

// A lifting is a file with the JSON taken out of its lines.
type lifting struct {
	rest   []byte
	pieces [][]byte
	next   int // the piece to put back
}

// lift reports false if there is too little to gain.
func lift(data []byte) (*lifting, bool) {
	l := new(lifting)
	var starts []int
	end, left := 0, len(data)
	for line := range bytes.Lines(data) {
		start := end
		if end += len(line); len(line) < shortestLift {
			continue
		}
		from, to := bytes.IndexByte(line, '{'), bytes.LastIndexByte(line, '}')+1
		if from >= 0 && to-from >= shortestLift && (line[from+1] == '"' || line[from+1] == '\\') && isPrintable(line[from:to]) {
			l.pieces, starts, left = append(l.pieces, line[from:to]), append(starts, start+from), left-(to-from)
		}
	}
	if left > len(data)/2 {
		return nil, false
	}
	done := 0
	for i, start := range starts {
		l.rest = append(append(l.rest, data[done:start]...), standIn+strconv.Itoa(i)+standIn...)
		done = start + len(l.pieces[i])
	}
	l.rest = append(l.rest, data[done:]...)
	// The file itself must hold no stand-in, nor an escape for one.
	return l, bytes.Count(l.rest, []byte(standIn)) == 2*len(l.pieces) && !standInEscape().Match(l.rest)
}

// isPrintable reports text that YAML allows, and in which it sees no line break.
func isPrintable(text []byte) bool {
	for i := 0; i < len(text); i++ {
		if text[i]-' ' < 0x7F-' ' {
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		if r < 0xA0 || size == 1 || r == '\u2028' || r == '\u2029' || r == '\uFEFF' || r == 0xFFFE || r == 0xFFFF {
			return false
		}
		i += size - 1
	}
	return true
}

// restore puts the JSON back in a tree, and reports whether that is certain to
// give the tree of the whole file.
func (l *lifting) restore(root *yaml.Node) bool {
	return root != nil && l.restoreIn(root) && l.next == len(l.pieces)
}

func (l *lifting) restoreIn(n *yaml.Node) bool {
	for i, child := range n.Content {
		isKey := n.Kind == yaml.MappingNode && i%2 == 0 // which may not be long
		if isKey && (child.Kind != yaml.ScalarNode || strings.Contains(child.Value, standIn)) || !l.restoreIn(child) {
			return false
		}
	}
	if n.Kind == yaml.AliasNode {
		return false // it would repeat what the limit on aliases has not counted
	}
	if !strings.Contains(n.Value, standIn) {
		return true
	}
	parts := strings.Split(n.Value, standIn)
	for i := 1; i < len(parts); i += 2 {
		if i+1 == len(parts) || l.next == len(l.pieces) || parts[i] != strconv.Itoa(l.next) {
			return false
		}
		var ok bool
		if parts[i], ok = unquote(string(l.pieces[l.next]), n.Style&^yaml.TaggedStyle); !ok {
			return false
		}
		l.next++
	}
	if n.Value = parts[1]; len(parts) > 3 || parts[0]+parts[2] != "" {
		n.Value = strings.Join(parts, "")
	}
	return true
}

// unquote reads a piece of a text in the given style, or reports false.
func unquote(piece string, style yaml.Style) (string, bool) {
	switch style {
	case yaml.LiteralStyle:
		return piece, true
	case yaml.SingleQuotedStyle:
		text := strings.ReplaceAll(piece, "''", "'")
		return text, strings.Count(piece, "'") == 2*(len(piece)-len(text))
	case yaml.DoubleQuotedStyle:
		text, err := strconv.Unquote(`"` + piece + `"`)
		return text, err == nil && !byteEscape().MatchString(piece)
	default:
		return "", false
	}
}

var (
	standInEscape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\(u|U0000)[Ee]000`) })
	// byteEscape finds the only escapes that Go accepts and reads otherwise than YAML.
	byteEscape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\[x0-7]`) })
)
