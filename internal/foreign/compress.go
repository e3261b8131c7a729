package foreign

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/understudy/understudy/internal/limit"
)

const gzipMagic = "\x1f\x8b"

// Gunzip returns the content of a gzipped file, and any other file as it is.
func Gunzip(name string, data []byte) ([]byte, error) {
	if !bytes.HasPrefix(data, []byte(gzipMagic)) {
		return data, nil
	}
	return inflate(func() (io.Reader, error) { return gzip.NewReader(bytes.NewReader(data)) }, limit.Cassette, name)
}

// inflate measures before it allocates, so a bomb costs no memory.
func inflate(open func() (io.Reader, error), most int64, what string) ([]byte, error) {
	var size int64
	r, err := open()
	if err == nil {
		size, err = io.Copy(io.Discard, io.LimitReader(r, most+1))
	}
	if err == nil {
		r, err = open()
	}
	if err != nil {
		return nil, fmt.Errorf("%s does not decompress: %w", what, err)
	}
	var buf bytes.Buffer
	err = limit.ReadInto(&buf, r, size, most, what+", decompressed,")
	return buf.Bytes(), err
}

// decompress goes by the body too, since recorders keep the header of a body that they decompressed.
func (c *converter) decompress(m *message, what string) error {
	var open func() (io.Reader, error)
	switch encoding := strings.ToLower(m.header.Get("Content-Encoding")); {
	case encoding == "" || encoding == "identity" || utf8.ValidString(m.body):
	case strings.HasPrefix(m.body, gzipMagic):
		open = func() (io.Reader, error) { return gzip.NewReader(strings.NewReader(m.body)) }
	case encoding == "deflate":
		open = func() (io.Reader, error) { return zlib.NewReader(strings.NewReader(m.body)) }
	case encoding != "gzip":
		return fmt.Errorf("%s is compressed with %q, and only gzip and deflate can be read; record it with decompression on", what, encoding)
	}
	m.header.Del("Content-Encoding")
	if open != nil {
		body, err := inflate(open, limit.Body, what)
		if err != nil {
			return err
		}
		m.body = string(body)
	}
	switch c.size += len(m.body); {
	case len(m.body) > limit.Body:
		return &limit.Error{What: what, Max: limit.Body}
	case c.size > limit.Cassette:
		return &limit.Error{What: "the recording, decompressed,", Max: limit.Cassette}
	}
	return nil
}
