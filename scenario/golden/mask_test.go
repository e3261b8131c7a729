package golden

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnAlphabetHidesNoMatchFromItsPattern(t *testing.T) {
	pieces := []string{
		"0A1b2C3d-4E5f-6789-abcd-EF0123456789", "2026-01-02T03:04:05", "2026-01-02 13:14:15.678", "Z", "+01:00", "-0530",
		"-", " ", "a", "7", "é", `"`, "\n", "well-known",
	}
	random := rand.New(rand.NewPCG(1, 2))
	bracket := func(match string) string { return "<" + match + ">" }
	for range 1000 {
		var text strings.Builder
		for range random.IntN(8) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		for _, m := range defaultMasks() {
			require.Equal(t, m.pattern.ReplaceAllStringFunc(text.String(), bracket), m.replace(text.String(), bracket))
		}
	}
}
