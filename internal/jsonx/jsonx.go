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

	"github.com/understudy/understudy/llm"
)

// Lenient are the options under which all traffic is read and written.
var Lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), json.Deterministic(true))

// marshalling spares an [llm.JSON] its own validation, since the encoder does that anyway.
var marshalling = json.JoinOptions(Lenient, json.WithMarshalers(json.MarshalToFunc(func(enc *jsontext.Encoder, j llm.JSON) error {
	if enc.WriteValue(ReadOnly(string(j))) != nil {
		return errors.ErrUnsupported // and so its own method writes it
	}
	return nil
})))

// Marshal returns v as JSON, with map keys sorted.
func Marshal(v any) (string, error) {
	text, err := json.Marshal(v, marshalling)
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
	quoted := AppendQuote(make([]byte, 0, len(s)+len(s)/8+2), s) // with room for escapes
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
func Valid(text string) bool { return jsontext.Value(ReadOnly(text)).IsValid(Lenient) }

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

// ReadOnly returns the bytes of s without copying them, for a caller that only reads.
func ReadOnly(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }
