package schema

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// The library reports whichever wrong property it meets first in a map. The
// tool loop sends that text to the model, and a request that varies from run to
// run would not match its cassette. So a fault is explained again, in order.

// inOrder returns a schema that checks each object's properties by name, or nil.
func inOrder(root *jsonschema.Schema) *jsonschema.Resolved {
	root = root.CloneSchemas()
	orderProperties(root)
	resolved, err := root.Resolve(nil)
	if err != nil {
		return nil
	}
	return resolved
}

func orderProperties(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	for _, inner := range slices.Concat(
		[]*jsonschema.Schema{s.Items, s.AdditionalProperties}, s.PrefixItems, s.AllOf, s.AnyOf, s.OneOf,
		slices.Collect(maps.Values(s.Properties)), slices.Collect(maps.Values(s.Defs)), slices.Collect(maps.Values(s.Definitions)),
	) {
		orderProperties(inner)
	}
	names := slices.Sorted(maps.Keys(s.Properties))
	for _, name := range names {
		s.AllOf = append(s.AllOf, &jsonschema.Schema{Properties: map[string]*jsonschema.Schema{name: s.Properties[name]}})
		s.Properties[name] = &jsonschema.Schema{} // still declared, for additionalProperties
	}
}

var (
	addedAllOf = regexp.MustCompile(`/allOf/\d+(/properties/)`)
	quoted     = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
)

// tidy keeps the innermost of the library's "validating X: " prefixes, and sorts
// its list of unexpected properties.
func tidy(message string) string {
	place := ""
	for strings.HasPrefix(message, "validating ") {
		place, message, _ = strings.Cut(strings.TrimPrefix(message, "validating "), ": ")
	}
	const unexpected = "unexpected additional properties "
	if names, ok := strings.CutPrefix(message, unexpected); ok {
		message = unexpected + strings.Join(slices.Sorted(slices.Values(quoted.FindAllString(names, -1))), ", ")
	}
	if place != "" && place != "root" {
		message = place + ": " + message
	}
	return addedAllOf.ReplaceAllString(message, "$1")
}
