package recorder

import (
	"errors"
	"fmt"
	"io/fs"
	"mime"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/advice"
	"github.com/understudy/understudy/internal/atomicfile"
	"github.com/understudy/understudy/internal/cassettefile"
	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/limit"
	"github.com/understudy/understudy/internal/loopback"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/recorder/cassette"
)

// save replaces the cassette with this run, or says why not.
func (r *Recorder) save(objection string) error {
	run := r.recordingToSave()
	switch {
	case len(run.Exchanges) == 0:
		return fmt.Errorf("record: %s was not saved: no request "+advice.ThroughRecorder, r.name())
	case objection != "":
		return r.notSaved(run, objection, "")
	}
	conversation := run.Transcript()
	if ending := errorEnding(run, conversation); ending != "" && !r.keepErrors {
		return r.notSaved(run, ending, "\n  "+advice.ErrorsRecorded)
	}
	if r.test != nil {
		r.undo = keepCopy(r.file)
	}
	outline := conversation.Outline()
	if !isChain(outline) {
		if ordered := r.inOrder(run); ordered != run {
			run, outline = ordered, ordered.Transcript().Outline()
		}
	}
	if err := cassettefile.Save(r.file, cassettefile.Seal(cassettefile.Marshal(run.Source, outline, run.Exchanges))); err != nil {
		r.undo = nil
		return r.notSaved(run, err.Error(), "")
	}
	r.noteSaved()
	return nil
}

// notSaved keeps a recording that was paid for in a temporary file, and explains.
func (r *Recorder) notSaved(run *cassette.Cassette, reason, hint string) error {
	file, err := os.CreateTemp("", "understudy-*.txtar")
	if err == nil {
		_, err = file.Write(cassettefile.Seal(run.Marshal()))
		err = errors.Join(err, file.Close())
	}
	kept := fmt.Sprintf("The recording could not be kept either: %v", err)
	if err == nil {
		kept = "The recording is kept, redacted, in " + file.Name()
	}
	return fmt.Errorf("record: %s was not saved: %s\n  %s%s", r.name(), display.Line(r.redactor.Text(reason), 600), kept, hint)
}

// errorEnding describes the error in which the run ended, or returns "". Both
// the last exchange and the last model call count: a log upload that follows a
// 401 does not make up for it.
func errorEnding(run *cassette.Cassette, conversation llm.Transcript) string {
	last := true
	for i, e := range slices.Backward(run.Exchanges) {
		isModel := conversation.Steps[i].IsModelCall()
		// Clients hang up on subscriptions, and probe for methods, as a matter of course.
		routine := e.Response.Broke == hungUp && e.Response.Status/100 == 2 || e.Response.Status == http.StatusMethodNotAllowed
		if !isModel && (routine || !last) {
			continue
		}
		if failure := conversation.Steps[i].Error; failure != nil {
			return fmt.Sprintf("request %d (%s) ended in an error: %v", i+1, route(e.Request), failure)
		}
		if isModel {
			break
		}
		last = false
	}
	return ""
}

// recordingToSave leaves out what would differ between recordings of the same traffic.
func (r *Recorder) recordingToSave() *cassette.Cassette {
	run := r.recording(false)
	var hosts []string
	for i := range run.Exchanges {
		req := &run.Exchanges[i].Request
		if loopback.IsHost(req.URL.Hostname()) {
			u := *req.URL
			u.Host, req.URL = "localhost", &u
		}
		fixBoundary(req)
		if !slices.Contains(hosts, req.URL.Host) {
			hosts = append(hosts, req.URL.Host)
		}
	}
	slices.Sort(hosts)
	run.Source = strings.Join(hosts, ", ")
	if r.heardMock.Load() {
		run.Source = "understudy's mockprovider, not a real model (as " + run.Source + ")"
	}
	return run
}

// fixBoundary replaces the random boundary of a multipart body.
func fixBoundary(req *cassette.Request) {
	const fixed = "understudy-boundary"
	mediaType, params, _ := mime.ParseMediaType(req.Header.Get("Content-Type"))
	if random := params["boundary"]; random != "" && !strings.Contains(req.Raw, fixed) {
		req.Raw = strings.ReplaceAll("\n"+req.Raw, "\n--"+random, "\n--"+fixed)[1:]
		params["boundary"], req.Header = fixed, req.Header.Clone()
		req.Header.Set("Content-Type", mime.FormatMediaType(mediaType, params))
	}
}

// keepCopy returns a function that puts the file back as it is now.
func keepCopy(path string) func() error {
	old, err := limit.ReadFile(path, limit.Cassette)
	return func() error {
		if errors.Is(err, fs.ErrNotExist) {
			return os.Remove(path)
		}
		if err != nil {
			return err
		}
		return atomicfile.Write(path, old)
	}
}
