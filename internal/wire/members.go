package wire

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/llm"
)

// SetMember returns a JSON object with key set to value, as its last member.
func SetMember(object llm.JSON, key string, value llm.JSON) llm.JSON {
	var out strings.Builder
	out.WriteByte('{')
	gjson.Parse(string(object)).ForEach(func(name, old gjson.Result) bool {
		if name.Type == gjson.String && name.Str != key {
			out.WriteString(name.Raw + ":" + old.Raw + ",")
		}
		return true
	})
	return llm.JSON(out.String() + jsonx.Quote(key) + ":" + string(value) + "}")
}
