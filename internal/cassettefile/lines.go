package cassettefile

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/understudy/understudy/internal/display"
)

// lines walks over a file's lines, without blank ones and the space around each.
// After the first fault every line is empty, so loops end and the fault is kept.
type lines struct {
	name   string
	rest   string
	number int
	raw    string // the current line with its indentation
	line   string // empty at the end of the file
	err    error
}

func (l *lines) next() {
	raw, line, rest := l.raw, "", l.rest
	for ; line == "" && rest != ""; l.number++ {
		raw, rest, _ = strings.Cut(rest, "\n")
		line = strings.TrimSpace(raw)
	}
	l.raw, l.line, l.rest = raw, line, rest
	if isConflictMarker(raw) {
		l.fail("unresolved merge conflict; keep one side's whole file, or record it again")
	}
}

func isConflictMarker(line string) bool {
	return strings.HasPrefix(line, "<<<<<<<") || strings.HasPrefix(line, "=======") || strings.HasPrefix(line, ">>>>>>>")
}

// take moves past the line if it is the given one.
func (l *lines) take(line string) bool {
	if l.line != line {
		return false
	}
	l.next()
	return true
}

func (l *lines) expect(line string) {
	if !l.take(line) {
		l.unexpected(strconv.Quote(line))
	}
}

func (l *lines) unexpected(want string) {
	l.fail("expected %s, found %s", want, strconv.Quote(display.Clip(l.line, 60)))
}

func (l *lines) fail(format string, args ...any) {
	if l.err == nil {
		l.err = fmt.Errorf("%s:%d: %s", l.name, max(l.number, 1), display.Safe(fmt.Sprintf(format, args...)))
	}
	l.raw, l.line, l.rest = "", "", ""
}

// unquote is the inverse of quoteIfOdd.
func (l *lines) unquote(s string) string {
	if !strings.HasPrefix(s, `"`) {
		return s
	}
	s, err := strconv.Unquote(s)
	if err != nil {
		l.fail("a quoted value is damaged")
	}
	return s
}

// count reads a number between least and most.
func (l *lines) count(s, what string, least, most int) (int, bool) {
	n, err := strconv.Atoi(s)
	if err != nil || n < least || n > most {
		l.fail("%s is not %s", strconv.Quote(display.Clip(s, 60)), what)
		return 0, false
	}
	return n, true
}
