package recorder

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/advice"
	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/match"
	"github.com/understudy/understudy/internal/redact"
	"github.com/understudy/understudy/recorder/cassette"
)

const (
	shownDifferences = 3
	shownUnused      = 10
)

// verb starts each message, and says which mode it comes from.
func (r *Recorder) verb() string {
	return map[Mode]string{Replay: "replay", RecordAll: "record", Live: "live"}[r.mode]
}

func (r *Recorder) name() string {
	if r.path == "" {
		return "the cassette"
	}
	return display.Line(filepath.ToSlash(r.path), 500)
}

func (r *Recorder) recordCommand() string {
	switch {
	case r.command == "" && r.modeSet:
		return "open it with recorder.WithMode(recorder.RecordAll)"
	case r.command == "":
		return "run with " + modeVariable + "=all"
	case r.modeSet && r.test != nil:
		return "remove recorder.WithMode, then " + r.command
	}
	return r.command
}

func route(req cassette.Request) string { return display.Line(req.Method+" "+req.URL.Path, 200) }

type missingError string

func (e missingError) Error() string { return string(e) }
func (missingError) Unwrap() error   { return fs.ErrNotExist }

func (r *Recorder) missingCassette() error {
	return missingError(fmt.Sprintf("replay: %s does not exist\n  To record it: %s", r.name(), r.recordCommand()))
}

// missed explains why request number has no answer.
func (r *Recorder) missed(number int, sent cassette.Request, miss *match.Miss) error {
	var lines []string
	say := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	switch nearest := miss.Nearest + 1; {
	case nearest == 0:
		say("replay: request %d (%s) is not in %s, which is empty", number, route(sent), r.name())
	case len(miss.Differences) == 0:
		say("replay: request %d (%s) repeats exchange %d of %s, which has been used", number, route(sent), nearest, r.name())
		say("The agent sent it more often than when it was recorded.")
	case miss.Used:
		say("replay: request %d is not in %s; the nearest is exchange %d, which has been used", number, r.name(), nearest)
	case nearest != number:
		say("replay: request %d differs from %s; the nearest is exchange %d", number, r.name(), nearest)
	default:
		say("replay: request %d differs from %s", number, r.name())
	}
	var hints []string
	for _, d := range miss.Differences[:min(len(miss.Differences), shownDifferences)] {
		say("%s\n    recorded: %s\n    sent:     %s", d.Place, d.Recorded, d.Sent)
		if d.Reason != "" {
			say("  %s", d.Reason)
		}
		if hint := r.hint(d); hint != "" && !slices.Contains(hints, hint) {
			hints = append(hints, hint)
		}
	}
	if len(miss.Differences) > shownDifferences {
		say("… and more")
	}
	lines = append(lines, hints...)
	say("If the change is intended: %s", r.recordCommand())
	return errors.New(r.redactor.Text(strings.Join(lines, "\n  ")))
}

// hint names the option that would let a value change, if it looks like one that does.
func (r *Recorder) hint(d match.Difference) string {
	switch {
	case d.Looks == match.LikeUUID && !r.volatile.UUIDs:
		return advice.VolatileUUIDs
	case d.Looks == match.LikeTimestamp && !r.volatile.Timestamps:
		return advice.VolatileTimes
	case strings.Contains(d.Recorded, redact.Placeholder) && !strings.Contains(d.Sent, redact.Placeholder):
		return advice.StandIn
	case strings.Contains(d.Sent, redact.Placeholder) && !strings.Contains(d.Recorded, redact.Placeholder):
		return "If the value came from a response, where it was removed as a secret: " + advice.SecretInResponse
	}
	return ""
}

// unused lists the exchanges that no request took. After a miss they are only
// its consequence, and are counted.
func (r *Recorder) unused(afterMiss bool) error {
	left := r.player.matcher.Unused()
	if len(left) == 0 {
		return nil
	}
	lines := []string{fmt.Sprintf("replay: the run left %s of %d unused in %s", display.Count(len(left), "exchange"), len(r.player.file.Exchanges), r.name())}
	if afterMiss {
		return errors.New(lines[0])
	}
	for _, i := range left[:min(len(left), shownUnused)] {
		e := r.player.file.Exchange(i)
		lines = append(lines, fmt.Sprintf("exchange %d: %s%s", i+1, route(e.Request), gist(e)))
	}
	if len(left) > shownUnused {
		lines = append(lines, fmt.Sprintf("… and %d more", len(left)-shownUnused))
	}
	if len(r.exchanges) == 0 {
		lines = append(lines, "No request came at all. "+advice.ReachTheRecorder)
	}
	lines = append(lines, "If the change is intended: "+r.recordCommand())
	return errors.New(r.redactor.Text(strings.Join(lines, "\n  ")))
}

// gist says how a model call was answered.
func gist(e cassette.Exchange) string {
	step := stepOf(e)
	var names []string
	for _, call := range step.ToolCalls() {
		names = append(names, call.Name)
	}
	switch {
	case len(names) > 0:
		return ", where the model calls " + display.List(names)
	case step.Text() != "":
		return ", where the model says " + display.Quote(display.Clip(step.Text(), 80))
	}
	return fmt.Sprintf(", with status %d", e.Response.Status)
}
