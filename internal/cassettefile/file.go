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

// A File is a cassette whose streams are still folded.
type File struct {
	Source    string
	Exchanges []traffic.Exchange // without the responses' Pieces; they share URLs and headers
	Bodies    []pieces.List      // of the responses
	Unedited  bool               // its checksum is right, and was believed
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
func Load(path string) (*File, error) { return load(path, false) }

// LoadOwn is [Load] for a file of the user's own tests, whose checksum is believed.
func LoadOwn(path string) (*File, error) { return load(path, true) }

func load(path string, own bool) (*File, error) {
	data, err := limit.ReadFile(path, limit.Cassette)
	if err != nil {
		return nil, err
	}
	text := unsafe.String(unsafe.SliceData(data), len(data)) // nothing else holds data
	return parse(path, text, !own || !isUnedited(text))
}

// Parse is [Load] for the text of a file, which errors call name.
func Parse(name, text string) (*File, error) { return parse(name, text, true) }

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
