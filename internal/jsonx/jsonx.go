// Package jsonx reads and writes JSON the way providers do: duplicate keys and
// invalid UTF-8 are tolerated, and no digit of a number is lost.
package jsonx

import (
	"bytes"
	"errors"
	"io"
	"unsafe"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

// Lenient are the options under which all traffic is read and written.
var Lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), json.Deterministic(true))

// Marshal returns v as JSON, with map keys sorted.
func Marshal(v any) (string, error) {
	text, err := json.Marshal(v, Lenient)
	return unsafe.String(unsafe.SliceData(text), len(text)), err
}

// MustMarshal is [Marshal] for our own wire structs, whose types always marshal.
func MustMarshal(v any) string {
	text, err := Marshal(v)
	if err != nil {
		panic(err)
	}
	return text
}

// Quote returns s as a JSON string.
func Quote(s string) string {
	quoted := AppendQuote(make([]byte, 0, len(s)+2), s)
	return unsafe.String(unsafe.SliceData(quoted), len(quoted))
}

// Escape is [Quote] without the quotes.
func Escape(s string) string {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			quoted := Quote(s)
			return quoted[1 : len(quoted)-1]
		}
	}
	return s
}

// AppendQuote appends s as a JSON string. Invalid UTF-8 becomes U+FFFD.
func AppendQuote(dst []byte, s string) []byte {
	dst, _ = jsontext.AppendQuote(dst, s)
	return dst
}

// Valid reports whether text is one JSON value, nested at most 10,000 deep.
// Use it instead of gjson.Valid, which recurses without a bound.
func Valid(text string) bool { return jsontext.Value(readOnly(text)).IsValid(Lenient) }

// Check is [Valid] with the place and cause of the fault.
func Check(text string) error {
	if Valid(text) {
		return nil
	}
	dec := jsontext.NewDecoder(bytes.NewBufferString(text), Lenient)
	switch _, err := dec.ReadValue(); {
	case errors.Is(err, io.EOF):
		return errors.New("no JSON value")
	case err != nil:
		return err
	}
	return errors.New("more text follows the JSON value")
}

// IsObject reports whether text is one valid JSON object.
func IsObject(text string) bool { return gjson.Parse(text).IsObject() && Valid(text) }

// Present reports whether the value exists and is not null.
func Present(value gjson.Result) bool { return value.Type != gjson.Null }

func readOnly(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }
