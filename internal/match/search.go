package match

import (
	"regexp"
	"strings"
	"sync"
)

// A search finds one kind of volatile value.
type search struct {
	re func() *regexp.Regexp
	// start, if set, is the punctuation with which every match starts, with _ for
	// any byte. re is then anchored and tried only there, which is many times faster.
	start string
}

// lazy spares every test binary the compiling at its start.
func lazy(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

const clock = `\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?`

var (
	uuid = search{lazy(`^[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}`), "________-____-____-"}
	// ISO 8601, with what time.Time.String adds to it.
	isoTime = search{
		lazy(`^\d{4}-[01]\d-[0-3]\d(?:[T ]` + clock + `(?:Z| ?[+-]\d\d:?\d\d)?(?: (?:[A-Z]{1,3}T|UTC)\b)?(?: m=[+-][\d.]+\d)?)?`), "____-__-",
	}
	httpTime = search{lazy(`^[A-Z][a-z]{2}, \d\d [A-Z][a-z]{2} \d{4} ` + clock + ` (?:[A-Z]{3,4}|[+-]\d{4})`), "___, __ ___ ____ __:"}
)

// find returns where each value starts and ends in text.
func (s search) find(text string) (spans [][2]int) {
	if s.start == "" {
		for _, at := range s.re().FindAllStringSubmatchIndex(text, -1) {
			if len(at) > 2 && at[2] >= 0 {
				at = at[2:]
			}
			spans = append(spans, [2]int(at))
		}
		return spans
	}
	const longest = 100
	last := len(s.start) - 1
	for from := 0; from+last < len(text); from++ {
		skip := strings.IndexByte(text[from+last:], s.start[last])
		if skip < 0 {
			break
		}
		if from += skip; !s.mayStart(text[from:]) {
			continue
		}
		if at := s.re().FindStringIndex(text[from:min(from+longest, len(text))]); at != nil {
			spans, from = append(spans, [2]int{from, from + at[1]}), from+at[1]-1
		}
	}
	return spans
}

// SteadyParts splits text at its UUIDs, dates and times, and leaves those out.
func SteadyParts(text string) []string {
	var parts []string
	done := 0
	for _, at := range NewFinder(Volatile{UUIDs: true, Timestamps: true}).Find(text) {
		parts, done = append(parts, text[done:at.Start]), at.End
	}
	return append(parts, text[done:])
}

func (s search) mayStart(text string) bool {
	for i := range len(s.start) {
		if s.start[i] != '_' && s.start[i] != text[i] {
			return false
		}
	}
	return true
}
