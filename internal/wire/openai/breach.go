package openai

import (
	"fmt"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/wire"
)

// Refuse returns a breach at place, whose error names param and code. Either
// may be empty.
func Refuse(place, param, code, message string) *wire.Breach {
	breach := wire.Refuse(place, message)
	breach.Error.Param, breach.Error.Code = param, code
	return breach
}

// Missing returns the breach for a required field that is absent.
func Missing(place string) *wire.Breach {
	return Refuse(place, place, "missing_required_parameter", "Missing required parameter: '"+place+"'.")
}

// WrongType returns the breach for a field that is not what was expected, such
// as "a string".
func WrongType(place, expected string, got gjson.Result) *wire.Breach {
	return Refuse(place, place, "invalid_type",
		fmt.Sprintf("Invalid type for '%s': expected %s, but got %s instead.", place, expected, typeName(got)))
}

func typeName(value gjson.Result) string {
	switch {
	case value.IsObject():
		return "an object"
	case value.IsArray():
		return "an array"
	case value.IsBool():
		return "a boolean"
	case value.Type == gjson.String:
		return "a string"
	case value.Type == gjson.Number:
		return "a number"
	}
	return "null"
}

// MaxCallID is the length of the longest call id that OpenAI takes.
const MaxCallID = 64

// CallIDTooLong reports whether id has more than [MaxCallID] characters.
func CallIDTooLong(id string) bool {
	return len(id) > MaxCallID && utf8.RuneCountInString(id) > MaxCallID
}

// TooLong returns the breach for a string that is longer than most characters.
func TooLong(place, value string, most int) *wire.Breach {
	return Refuse(place, place, "string_above_max_length", fmt.Sprintf(
		"Invalid '%s': string too long. Expected a string with maximum length %d, but got a string with length %d instead.",
		place, most, utf8.RuneCountInString(value)))
}

// ValidName reports whether OpenAI takes name for a function. Azure also takes dots.
func ValidName(name string, azure bool) bool {
	return wire.IsPlainName(name, "") || azure && wire.IsPlainName(name, ".")
}

// BadName returns the breach for a name that is not a [ValidName].
func BadName(place, name string) *wire.Breach {
	if name == "" {
		return Refuse(place, place, "empty_string", "Invalid '"+place+
			"': empty string. Expected a string with minimum length 1, but got an empty string instead.")
	}
	return Refuse(place, place, "invalid_value", "Invalid '"+place+
		"': string does not match pattern. Expected a string that matches the pattern '^[a-zA-Z0-9_-]+$'.")
}
