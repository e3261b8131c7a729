package behaviour

import "strings"

// runsOf splits items wherever two neighbours do not belong together.
func runsOf[T any](items []T, together func(a, b T) bool) [][]T {
	var runs [][]T
	start := 0
	for i := range items {
		if i+1 == len(items) || !together(items[i], items[i+1]) {
			runs, start = append(runs, items[start:i+1]), i+1
		}
	}
	return runs
}

func concat[T any](items []T, text func(T) string) string {
	if len(items) == 1 {
		return text(items[0])
	}
	var joined strings.Builder
	for _, item := range items {
		joined.WriteString(text(item))
	}
	return joined.String()
}
