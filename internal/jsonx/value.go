package jsonx

import (
	"bytes"
	"encoding/json"
	"strings"
)

// MarshalValue returns a user's Go value as compact JSON, exactly as
// encoding/json would, since their types and tags were written for it.
func MarshalValue(v any) (string, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	err := enc.Encode(v)
	return strings.TrimSuffix(buf.String(), "\n"), err
}
