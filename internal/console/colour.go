package console

import "strings"

// A Colour is a terminal's code for one. The zero value is none.
type Colour string

// The colours.
const (
	Bold   Colour = "1"
	Faint  Colour = "2"
	Red    Colour = "31"
	Green  Colour = "32"
	Yellow Colour = "33"
	Cyan   Colour = "36"
)

// Paint colours each line by itself, as pagers need.
func (c Colour) Paint(text string) string {
	if c == "" {
		return text
	}
	on, off := "\x1b["+string(c)+"m", "\x1b[0m"
	return on + strings.ReplaceAll(text, "\n", off+"\n"+on) + off
}
