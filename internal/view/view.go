// Package view shows a recording, or what changed between two, for a person to
// review. In every format recorded text stays text: it cannot add markup to a
// page or send a terminal an escape sequence.
package view

import (
	"fmt"
	"io"

	"github.com/understudy/understudy/internal/match"
	"github.com/understudy/understudy/internal/view/behaviour"
	"github.com/understudy/understudy/recorder/cassette"
)

// A Format is a way to write a view.
type Format string

// The formats.
const (
	Text     Format = "text"
	JSON     Format = "json"
	Markdown Format = "markdown"
	HTML     Format = "html"
)

// A Recording is a cassette with the name to show for it.
type Recording struct {
	Name     string
	Cassette *cassette.Cassette
}

// Show writes the conversation that r holds. Only [Text] has colour.
func Show(w io.Writer, r Recording, f Format, colour bool) error {
	switch f {
	case Text:
		return write(w, showText(r.Cassette.Transcript(), palette(colour)))
	case JSON:
		return writeJSON(w, r.Cassette.Transcript())
	case Markdown:
		return write(w, showMarkdown(read(r)))
	case HTML:
		return showHTML(w, read(r))
	default:
		return f.unknown()
	}
}

// Diff writes what changed in behaviour from a to b, volatile values aside, and
// reports whether anything did. Only [Text] has colour.
func Diff(w io.Writer, a, b Recording, volatile match.Volatile, f Format, colour bool) (changed bool, err error) {
	if err := volatile.Check(); err != nil {
		return false, err
	}
	d := compare(read(a), read(b), volatile)
	switch f {
	case Text:
		err = write(w, diffText(d, palette(colour)))
	case JSON:
		err = diffJSON(w, d)
	case Markdown:
		err = write(w, diffMarkdown(d))
	case HTML:
		err = diffHTML(w, d)
	default:
		err = f.unknown()
	}
	return len(d.changes) > 0, err
}

func (f Format) unknown() error {
	return fmt.Errorf("unknown format %q: use %s, %s, %s or %s", f, Text, JSON, Markdown, HTML)
}

func write(w io.Writer, text string) error {
	_, err := io.WriteString(w, text)
	return err
}

// A run is a recording, read.
type run struct {
	Name, Source string
	*behaviour.Run
}

func read(r Recording) run { return run{r.Name, r.Cassette.Source, behaviour.Read(r.Cassette)} }
