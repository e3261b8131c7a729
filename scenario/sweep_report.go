package scenario

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/advice"
	"github.com/understudy/understudy/internal/display"
)

// A SweepReport is what a sweep found.
type SweepReport struct {
	Cases []SweepCase // earliest call and earliest event first

	mended []knownFailure           // known failures that did not happen
	repeat func(name string) string // the command that runs one case alone; may be nil
}

// A SweepCase is one run of a sweep.
type SweepCase struct {
	Name       string // such as "call2_cut_after_3"
	Fault      string // such as "cut"
	Cause      string // why it failed; empty if it passed
	Detail     string
	Trajectory string // of a run that failed
	Known      bool   // the failure was accepted with WithKnownFailure
	Missed     bool   // the run went another way than the clean one, so the fault never fired
}

// Failed reports whether the case counts against the agent.
func (c SweepCase) Failed() bool { return c.Cause != "" && !c.Known }

// Err returns the report as an error, or nil if the agent passed.
func (r SweepReport) Err() error {
	if len(r.mended) == 0 && !slices.ContainsFunc(r.Cases, SweepCase.Failed) {
		return nil
	}
	return errors.New(r.String())
}

// String groups the failures by cause, and shows the smallest case of each.
func (r SweepReport) String() string {
	var causes []string
	groups := map[string][]SweepCase{}
	failed, known, missed := 0, 0, 0
	for _, c := range r.Cases {
		switch {
		case c.Known:
			known++
		case c.Failed():
			if failed++; groups[c.Cause] == nil {
				causes = append(causes, c.Cause)
			}
			groups[c.Cause] = append(groups[c.Cause], c)
		case c.Missed:
			missed++
		}
	}
	var text strings.Builder
	fmt.Fprintf(&text, "sweep: %d of %s failed", failed, display.Count(len(r.Cases), "case"))
	if known > 0 {
		fmt.Fprintf(&text, "; %d more failed in a known way", known)
	}
	if missed > 0 {
		fmt.Fprintf(&text, "; in %d the fault never fired", missed)
	}
	for _, cause := range causes {
		text.WriteString("\n\n" + r.group(groups[cause]))
	}
	for _, known := range r.mended {
		fmt.Fprintf(&text, "\n\nno case failed with the known failure %s; %s", known, advice.DropKnown)
	}
	return text.String()
}

func (r SweepReport) group(cases []SweepCase) string {
	var faults []string
	for _, c := range cases {
		if !slices.Contains(faults, c.Fault) {
			faults = append(faults, c.Fault)
		}
	}
	smallest := cases[0]
	lines := []string{
		"faults: " + display.List(faults),
		"smallest case: " + smallest.Name,
		display.Indent(strings.TrimSpace(smallest.Detail), "  "),
	}
	if smallest.Trajectory != "" {
		lines = append(lines, titled(smallest.Trajectory))
	}
	if r.repeat != nil {
		lines = append(lines, "repeat it alone: "+r.repeat(smallest.Name))
	}
	return fmt.Sprintf("%s (%s)\n%s", smallest.Cause, display.Count(len(cases), "case"), display.Indent(strings.Join(lines, "\n"), "  "))
}
