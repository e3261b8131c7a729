package scenariofile

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// MatcherPrefix starts a key that names a matcher, inside a wanted value.
const MatcherPrefix = "$"

// The names of the matchers.
var (
	// TextMatchers may stand for a whole answer, prompt or error.
	TextMatchers = []string{"equals", "contains", "matches", "json", "partial", "schema", "from_result", "not", "one_of", "all_of", "literal"}
	// Matchers adds those that make sense only for a field.
	Matchers = slices.Concat(TextMatchers, []string{"anything", "optional", "absent"})
)

// NamesMatcher reports whether a key of a wanted value is not a field's name.
func NamesMatcher(key string) bool { return strings.HasPrefix(key, MatcherPrefix) }

// LooksLikeMatcher reports whether a mapping with just these keys may be a
// matcher that lacks its prefix. As a plain value it would never match, and so
// let a check such as "never" pass.
func LooksLikeMatcher(keys []string) bool {
	return len(keys) > 0 && !slices.ContainsFunc(keys, func(key string) bool { return !slices.Contains(Matchers, key) })
}

var wholeReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\$\{(result|args|user)(\.[^}]*)?\}$`) })

// LooksLikeReference reports whether wanted text was probably copied from a
// script. It would never match either.
func LooksLikeReference(text string) bool {
	return strings.HasPrefix(text, "${") && wholeReference().MatchString(text)
}
