package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// A table prints as Markdown. Its first row is the heading.
type table [][]string

func (t *table) add(cells ...string) { *t = append(*t, cells) }

func (t table) String() string {
	if len(t) == 0 {
		return ""
	}
	widths := make([]int, len(t[0]))
	for _, row := range t {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	var text strings.Builder
	for number, row := range t {
		row = append(row, make([]string, len(widths)-len(row))...)
		for i, cell := range row {
			fmt.Fprintf(&text, "| %-*s ", widths[i], cell)
		}
		text.WriteString("|\n")
		if number == 0 {
			for _, width := range widths {
				text.WriteString("|" + strings.Repeat("-", width+2))
			}
			text.WriteString("|\n")
		}
	}
	return text.String()
}

// digits writes x with three significant digits, or in full if it has more.
func digits(x float64) string {
	if x <= 0 || math.IsNaN(x) || math.IsInf(x, 0) {
		return "-"
	}
	return strconv.FormatFloat(x, 'f', max(0, 2-int(math.Floor(math.Log10(x)))), 64)
}

func scaled(x float64, units ...string) string {
	if x <= 0 {
		return "-"
	}
	for ; x >= 1000 && len(units) > 1; units = units[1:] {
		x /= 1000
	}
	return digits(x) + " " + units[0]
}

func duration(d time.Duration) string { return scaled(float64(d), "ns", "µs", "ms", "s") }

func size(bytes int) string { return scaled(float64(bytes), "B", "KB", "MB", "GB") }

func ratio[N ~int | ~int64](a, b N) float64 { return float64(a) / float64(b) }

// atLeast and atMost judge a ratio. A target of 0 is none.
func atLeast(target, got float64) string { return verdict("≥", target, got, got >= target) }

func atMost(target, got float64) string { return verdict("≤", target, got, got <= target) }

func verdict(sign string, target, got float64, met bool) string {
	switch {
	case target == 0 || digits(got) == "-":
		return ""
	case met:
		return fmt.Sprintf("%s %g: met", sign, target)
	}
	return fmt.Sprintf("%s %g: MISSED", sign, target)
}
