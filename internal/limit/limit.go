// Package limit states how much input understudy takes, and enforces it.
package limit

import (
	"bytes"
	"fmt"
	"io"
	"os"
)

// The limits, in bytes.
const (
	Body         = 64 << 20  // one request or response body, decompressed
	Cassette     = 512 << 20 // one cassette file, decompressed
	ScenarioFile = 16 << 20  // one scenario file
	Answer       = 16 << 20  // what a program under test writes to standard output in one turn
	Stored       = 256 << 20 // the responses that one mock keeps for later requests; it forgets the oldest
)

// ScenarioDepth is how deep a scenario file may nest.
const ScenarioDepth = 100

// An Error reports input past a limit.
type Error struct {
	What string
	Max  int64
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s is larger than the limit of %d MiB", e.What, e.Max>>20)
}

// ReadInto appends all of r to buf, or stops with an [*Error] that calls the
// input what. size is the expected length, or negative if unknown.
func ReadInto(buf *bytes.Buffer, r io.Reader, size, most int64, what string) error {
	if size > most {
		return &Error{what, most}
	}
	buf.Grow(int(max(size, 0)) + bytes.MinRead)
	n, err := buf.ReadFrom(io.LimitReader(r, most+1))
	if n > most {
		return &Error{what, most}
	}
	return err
}

// ReadAll is [ReadInto] for input of unknown length.
func ReadAll(r io.Reader, most int64, what string) ([]byte, error) {
	var buf bytes.Buffer
	err := ReadInto(&buf, r, -1, most, what)
	return buf.Bytes(), err
}

// ReadFile reads the file unless it is larger than most.
func ReadFile(path string, most int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	var buf bytes.Buffer
	err = ReadInto(&buf, file, info.Size(), most, path)
	return buf.Bytes(), err
}
