// Package cassettefile reads and writes the format of docs/cassette-format.md.
// Package cassette publishes it; the recorder uses it directly, to put off the
// work that most replays never need.
package cassettefile

import (
	"slices"
	"unsafe"

	"github.com/understudy/understudy/internal/limit"
	"github.com/understudy/understudy/internal/pieces"
	"github.com/understudy/understudy/internal/traffic"
)

// A File is a cassette that has been read as far as replay needs: its streams are
// still folded, and the JSON in its requests may only be compared until [File.Check].
type File struct {
	Source    string
	Exchanges []traffic.Exchange // without the responses' Pieces; they share URLs and headers
	Bodies    []pieces.List      // of the responses

	name, text string // empty if there is nothing to check
}

// Of returns a file that holds the exchanges.
func Of(exchanges []traffic.Exchange) *File {
	f := &File{Exchanges: slices.Clone(exchanges), Bodies: make([]pieces.List, len(exchanges))}
	for i := range f.Exchanges {
		resp := &f.Exchanges[i].Response
		f.Bodies[i], resp.Pieces = pieces.Of(resp.Pieces...), nil
	}
	return f
}

// Load reads the file at path. If there is none, the error is an [io/fs.ErrNotExist].
func Load(path string) (*File, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	f, err := parse(path, text, false)
	if err != nil {
		return ParseChecked(path, text) // the first damage may be in JSON that was passed over
	}
	return f, nil
}

// LoadChecked is [Load] and [File.Check] in one pass.
func LoadChecked(path string) (*File, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	return ParseChecked(path, text)
}

func readText(path string) (string, error) {
	data, err := limit.ReadFile(path, limit.Cassette)
	return unsafe.String(unsafe.SliceData(data), len(data)), err // nothing else holds data
}

// ParseChecked is [LoadChecked] for the text of a file, which errors call name.
func ParseChecked(name, text string) (*File, error) { return parse(name, text, true) }

// Check reports the first line whose JSON is damaged.
func (f *File) Check() error {
	if f.text == "" {
		return nil
	}
	_, err := ParseChecked(f.name, f.text)
	return err
}

// Exchange returns exchange i with its response's pieces, for the caller to keep or change.
func (f *File) Exchange(i int) traffic.Exchange {
	e := f.Exchanges[i]
	e.Request.URL, e.Request.Header, e.Response.Header = new(*e.Request.URL), e.Request.Header.Clone(), e.Response.Header.Clone()
	e.Response.Pieces = f.Bodies[i].Texts()
	return e
}

// Unfold returns every [File.Exchange].
func (f *File) Unfold() []traffic.Exchange {
	exchanges := slices.Grow([]traffic.Exchange(nil), len(f.Exchanges))
	for i := range f.Exchanges {
		exchanges = append(exchanges, f.Exchange(i))
	}
	return exchanges
}
