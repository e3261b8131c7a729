package scenario

import (
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/scenariofile"
	"github.com/understudy/understudy/internal/yamldoc"
	"github.com/understudy/understudy/llm"
)

// readTextMatcher reads what a whole text must satisfy: that very text, a
// mapping of matchers, or a list of either.
func readTextMatcher(v yamldoc.Value) Matcher {
	switch {
	case v.IsList():
		return allOf(yamldoc.Each(v, readTextMatcher))
	case !v.IsMapping():
		return Equals(v.Text())
	case v.IsEmpty():
		v.Fail("%s is empty, so it checks nothing", v.Name())
	}
	var all []Matcher
	for _, member := range v.Members() {
		name := strings.TrimPrefix(member.Key, scenariofile.MatcherPrefix)
		switch {
		case !slices.Contains(scenariofile.TextMatchers, name):
			member.Unknown("matcher", member.Key, scenariofile.TextMatchers)
		case name == "equals" && member.IsScalar():
			all = append(all, Equals(member.Text()))
		default:
			all = append(all, readMatcher(name, member.Value, func(v yamldoc.Value) any { return readTextMatcher(v) }))
		}
	}
	return joined(all)
}

func joined(all []Matcher) Matcher {
	if len(all) == 1 {
		return all[0]
	}
	return allOf(all)
}

// readWanted reads a JSON value in which a matcher may stand for any part.
func readWanted(v yamldoc.Value) any {
	switch {
	case v.IsList():
		items := []any{}
		for _, item := range v.Items() {
			items = append(items, readWanted(item))
		}
		return items
	case v.IsText() && scenariofile.LooksLikeReference(v.Text()):
		v.Fail("only a script fills in references; use $from_result, or $literal for this very text")
		return nil
	case !v.IsMapping():
		return llm.JSON(v.JSON())
	}
	var keys []string
	for _, member := range v.Members() {
		keys = append(keys, member.Key)
	}
	if scenariofile.LooksLikeMatcher(keys) {
		v.Fail("inside a value, write the matcher %q as $%[1]s; for a field of that name, put the mapping under $literal", keys[0])
	}
	return readObject(v)
}

// readObject reads a mapping of fields, or else of matchers.
func readObject(v yamldoc.Value) any {
	fields := llm.Args{}
	var matchers []Matcher
	for _, member := range v.Members() {
		switch name := strings.TrimPrefix(member.Key, scenariofile.MatcherPrefix); {
		case !scenariofile.NamesMatcher(member.Key):
			fields[member.Key] = readWanted(member.Value)
		case slices.Contains(scenariofile.Matchers, name):
			matchers = append(matchers, readMatcher(name, member.Value, readWanted))
		default:
			var known []string
			for _, name := range scenariofile.Matchers {
				known = append(known, scenariofile.MatcherPrefix+name)
			}
			member.Unknown("matcher", member.Key, known)
		}
	}
	if len(matchers) == 0 {
		return fields
	}
	if len(fields) > 0 {
		v.Fail("%s mixes matchers with fields; put the fields under $partial or $equals", v.Name())
	}
	return joined(matchers)
}

// readMatcher reads one named matcher. operand reads what not, one_of and all_of apply to.
func readMatcher(name string, v yamldoc.Value, operand func(yamldoc.Value) any) Matcher {
	switch name {
	case "equals":
		return Equals(readWanted(v))
	case "literal":
		return Equals(llm.JSON(v.JSON()))
	case "contains":
		return joined(yamldoc.Each(v, func(item yamldoc.Value) Matcher { return Contains(item.Filled()) }))
	case "matches":
		return joined(yamldoc.Each(v, func(item yamldoc.Value) Matcher { return Matches(item.Filled()) }))
	case "json":
		if v.IsText() {
			return JSON(v.Text())
		}
		return JSON(readWanted(v))
	case "partial":
		return readPartial(v)
	case "schema":
		scenariofile.CheckSchema(v)
		return Schema(llm.JSON(v.JSON()))
	case "from_result":
		tool, path, _ := strings.Cut(v.Filled(), ".")
		return FromResult(tool, path)
	case "not":
		return readNot(v, operand)
	case "one_of":
		return OneOf(yamldoc.Each(v, operand)...)
	case "all_of":
		return AllOf(yamldoc.Each(v, operand)...)
	case "optional":
		return Optional(operand(v))
	case "absent":
		v.True()
		return Absent()
	default:
		v.True()
		return Anything()
	}
}

// readNot refuses a list, which reads as "none of these" but would pass unless all held.
func readNot(v yamldoc.Value, operand func(yamldoc.Value) any) Matcher {
	listed := v.IsList()
	if v.IsMapping() {
		listed = slices.ContainsFunc(v.Members(), func(m yamldoc.Member) bool {
			name := strings.TrimPrefix(m.Key, scenariofile.MatcherPrefix)
			return (name == "contains" || name == "matches") && len(m.Items()) > 1
		})
	}
	if listed {
		v.Fail("%s of a list could mean none or not all; put one_of or all_of under it", v.Name())
	}
	return Not(operand(v))
}

func readPartial(v yamldoc.Value) Matcher {
	if v.IsEmpty() {
		v.Fail("%s is empty, so it checks nothing", v.Name())
	}
	fields := llm.Args{}
	for _, member := range v.Members() {
		if scenariofile.NamesMatcher(member.Key) {
			member.Fail("%s takes fields, not the matcher %s", v.Name(), member.Name())
		}
		fields[member.Key] = readWanted(member.Value)
	}
	return Partial(fields)
}
