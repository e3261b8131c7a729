// Package view shows a recording, or what changed between two, for a person to review.
package view

import (
	"encoding/json"
	"fmt"
	"io"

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
func Show(w io.Writer, r Recording, f Format, _ bool) error {
	switch f {
	case Text:
		_, err := io.WriteString(w, r.Cassette.Transcript().String())
		return err
	case JSON:
		enc := json.NewEncoder(w)
		enc.SetIndent("", "  ")
		return enc.Encode(r.Cassette.Transcript())
	}
	return fmt.Errorf("unknown format %q", f)
}

// Diff writes what changed in behaviour from a to b, and reports whether anything did.
func Diff(w io.Writer, a, b Recording, _ Format, _ bool) (changed bool, err error) {
	was, is := a.Cassette.Transcript().String(), b.Cassette.Transcript().String()
	if was == is {
		_, err = io.WriteString(w, "No change in behaviour.\n")
		return false, err
	}
	_, err = fmt.Fprintf(w, "--- %s\n%s+++ %s\n%s", a.Name, was, b.Name, is)
	return true, err
}
