package llm

import (
	"bytes"
	"encoding/json"
	"strings"
)

// Args are the arguments of a tool call, as a JSON object.
type Args = map[string]any

// JSON is JSON text exactly as it was written, so big integers and key order
// survive. It may be invalid: models do produce broken arguments.
type JSON string

// Valid reports whether j is one well-formed JSON value.
func (j JSON) Valid() bool { return json.Valid([]byte(j)) }

// Decode unmarshals j into v. A number decoded into an interface becomes a
// [json.Number], so no digit is lost.
func (j JSON) Decode(v any) error {
	if !j.Valid() {
		return json.Unmarshal([]byte(j), v) // a Decoder would accept trailing bytes
	}
	dec := json.NewDecoder(strings.NewReader(string(j)))
	dec.UseNumber()
	return dec.Decode(v)
}

// Canonical returns j without white space and with sorted keys. Invalid text
// is returned as it is.
func (j JSON) Canonical() JSON {
	var value any
	if j.Decode(&value) != nil {
		return j
	}
	text, err := marshal(value)
	if err != nil {
		return j
	}
	return JSON(text)
}

// MarshalJSON writes j as it is, or as a JSON string if it is invalid.
func (j JSON) MarshalJSON() ([]byte, error) {
	if j.Valid() {
		return []byte(j), nil
	}
	return marshal(string(j))
}

// UnmarshalJSON keeps the text of the value.
func (j *JSON) UnmarshalJSON(data []byte) error {
	*j = JSON(data)
	return nil
}

// marshal is json.Marshal without HTML escapes, which make prompts unreadable.
func marshal(v any) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	err := enc.Encode(v)
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n")), err
}

// canonicals remembers [JSON.Canonical], since a call is in every later request.
type canonicals map[JSON]JSON

func (c canonicals) canonical(j JSON) JSON {
	text, ok := c[j]
	if !ok {
		text = j.Canonical()
		c[j] = text
	}
	return text
}
