package recorder

import (
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"strings"

	"github.com/understudy/understudy/internal/display"
)

func isCompressed(encoding string) bool {
	return encoding != "" && !strings.EqualFold(encoding, "identity")
}

// decompress undoes a Content-Encoding. It reads nothing before the first Read,
// so a stream's headers are not held back.
func decompress(encoding string, from io.Reader) io.Reader {
	return &decompressor{encoding: strings.ToLower(encoding), from: from}
}

type decompressor struct {
	encoding    string
	from, plain io.Reader
}

func (d *decompressor) Read(p []byte) (int, error) {
	if d.plain == nil {
		plain, err := d.open()
		if err != nil {
			return 0, err
		}
		d.plain = plain
	}
	return d.plain.Read(p)
}

func (d *decompressor) open() (io.Reader, error) {
	switch d.encoding {
	case "gzip", "x-gzip":
		return gzip.NewReader(d.from)
	case "deflate":
		return zlib.NewReader(d.from)
	}
	return nil, fmt.Errorf("understudy cannot look for secrets in a body with Content-Encoding %s", display.Quote(d.encoding))
}
