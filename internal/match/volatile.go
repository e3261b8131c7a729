package match

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Volatile declares the values that change from run to run.
type Volatile struct {
	UUIDs, Timestamps bool
	Patterns          []*regexp.Regexp // the value is the first group, if there is one
	Paths             []string         // each matches the end of a value's path
}

// Declared reports whether anything is volatile.
func (v Volatile) Declared() bool {
	return v.UUIDs || v.Timestamps || len(v.Patterns)+len(v.Paths) > 0
}

// Check reports a declaration that cannot work.
func (v Volatile) Check() error {
	for _, re := range v.Patterns {
		if re.MatchString("") {
			return fmt.Errorf("the volatile pattern %q matches the empty string", re)
		}
	}
	for _, path := range v.Paths {
		if slices.ContainsFunc(strings.Split(path, "."), func(key string) bool { return key == "" || picksItem().MatchString(key) }) {
			return fmt.Errorf("the volatile path %q is not keys joined by dots, with # for any item of a list, as in orders.#.id", path)
		}
	}
	return nil
}

var (
	picksItem = lazy(`^\d+$|\[.*\]|^#\(`)
	// A number with its unit, or a time. Two of these can be equal by chance.
	measure = lazy(`^[\d\s.,:/+-]+[a-zA-Zµ%]{0,3}$|\d:\d\d`)
)

// A Finder finds the volatile values in a request.
type Finder struct {
	searches []search
	paths    patterns
}

// NewFinder returns a finder of what v declares.
func NewFinder(v Volatile) *Finder {
	f := &Finder{paths: parsePatterns(v.Paths)}
	for _, re := range v.Patterns {
		f.searches = append(f.searches, search{re: func() *regexp.Regexp { return re }})
	}
	if v.UUIDs {
		f.searches = append(f.searches, uuid)
	}
	if v.Timestamps {
		f.searches = append(f.searches, isoTime, httpTime)
	}
	return f
}

func (f *Finder) covers(path []step) bool {
	return slices.ContainsFunc(f.paths, func(p pattern) bool { return p.ends(path) })
}

// AnyItem stands among the keys of a path for an item of a list.
const AnyItem = "#"

// Covers reports whether the value under these keys is at a volatile path.
func (f *Finder) Covers(keys []string) bool { return len(f.paths) > 0 && f.covers(stepsOf(keys)) }

// NamesVersion reports whether a date under these keys of a request is part of
// a name: gpt-4o-2024-08-06 is not the same model on another day.
func NamesVersion(keys []string) bool { return namesVersion(stepsOf(keys)) }

func namesVersion(path []step) bool {
	if len(path) == 2 && path[1].index >= 0 {
		path = path[:1] // a list of such names
	}
	return len(path) == 1 && slices.ContainsFunc([]string{"model", "models", "version", "beta"}, func(end string) bool {
		key := path[0].key
		return len(key) >= len(end) && strings.EqualFold(key[len(key)-len(end):], end)
	})
}

// A Span is a volatile value in a text. It may only become a value that the same
// search finds.
type Span struct{ Start, End, Search int }

// Find returns the values in text, and the caller's own, in order. Of two that
// overlap it keeps the first, or else the longer.
func (f *Finder) Find(text string, own ...Span) []Span {
	spans := slices.Clip(own)
	for i, search := range f.searches {
		for _, at := range search.find(text) {
			spans = append(spans, Span{at[0], at[1], i})
		}
	}
	if len(spans) < 2 {
		return spans
	}
	slices.SortStableFunc(spans, func(a, b Span) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	kept := spans[:1]
	for _, at := range spans[1:] {
		if at.Start >= kept[len(kept)-1].End {
			kept = append(kept, at)
		}
	}
	return kept
}

// mask returns s with a placeholder for each volatile value, and those values.
func (f *Finder) mask(s string) (masked string, found []string) {
	spans := f.Find(s)
	if len(spans) == 0 {
		return s, nil
	}
	var out strings.Builder
	done := 0
	for _, at := range spans {
		out.WriteString(s[done:at.Start] + "‹volatile " + strconv.Itoa(at.Search) + "›")
		found, done = append(found, s[at.Start:at.End]), at.End
	}
	return out.String() + s[done:], found
}

// groupKeys moves the fields whose keys are volatile into bags of pairs, since
// such keys sort differently on every run.
func (f *Finder) groupKeys(v *value) {
	if v.kind != object || len(f.searches) == 0 {
		return
	}
	var fields []field
	bags := map[string]*value{}
	for i, key := range v.keys {
		masked, found := f.mask(key)
		if found == nil {
			fields = append(fields, field{key, v.items[i]})
			continue
		}
		if bags[masked] == nil {
			bags[masked] = &value{kind: bag}
			fields = append(fields, field{masked, bags[masked]})
		}
		bags[masked].items = append(bags[masked].items, &value{kind: list, items: []*value{newText(key), v.items[i]}})
	}
	grouped := newObject(fields)
	v.keys, v.items = grouped.keys, grouped.items
}

// IsIdentity reports whether a value that a search found names a thing. Such a
// value must change in the same way wherever it appears.
func IsIdentity(found string) bool {
	const uuidLength = 36
	return len(found) == uuidLength && found[8] == '-' || !measure().MatchString(found)
}
