package limit

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/understudy/understudy/internal/jsonx"
)

var viewBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// View is [ReadInto] for a caller that only looks: it calls use with all of r,
// and use must neither keep nor change the bytes. SDKs send their bodies from
// memory, and those are not copied.
func View(r io.Reader, size, most int64, what string, use func([]byte)) error {
	if size > most {
		return &Error{what, most}
	}
	v := &viewer{size: size, tooLarge: &Error{what, most}, use: use, buffer: viewBuffers.Get().(*bytes.Buffer)}
	defer viewBuffers.Put(v.buffer)
	v.buffer.Reset()
	var err error
	if source, ok := r.(io.WriterTo); ok {
		_, err = source.WriteTo(v)
	} else {
		err = ReadInto(v.buffer, r, size, most, what)
	}
	if err == nil && !v.used {
		use(v.buffer.Bytes())
	}
	return err
}

// A viewer passes on a write that is the whole input, and collects any others.
type viewer struct {
	size     int64
	tooLarge *Error
	use      func([]byte)
	buffer   *bytes.Buffer
	used     bool
}

func (v *viewer) Write(p []byte) (int, error) {
	switch {
	case len(p) == 0:
	case v.used:
		return 0, errors.New(v.tooLarge.What + " is longer than its declared length")
	case v.buffer.Len() == 0 && int64(len(p)) == v.size:
		v.used = true
		v.use(p)
	case int64(v.buffer.Len()+len(p)) > v.tooLarge.Max:
		return 0, v.tooLarge
	default:
		v.buffer.Write(p)
	}
	return len(p), nil
}

func (v *viewer) WriteString(s string) (int, error) { return v.Write(jsonx.ReadOnly(s)) }
