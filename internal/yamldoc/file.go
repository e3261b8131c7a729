package yamldoc

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	shownMistakes = 10      // bounds the report on one file
	maxFailures   = 1000    // past this, the rest of the file is not read
	aliasedValues = 100_000 // a value that is read costs far more than its text
)

// A File gathers the mistakes that turn up as its values are read.
type File struct {
	name     string
	mistakes []Error
	failures int // with those that were not kept
}

// Open parses a file that a person wrote: JSON if its name says so, else YAML.
func Open(name string, data []byte, maxDepth int) (Value, error) {
	root, err := parseText(name, data, maxDepth)
	if err == nil && root == nil {
		err = errors.New("the file is empty")
	}
	if err == nil && countValues(root) > len(data)+aliasedValues {
		err = fmt.Errorf("aliases expand the file past the limit of %d values more than it has bytes", aliasedValues)
	}
	if err != nil {
		return Value{}, InFile(name, err)
	}
	return Root(name, root), nil
}

// countValues counts n as its aliases expand it, which parsing has bounded.
func countValues(n *yaml.Node) int {
	count := 1
	for _, child := range Resolve(n).Content {
		count += countValues(child)
	}
	return count
}

// Root returns a tree that is already in memory as the file with that name.
func Root(name string, root *yaml.Node) Value {
	return Value{file: &File{name: name}, node: root, line: root.Line}
}

func parseText(name string, data []byte, maxDepth int) (*yaml.Node, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	if notText(data) {
		return nil, ErrorAt(1+slices.IndexFunc(splitLines(data), notText), "the text is not UTF-8; save the file as UTF-8")
	}
	parse := ParseYAML
	if strings.EqualFold(filepath.Ext(name), ".json") {
		parse = ParseJSON
	}
	root, err := parse(data, maxDepth)
	if err == nil {
		return root, nil
	}
	lines := splitLines(data)
	if fault, ok := errors.AsType[*Error](err); ok && fault.Line <= len(lines) && strings.HasPrefix(fault.Cause, "invalid ") {
		fault.Cause += syntaxHint(fault, lines)
	}
	return nil, BlameConflict(data, err)
}

func notText(data []byte) bool { return !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 }

func splitLines(data []byte) [][]byte { return bytes.Split(data, []byte("\n")) }

// syntaxHint names the usual causes of a syntax error.
func syntaxHint(fault *Error, lines [][]byte) string {
	misplacedSpace := regexp.MustCompile(`(^ *-?|:)\x{a0}`)
	line := string(lines[fault.Line-1])
	before, _, hasReference := strings.Cut(line, "${")
	for number := max(fault.Line-1, 1); number <= fault.Line; number++ { // the parser may notice a line late
		if misplacedSpace.Match(lines[number-1]) {
			return fmt.Sprintf("; line %d has a no-break space where a plain space belongs", number)
		}
	}
	switch {
	case strings.HasPrefix(line, "```"):
		return "; remove the Markdown fence"
	case strings.Contains(fault.Cause, "JSON: invalid character '/'"):
		return "; JSON has no comments, but YAML has"
	case strings.Contains(fault.Cause, "JSON: invalid character ','"):
		return "; remove the extra comma"
	case strings.HasPrefix(fault.Cause, "invalid JSON"):
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		return "; indent with spaces, not tabs"
	case hasReference && strings.ContainsAny(before, "{["):
		return `; inside { } or [ ], put a reference in quotes: "${...}"`
	case strings.Count(line, ": ") > 1:
		return `; put text that holds ": " in quotes`
	}
	return ""
}

func (f *File) fail(mistake Error) {
	f.failures++
	if len(f.mistakes) < shownMistakes && !slices.Contains(f.mistakes, mistake) { // an alias repeats its mistakes
		f.mistakes = append(f.mistakes, mistake)
	}
}

func (f *File) hopeless() bool { return f.failures > maxFailures }

// Err returns the mistakes found so far in the value's file, by line, or nil.
func (v Value) Err() error {
	var errs []error
	for _, mistake := range slices.SortedStableFunc(slices.Values(v.file.mistakes), func(a, b Error) int { return cmp.Compare(a.Line, b.Line) }) {
		errs = append(errs, InFile(v.file.name, &mistake))
	}
	return errors.Join(errs...)
}

// Watch returns a function that reports whether the file has had no further
// mistake. With it, a reader leaves out the errors that only follow from one.
func (v Value) Watch() (sound func() bool) {
	before := v.file.failures
	return func() bool { return v.file.failures == before }
}
