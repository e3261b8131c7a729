package scenario

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/llm"
)

// A finding is why one check failed.
type finding struct {
	check      string
	reason     string
	at         mark
	in         *run // whose trajectory to show
	cause      error
	standalone bool // the trajectory would explain nothing
}

func found(at mark, format string, args ...any) *finding {
	return &finding{reason: fmt.Sprintf(format, args...), at: at}
}

// A mark points at an entry of the outline. With no Tool, it points at the
// step's last entry of that kind, or else at the step. The zero mark points nowhere.
type mark struct {
	llm.Entry
	twins int // equal calls that come before it in the step
}

var atEnd = mark{Entry: llm.Entry{Step: -1}}

func atStep(step int, kind llm.EntryKind) mark { return mark{Entry: llm.Entry{Step: step, Kind: kind}} }

// find returns the index of the marked entry, len(outline) for the end, or -1.
func (m mark) find(outline llm.Outline) int {
	if m == atEnd {
		return len(outline)
	}
	index := -1
	for i, entry := range outline {
		switch {
		case entry.Step != m.Step:
		case m.Tool == "" && entry.Kind == m.Kind, entry.Kind == llm.EntryStep:
			index = i
		case entry == m.Entry:
			if m.twins--; m.twins < 0 {
				return i
			}
		}
	}
	return index
}

// A failure is the error for one or more findings. Its text is built on demand,
// since the sweep evaluates far more checks than it reports.
type failure []*finding

func joinFailures(outcomes []Outcome) error {
	var all failure
	for _, outcome := range outcomes {
		if f, ok := errors.AsType[failure](outcome.Err); ok {
			all = append(all, f...)
		}
	}
	if all == nil {
		return nil
	}
	return all
}

func (f failure) Unwrap() []error {
	var causes []error
	for _, one := range f {
		if one.cause != nil {
			causes = append(causes, one.cause)
		}
	}
	return causes
}

func (f failure) Error() string {
	var sections []string
	var runs []*run
	for i, one := range f {
		sections = append(sections, fmt.Sprintf("check failed%s: %s\n%s", f.number(i), one.check, display.Indent(one.reason, "  ")))
		if !one.standalone && !slices.Contains(runs, one.in) {
			runs = append(runs, one.in)
		}
	}
	for _, r := range runs {
		sections = append(sections, f.trajectory(r))
	}
	return strings.Join(sections, "\n\n")
}

func (f failure) number(i int) string {
	if len(f) == 1 {
		return ""
	}
	return fmt.Sprintf(" [%d]", i+1)
}

// trajectory shows the steps of r with each finding's place marked.
func (f failure) trajectory(r *run) string {
	outline := r.transcript.Outline()
	marks := map[int]string{}
	for i, one := range f {
		if one.in == r {
			marks[one.at.find(outline)] += f.number(i)
		}
	}
	return titled(trajectory(outline, marks))
}

// bullets lists items under a heading, leaving out the end of a long list.
func bullets[T fmt.Stringer](heading string, items []T) string {
	const most = 20
	var text strings.Builder
	for i, item := range items {
		if i == 0 {
			text.WriteString("\n" + heading + ":")
		}
		if i == most {
			fmt.Fprintf(&text, "\n  and %d more", len(items)-most)
			break
		}
		text.WriteString("\n  " + item.String())
	}
	return text.String()
}
