package gemini

import (
	"fmt"

	"github.com/understudy/understudy/internal/wire"
)

const maxFunctionName = 128

func unknownSchemaKeyword(r *request) *wire.Breach {
	for place, f := range r.functions {
		if f.unknownAt != "" && !r.vertex {
			at := place() + "." + f.unknownAt
			breach := wire.Refuse(at+"."+f.unknownKeyword, fmt.Sprintf("Invalid JSON payload received. Unknown name %q at '%s': Cannot find field.", f.unknownKeyword, at))
			breach.Error.Param = at
			return breach
		}
	}
	return nil
}

func arrayWithoutItems(r *request) *wire.Breach {
	for place, f := range r.functions {
		if f.arrayWithoutItems != "" && !r.vertex {
			return refuseField(place()+"."+f.arrayWithoutItems+".items", "missing field.")
		}
	}
	return nil
}

func functionNamePattern(r *request) *wire.Breach {
	for place, f := range r.functions {
		if !validFunctionName(f.Name) {
			at := place() + ".name"
			return wire.Refuse(at, fmt.Sprintf("The GenerateContentRequest proto is invalid:\n  * %s: [FIELD_INVALID] Invalid function name. "+
				"Must start with a letter or an underscore. Must be a-z, A-Z, 0-9, or contain underscores (_), dots (.), colons (:), or dashes (-), "+
				"with a maximum length of %d.", at, maxFunctionName))
		}
	}
	return nil
}

func validFunctionName(name string) bool {
	// Among the allowed characters, only letters and the underscore sort after the colon.
	return wire.IsPlainName(name, ".:") && len(name) <= maxFunctionName && name[0] > ':'
}

func duplicateFunctionNames(r *request) *wire.Breach {
	seen := map[string]bool{}
	for place, f := range r.functions {
		if seen[f.Name] {
			return wire.Refuse(place()+".name", "Duplicate function declaration found: "+f.Name)
		}
		seen[f.Name] = true
	}
	return nil
}

func toolsWithJSON(r *request) *wire.Breach {
	if model := versionOf(r.model); r.vertex || model < 2 || model >= 3 || !wantsJSON(r.config) {
		return nil
	}
	for range r.functions {
		return wire.Refuse("generationConfig.responseMimeType", "Function calling with a response mime type: 'application/json' is unsupported")
	}
	return nil
}
