package rewrite

import (
	"slices"
	"strings"
)

// Lookup returns a finder that replaces values all at once, so a new value is
// never replaced again. It leaves alone an occurrence that is part of a longer
// word or number. The values have one of the given lengths, longest first, and
// the cost does not grow with their number.
func Lookup(lengths []int, replacement func(old string) (string, bool)) Finder {
	return func(t Text) []Edit {
		var edits []Edit
		for start := 0; len(lengths) > 0 && start+lengths[len(lengths)-1] <= len(t.Value); start++ {
			if splitsWord(t.Value, start) {
				continue
			}
			for _, length := range lengths {
				end := start + length
				if length == 0 || end > len(t.Value) || splitsWord(t.Value, end) {
					continue
				}
				if with, ok := replacement(t.Value[start:end]); ok {
					edits, start = append(edits, Edit{start, end, with}), end-1
					break
				}
			}
		}
		return edits
	}
}

// WithLength adds to the lengths for [Lookup], without changing the old list.
func WithLength(lengths []int, length int) []int {
	i, found := slices.BinarySearchFunc(lengths, length, func(a, b int) int { return b - a })
	if found {
		return lengths
	}
	return slices.Insert(slices.Clip(lengths), i, length)
}

// Occurrences returns the edits that replace every old in text.
func Occurrences(text, old, with string) []Edit {
	var edits []Edit
	for from := 0; old != ""; {
		i := strings.Index(text[from:], old)
		if i < 0 {
			break
		}
		from += i + len(old)
		edits = append(edits, Edit{from - len(old), from, with})
	}
	return edits
}

func splitsWord(text string, at int) bool {
	return 0 < at && at < len(text) && IsWord(text[at-1]) && IsWord(text[at])
}
