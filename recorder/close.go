package recorder

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"
)

// Close ends the run and returns every failure of it: requests that missed,
// exchanges that were not used, and why a recording was not saved. Later calls
// return the same.
//
// When recording, Close replaces the cassette, but only if there was traffic,
// nothing failed, and the run did not end in a provider or transport error.
// Otherwise it keeps the recording in a temporary file that the error names.
func (r *Recorder) Close() error { return r.end(r.objection()) }

// Discard is [Recorder.Close] for a run that failed in a way that the recorder
// cannot see. It leaves the cassette as it is, and gives reason as the cause.
func (r *Recorder) Discard(reason string) error {
	if reason == "" {
		reason = "the run was discarded"
	}
	return r.end(reason)
}

// end closes the recorder. Unless objection is empty, it saves nothing.
func (r *Recorder) end(objection string) error {
	r.closing.Do(func() {
		defer r.release()
		r.stop()
		r.mu.Lock()
		failures, dropped := slices.Clone(r.failures), r.dropped
		r.mu.Unlock()
		switch {
		case r.player != nil && !r.allowUnused:
			failures = append(failures, r.unused(len(failures) > 0))
		case r.mode == RecordAll:
			if objection == "" && len(failures) > 0 {
				objection = "the run failed"
			}
			failures = append(failures, r.save(objection))
		}
		r.closeErr = errors.Join(abridge(failures, dropped)...)
	})
	return r.closeErr
}

// stop refuses new requests and ends those that are under way.
func (r *Recorder) stop() {
	r.mu.Lock()
	r.closed = true
	exchanges := r.exchanges
	r.mu.Unlock()
	if r.player != nil {
		close(r.player.stop)
	}
	deadline := time.Now().Add(grace)
	var flights sync.WaitGroup
	for _, e := range exchanges {
		if f := e.inFlight(); f != nil {
			flights.Go(func() { f.finish(deadline) })
		}
	}
	flights.Wait()
	r.server.Close()
}

// objection returns why the caller's run should not be saved, or "".
func (r *Recorder) objection() string {
	if r.mode != RecordAll { // nothing would be saved anyway
		return ""
	}
	unwinding := unwinder()
	switch {
	case unwinding == panicking: // a test is not marked as failed until after its cleanups
		return "the run panicked"
	case r.test != nil && r.test.Failed():
		return "the test failed"
	case r.test != nil && r.test.Skipped():
		return "the test was skipped"
	case unwinding == exiting:
		return "the run was stopped before its end"
	}
	return ""
}

// The functions that unwind a stack.
const (
	panicking = "runtime.gopanic"
	exiting   = "runtime.Goexit"
)

// unwinder returns the one of them that is on this goroutine's stack, or "". That
// is the only way to see a panic without recovering from it.
func unwinder() (found string) {
	var callers [256]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers[:])])
	for more := true; more && found != panicking; {
		var frame runtime.Frame
		if frame, more = frames.Next(); frame.Function == panicking || frame.Function == exiting {
			found = frame.Function
		}
	}
	return found
}

// abridge drops nil errors, and counts those that nobody would read.
func abridge(failures []error, dropped int) []error {
	const most = 10
	failures = slices.DeleteFunc(failures, func(err error) bool { return err == nil })
	if len(failures) <= most {
		return failures
	}
	last := failures[len(failures)-1]
	return append(failures[:most-2], fmt.Errorf("… and %d more", len(failures)+dropped-most+1), last)
}
