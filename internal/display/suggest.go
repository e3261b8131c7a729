package display

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Distance counts the edits between two short texts, ignoring case.
func Distance(a, b string) int {
	const most = 200 // the cost is the product of the lengths
	return levenshtein.ComputeDistance(strings.ToLower(Clip(a, most)), strings.ToLower(Clip(b, most)))
}

// Suggest returns `; did you mean "x"?` for the known name closest to name, or
// "" if none is close.
func Suggest(name string, known []string) string {
	best, bestDistance := "", max(2, len(name)/3)+1
	for _, candidate := range known {
		if d := Distance(name, candidate); d < bestDistance {
			best, bestDistance = candidate, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %s?", Quote(best))
}
