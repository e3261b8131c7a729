package cassette

import (
	"github.com/understudy/understudy/internal/cassettefile"
	"github.com/understudy/understudy/internal/limit"
)

// Load reads the cassette at path, as [Parse] does. If there is none, the error
// is an [io/fs.ErrNotExist].
func Load(path string) (*Cassette, error) { return unfolded(cassettefile.Load(path)) }

// Parse reads a cassette from data, and calls it name in errors. A file that is
// cut off, merge-conflicted, damaged or of a newer version is refused with its
// line and the cause.
func Parse(name string, data []byte) (*Cassette, error) {
	if len(data) > limit.Cassette {
		return nil, &limit.Error{What: name, Max: limit.Cassette}
	}
	return unfolded(cassettefile.Parse(name, string(data)))
}

func unfolded(file *cassettefile.File, err error) (*Cassette, error) {
	if err != nil {
		return nil, err
	}
	return &Cassette{Source: file.Source, Exchanges: file.Unfold()}, nil
}

// Marshal returns the cassette as a file. Equal traffic gives equal bytes.
// Marshal removes no secrets: the recorder and [Import] do that. So it writes
// no checksum, and replay takes nothing in the file on trust.
func (c *Cassette) Marshal() []byte {
	return cassettefile.Marshal(c.Source, c.Transcript().Outline(), c.Exchanges)
}

// Save writes the cassette to path, creating its folder if need be. Whenever the
// process dies, path holds either its old content or all of the new.
func (c *Cassette) Save(path string) error { return cassettefile.Save(path, c.Marshal()) }
