package rewrite

import (
	"maps"
	"slices"
	"strings"
)

// Pairs returns a finder that replaces each key of pairs with its value, all at
// once, so a new value is never replaced again. It leaves alone an
// occurrence that is part of a longer word or number.
func Pairs(pairs map[string]string) Finder {
	olds := slices.Sorted(maps.Keys(pairs))
	return func(t Text) []Edit {
		var edits []Edit
		for _, old := range olds {
			for _, edit := range Occurrences(t.Value, old, pairs[old]) {
				if !splitsWord(t.Value, edit.Start) && !splitsWord(t.Value, edit.End) {
					edits = append(edits, edit)
				}
			}
		}
		return edits
	}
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
