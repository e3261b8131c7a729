package scenario

import (
	"fmt"
	"strings"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/llm"
)

const (
	wholeSteps  = 100 // a trajectory of up to this many steps is shown whole
	nearbySteps = 5   // a longer one keeps this many at each end, and on each side of a mark
)

func titled(trajectory string) string { return "trajectory:\n" + trajectory }

// trajectory shows an outline, one line an entry. marks holds a label for each
// marked entry by its index, where len(outline) is the end of the run.
func trajectory(outline llm.Outline, marks map[int]string) string {
	var lines []string
	add := func(i int, line string) {
		if label, ok := marks[i]; ok {
			lines = append(lines, "> "+line+"   <-- here"+label)
		} else if i < len(outline) {
			lines = append(lines, "  "+line)
		}
	}
	shown, previous := shownSteps(outline, marks), 0
	for i, entry := range outline {
		if !shown(entry.Step) {
			continue
		}
		if entry.Step > previous+1 {
			lines = append(lines, fmt.Sprintf("  … steps %d to %d are left out …", previous+1, entry.Step-1))
		}
		previous = entry.Step
		entry.Tool, entry.Text = display.Line(entry.Tool, 100), display.Line(entry.Text, 240)
		add(i, entry.String())
	}
	add(len(outline), "(end of the run)")
	return strings.Join(lines, "\n")
}

func shownSteps(outline llm.Outline, marks map[int]string) func(step int) bool {
	if len(outline) == 0 || outline[len(outline)-1].Step <= wholeSteps {
		return func(int) bool { return true }
	}
	near := map[int]bool{}
	keep := func(middle int) {
		for step := middle - nearbySteps; step <= middle+nearbySteps; step++ {
			near[step] = true
		}
	}
	keep(0)
	keep(outline[len(outline)-1].Step + 1)
	for i := range marks {
		if i >= 0 && i < len(outline) {
			keep(outline[i].Step)
		}
	}
	return func(step int) bool { return near[step] || near[step-1] && near[step+1] } // one step is not worth a fold
}
