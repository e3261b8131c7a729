package recorder

import (
	"fmt"
	"sync"
)

// files notes who records each cassette in this process, since a second
// recording of one file would silently lose the first. Replays may share a file.
var files struct {
	recording sync.Map // of absolute paths to the *Recorder that is open on each
	savedBy   sync.Map // of absolute paths to the name of a test
}

func (r *Recorder) claim() error {
	if r.mode != RecordAll {
		return nil
	}
	const advice = "give each its own file with recorder.WithPath"
	// The same test may come again, under -count.
	if other, saved := files.savedBy.Load(r.file); saved && r.test != nil && other != r.test.Name() {
		return fmt.Errorf("%s has just recorded %s, and this test would overwrite it; %s", other, r.name(), advice)
	}
	if _, taken := files.recording.LoadOrStore(r.file, r); taken {
		return fmt.Errorf("two recorders are recording %s at once; %s", r.name(), advice)
	}
	return nil
}

func (r *Recorder) noteSaved() {
	if r.test != nil {
		files.savedBy.Store(r.file, r.test.Name())
	}
}

func (r *Recorder) release() { files.recording.CompareAndDelete(r.file, r) }
