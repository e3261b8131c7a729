package pieces

import "io"

// A Reader reads a list from its start.
type Reader struct {
	runs   List
	middle int // of the first run
	offset int // within that piece
}

// Reader returns a reader of l.
func (l List) Reader() Reader {
	r := Reader{runs: l}
	r.skipSpentRuns()
	return r
}

// Done reports whether every piece has been read.
func (r *Reader) Done() bool { return len(r.runs) == 0 }

// ReadPiece copies as much of the current piece as fits into p, and reports
// whether that was the end of it. The reader must not be done.
func (r *Reader) ReadPiece(p []byte) (n int, finished bool) {
	run := &r.runs[0]
	prefix, middle, suffix := run.Prefix, run.Middles[r.middle], run.Suffix
	size := len(prefix) + len(middle) + len(suffix)
	if r.offset > 0 {
		prefix, middle, suffix = from(prefix, r.offset), from(middle, r.offset-len(prefix)), from(suffix, r.offset-len(prefix)-len(middle))
	}
	n = copy(p, prefix)
	n += copy(p[n:], middle)
	n += copy(p[n:], suffix)
	if r.offset += n; r.offset < size {
		return n, false
	}
	r.middle, r.offset = r.middle+1, 0
	r.skipSpentRuns()
	return n, true
}

// from returns text from an offset on, which may lie outside it.
func from(text string, offset int) string { return text[min(max(offset, 0), len(text)):] }

func (r *Reader) skipSpentRuns() {
	for len(r.runs) > 0 && r.middle == len(r.runs[0].Middles) {
		r.runs, r.middle = r.runs[1:], 0
	}
}

// Read fills p from as many pieces as it takes.
func (r *Reader) Read(p []byte) (n int, err error) {
	for n < len(p) && !r.Done() {
		copied, _ := r.ReadPiece(p[n:])
		n += copied
	}
	if n == 0 && r.Done() {
		return 0, io.EOF
	}
	return n, nil
}
