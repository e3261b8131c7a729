package recorder

import (
	"testing"

	"github.com/understudy/understudy/internal/display"
)

// A test is what a recorder asks of the test that it serves.
type test interface {
	Name() string
	Failed() bool
	Skipped() bool
}

// New returns a recorder for testdata/cassettes/<test name>.txtar. It closes
// with the test, and fails the test with whatever [Recorder.Close] returns,
// unless the test was skipped.
//
// Cleanups run last to first, so call New before anything whose cleanup may
// fail the test: a failure that comes after the recorder's own cleanup cannot
// keep the cassette from being saved.
func New(t testing.TB, opts ...Option) *Recorder {
	t.Helper()
	r, err := open(t, append([]Option{WithRecordCommand(testCommand(t.Name()))}, opts...))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		t.Helper()
		objection := r.objection()
		err := r.end(objection)
		if r.undo != nil && objection != "" { // the test closed the recorder itself, and went on
			if err = r.undo(); err == nil {
				err = r.notSaved(r.recordingToSave(), objection, "")
			}
		}
		switch {
		case err == nil:
		case !t.Skipped():
			t.Error(err)
		case r.mode == RecordAll && len(r.exchanges) > 0:
			t.Log(err)
		}
	})
	return r
}

// testCommand returns the shell command that records one test.
func testCommand(name string) string { return modeVariable + "=all " + display.GoTestCommand(name) }
