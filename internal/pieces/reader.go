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
	middle := run.Middles[r.middle]
	skip := r.offset
	n = copyAfter(p, run.Prefix, skip)
	skip -= len(run.Prefix)
	n += copyAfter(p[n:], middle, skip)
	skip -= len(middle)
	n += copyAfter(p[n:], run.Suffix, skip)
	if r.offset += n; r.offset < len(run.Prefix)+len(middle)+len(run.Suffix) {
		return n, false
	}
	r.middle, r.offset = r.middle+1, 0
	r.skipSpentRuns()
	return n, true
}

func copyAfter(p []byte, text string, skip int) int {
	if skip >= len(text) {
		return 0
	}
	return copy(p, text[max(skip, 0):])
}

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
