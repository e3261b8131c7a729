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

func (v Volatile) declared() bool {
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
		if slices.ContainsFunc(strings.Split(path, "."), func(key string) bool { return key == "" || itemNumber.MatchString(key) }) {
			return fmt.Errorf("the volatile path %q is not keys joined by dots, with # for any item of a list, as in orders.#.id", path)
		}
	}
	return nil
}

var (
	itemNumber = regexp.MustCompile(`^\d+$|\[.*\]`)
	// A number with its unit, or a time. Two of these can be equal by chance.
	measure = regexp.MustCompile(`^[\d\s.,:/+-]+[a-zA-Zµ%]{0,3}$|\d:\d\d`)
)

// A finder finds the volatile values in a request.
type finder struct {
	searches []search
	paths    patterns
}

func newFinder(v Volatile) *finder {
	f := &finder{paths: parsePatterns(v.Paths)}
	for _, re := range v.Patterns {
		f.searches = append(f.searches, search{re: re})
	}
	if v.UUIDs {
		f.searches = append(f.searches, uuid)
	}
	if v.Timestamps {
		f.searches = append(f.searches, isoTime, httpTime)
	}
	return f
}

func (f *finder) covers(path []step) bool {
	return slices.ContainsFunc(f.paths, func(p pattern) bool { return p.ends(path) })
}

// namesVersion reports a place where a date is part of a name: gpt-4o-2024-08-06
// is not the same model on another day.
func namesVersion(path []step) bool {
	if len(path) != 1 {
		return false
	}
	return path[0].key == "model" || strings.HasSuffix(path[0].key, "version")
}

// mask returns s with a placeholder for each volatile value, and those values.
func (f *finder) mask(s string) (masked string, found []string) {
	type span struct{ start, end, search int }
	var spans []span
	for i, search := range f.searches {
		for _, at := range search.find(s) {
			spans = append(spans, span{at[0], at[1], i})
		}
	}
	if len(spans) == 0 {
		return s, nil
	}
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var out strings.Builder
	done := 0
	for _, at := range spans {
		if at.start >= done {
			out.WriteString(s[done:at.start] + "‹volatile " + strconv.Itoa(at.search) + "›")
			found, done = append(found, s[at.start:at.end]), at.end
		}
	}
	return out.String() + s[done:], found
}

// groupKeys moves the fields whose keys are volatile into bags of pairs, since
// such keys sort differently on every run.
func (f *finder) groupKeys(v *value) {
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

// isIdentity reports whether a value that a search found names a thing. Such a
// value must change in the same way wherever it appears.
func isIdentity(found string) bool {
	const uuidLength = 36
	return len(found) == uuidLength && found[8] == '-' || !measure.MatchString(found)
}
