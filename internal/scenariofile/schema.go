package scenariofile

import (
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/yamldoc"
)

// JSON Schema's keywords, by what they hold.
var (
	schemaMaps = strings.Fields("properties patternProperties dependentSchemas $defs definitions")
	subschemas = strings.Fields(`items prefixItems additionalItems unevaluatedItems contains additionalProperties
		unevaluatedProperties propertyNames allOf anyOf oneOf not if then else contentSchema`)
	keywords = slices.Concat(schemaMaps, subschemas, strings.Fields(`$schema $id $ref $anchor $dynamicRef $dynamicAnchor $comment
		$vocabulary type enum const multipleOf minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength pattern
		minItems maxItems uniqueItems minContains maxContains minProperties maxProperties required dependentRequired dependencies
		format contentEncoding contentMediaType title description default deprecated readOnly writeOnly examples`))
)

// CheckSchema notes what would let a schema accept too much: that it is empty,
// or has an unknown keyword, which validators ignore.
func CheckSchema(v yamldoc.Value) {
	if !v.IsMapping() {
		v.Want("a JSON Schema, as a mapping")
	} else if v.IsEmpty() {
		v.Fail("%s is empty, so it checks nothing", v.Name())
	}
	checkKeywords(v)
}

func checkKeywords(schema yamldoc.Value) {
	if !schema.IsMapping() {
		return
	}
	for _, member := range schema.Members() {
		switch key := member.Key; {
		case slices.Contains(schemaMaps, key):
			for _, named := range member.Members() {
				checkKeywords(named.Value)
			}
		case slices.Contains(subschemas, key):
			for _, item := range member.Items() {
				checkKeywords(item)
			}
		case !slices.Contains(keywords, key) && !strings.HasPrefix(key, "x-"):
			member.Fail("unknown JSON Schema keyword %s%s", member.Name(), display.Suggest(key, keywords))
		}
	}
}
