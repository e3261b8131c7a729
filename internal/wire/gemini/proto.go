package gemini

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
)

// The API is protobuf written as JSON, so keys come in two spellings, enums as
// names or numbers, and a list of one may be the bare item.

func camelCase(key string) string {
	if !strings.Contains(key, "_") {
		return key
	}
	words := strings.Split(key, "_")
	for i, word := range words {
		if i > 0 && word != "" {
			words[i] = strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return strings.Join(words, "")
}

// eachField visits the fields that are not null, by their camelCase names.
func eachField(object gjson.Result, visit func(name string, value gjson.Result)) {
	if !object.IsObject() {
		return
	}
	object.ForEach(func(key, value gjson.Result) bool {
		if jsonx.Present(value) {
			visit(camelCase(key.Str), value)
		}
		return true
	})
}

func field(object gjson.Result, name string) (found gjson.Result) {
	eachField(object, func(key string, value gjson.Result) {
		if key == name {
			found = value
		}
	})
	return found
}

// An enum lists names by their number.
type enum []string

var (
	schemaTypes   = enum{"TYPE_UNSPECIFIED", "STRING", "NUMBER", "INTEGER", "BOOLEAN", "ARRAY", "OBJECT", "NULL"}
	callingModes  = enum{"MODE_UNSPECIFIED", "AUTO", "ANY", "NONE", "VALIDATED"}
	blockReasons  = enum{"BLOCK_REASON_UNSPECIFIED", "SAFETY", "OTHER", "BLOCKLIST", "PROHIBITED_CONTENT", "IMAGE_SAFETY"}
	modalities    = enum{"MODALITY_UNSPECIFIED", "TEXT"}
	finishReasons = enum{
		"FINISH_REASON_UNSPECIFIED", "STOP", "MAX_TOKENS", "SAFETY", "RECITATION", "OTHER", "LANGUAGE", "BLOCKLIST",
		"PROHIBITED_CONTENT", "SPII", "MALFORMED_FUNCTION_CALL", "IMAGE_SAFETY",
	}
)

// read returns the value's name, or "" if it is unset.
func (e enum) read(value gjson.Result) string {
	name := strings.ToUpper(value.String())
	if n := value.Int(); value.Type == gjson.Number && 0 <= n && n < int64(len(e)) {
		name = e[n]
	}
	if name == e[0] {
		return ""
	}
	return name
}

func (e enum) write(name string, asNumber bool) string {
	for n, known := range e {
		if asNumber && known == name {
			return strconv.Itoa(n)
		}
	}
	return jsonx.Quote(name)
}

// object writes JSON from members such as `"a":1`, leaving out empty ones.
func object(members ...string) string {
	var text strings.Builder
	text.WriteByte('{')
	for _, m := range members {
		if m != "" && text.Len() > 1 {
			text.WriteByte(',')
		}
		text.WriteString(m)
	}
	text.WriteByte('}')
	return text.String()
}

// member returns nothing for an empty value, as protobuf omits unset fields.
func member(name, value string) string {
	if value == "" || value == `""` || value == "[]" {
		return ""
	}
	return `"` + name + `":` + value
}

func list(items ...string) string { return "[" + strings.Join(items, ",") + "]" }

// count returns nothing for 0.
func count(name string, n int) string {
	if n == 0 {
		return ""
	}
	return member(name, strconv.Itoa(n))
}
