// Package console writes a command's output: safe text, colour on a terminal, and progress.
package console

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/understudy/understudy/internal/display"
)

// A log gets a line of progress this often; a terminal at once.
const logInterval = 5 * time.Second

// A Console is one output stream. It is safe for concurrent use.
type Console struct {
	out              io.Writer
	terminal, colour bool

	mu         sync.Mutex
	inProgress bool // the cursor is on a line of progress
	lastReport time.Time
}

// New returns the console for standard output or standard error.
func New(file *os.File) *Console {
	return newConsole(file, term.IsTerminal(int(file.Fd())) && takesEscapes(file))
}

func newConsole(out io.Writer, terminal bool) *Console {
	terminal = terminal && os.Getenv("TERM") != "dumb"
	return &Console{out: out, terminal: terminal, colour: terminal && os.Getenv("NO_COLOR") == "", lastReport: time.Now()}
}

// HasColour reports whether colour is wanted here.
func (c *Console) HasColour() bool { return c.colour }

// Line writes a line, in which nothing acts on a terminal.
func (c *Console) Line(format string, args ...any) {
	c.write(display.Safe(fmt.Sprintf(format, args...)) + "\n")
}

// Labelled is Line after a word in colour.
func (c *Console) Labelled(colour Colour, label, format string, args ...any) {
	if c.colour {
		label = colour.Paint(label)
	}
	c.write(label + " " + display.Safe(fmt.Sprintf(format, args...)) + "\n")
}

const eraseLine = "\r\x1b[K"

func (c *Console) write(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.inProgress {
		text, c.inProgress = eraseLine+text, false
	}
	_, _ = io.WriteString(c.out, text)
}

// Progress says how far a long job is. On a terminal, each report replaces the last.
func (c *Console) Progress(done, total int, noun string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	report := fmt.Sprintf("%d of %s", done, display.Count(total, noun))
	switch {
	case c.terminal:
		_, _ = io.WriteString(c.out, eraseLine+report)
		c.inProgress = true
	case time.Since(c.lastReport) >= logInterval:
		_, _ = io.WriteString(c.out, report+"\n")
		c.lastReport = time.Now()
	}
}

// EndProgress takes the last report off a terminal.
func (c *Console) EndProgress() { c.write("") }
