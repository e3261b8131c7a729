package display

import (
	"regexp"
	"strings"
)

// ShellWord quotes s so that a POSIX shell reads it as one word of plain text.
func ShellWord(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

// GoTestCommand returns the shell command that runs the test with that name alone.
func GoTestCommand(name string) string {
	levels := strings.Split(name, "/")
	for i, level := range levels {
		levels[i] = "^" + regexp.QuoteMeta(level) + "$"
	}
	return "go test -count=1 -run " + ShellWord(strings.Join(levels, "/")) + " ."
}
