package scenario

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/llm"
)

// Checks compare JSON values in one form: nil, bool, string, float64, []any,
// map[string]any, and json.Number for a number that float64 would change. A
// wanted value may also hold a Matcher anywhere. What came may also be one of:
type (
	prose  string   // an answer, a result or a prompt, which may or may not be JSON
	broken string   // arguments that are not JSON
	absent struct{} // the value of a field that is not there
)

func decode(text llm.JSON) (any, error) {
	if err := jsonx.Check(string(text)); err != nil {
		return nil, cmp.Or(text.Decode(new(any)), err) // encoding/json has the plainer words
	}
	return readValue(jsontext.NewDecoder(bytes.NewBufferString(string(text)), jsonx.Lenient)), nil
}

// readValue reads the next value of valid JSON.
func readValue(d *jsontext.Decoder) any {
	switch token, _ := d.ReadToken(); token.Kind() {
	case '"':
		return token.String()
	case '0':
		return exactNumber(token.String())
	case 't', 'f':
		return token.Bool()
	case '[':
		items := []any{}
		for d.PeekKind() != ']' {
			items = append(items, readValue(d))
		}
		_, _ = d.ReadToken()
		return items
	case '{':
		fields := map[string]any{}
		for name, _ := d.ReadToken(); name.Kind() == '"'; name, _ = d.ReadToken() {
			key := name.String() // the next read voids the token
			fields[key] = readValue(d)
		}
		return fields
	}
	return nil
}

func exactNumber(number string) any {
	if n, err := strconv.ParseInt(number, 10, 53); err == nil {
		return float64(n)
	}
	digits := plainDigits(number)
	f, err := strconv.ParseFloat(number, 64)
	switch {
	case err != nil || plainDigits(strconv.FormatFloat(f, 'e', -1, 64)) != digits:
		return json.Number(digits)
	case f == 0:
		return 0.0 // not -0
	}
	return f
}

// plainDigits spells equal numbers alike. It works on the text because
// math/big would expand 1e999999999.
func plainDigits(number string) string {
	unsigned, negative := strings.CutPrefix(number, "-")
	mantissa, power, _ := strings.Cut(strings.ToLower(unsigned), "e")
	exponent, err := strconv.ParseInt(power, 10, 32)
	if power != "" && err != nil {
		return number
	}
	whole, fraction, _ := strings.Cut(mantissa, ".")
	padded := strings.TrimLeft(whole+fraction, "0")
	digits := strings.TrimRight(padded, "0")
	shift := int(exponent) - len(fraction) + len(padded) - len(digits)
	switch point := len(digits) + shift; {
	case digits == "":
		return "0"
	case shift >= 0 && shift <= 40:
		digits += strings.Repeat("0", shift)
	case shift < 0 && point > 0:
		digits = digits[:point] + "." + digits[point:]
	case point == 0:
		digits = "0." + digits
	default:
		digits += "e" + strconv.Itoa(shift)
	}
	if negative {
		return "-" + digits
	}
	return digits
}

// wanted copies a Go value into the form above.
func wanted(value any) (any, error) { return wantedAt(value, 0) }

func wantedAt(value any, depth int) (_ any, err error) {
	if depth > 1000 {
		return nil, errors.New("the wanted value contains itself, or is nested over 1000 deep")
	}
	switch v := value.(type) {
	case nil, bool:
		return value, nil
	case string:
		if utf8.ValidString(v) {
			return value, nil
		}
	case Matcher:
		return value, v.Err()
	case llm.JSON:
		return decode(v)
	case json.Marshaler:
		return viaJSON(v)
	}
	switch v := reflect.ValueOf(value); {
	case v.Kind() == reflect.Map && v.Type().Key().Kind() == reflect.String:
		fields := make(map[string]any, v.Len())
		for key, field := range v.Seq2() {
			if fields[key.String()], err = wantedAt(field.Interface(), depth+1); err != nil {
				return nil, err
			}
		}
		return fields, nil
	case v.Kind() == reflect.Slice && v.Type().Elem().Kind() != reflect.Uint8:
		items := make([]any, v.Len())
		for i := range items {
			if items[i], err = wantedAt(v.Index(i).Interface(), depth+1); err != nil {
				return nil, err
			}
		}
		return items, nil
	}
	return viaJSON(value)
}

func viaJSON(value any) (any, error) {
	text, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return decode(llm.JSON(text))
}

// spell writes a value as JSON with sorted keys, and a matcher as its description.
func spell(value any) string {
	var text strings.Builder
	spellTo(&text, value)
	return text.String()
}

func spellTo(text *strings.Builder, value any) {
	switch v := value.(type) {
	case Matcher:
		text.WriteString("<" + v.description + ">")
	case absent:
		text.WriteString("no such field")
	case broken:
		text.WriteString("invalid JSON " + jsonx.Quote(string(v)))
	case json.Number:
		text.WriteString(string(v))
	case []any:
		text.WriteByte('[')
		for i, item := range v {
			if i > 0 {
				text.WriteByte(',')
			}
			spellTo(text, item)
		}
		text.WriteByte(']')
	case map[string]any:
		text.WriteByte('{')
		for i, key := range slices.Sorted(maps.Keys(v)) {
			if i > 0 {
				text.WriteByte(',')
			}
			text.WriteString(jsonx.Quote(key))
			text.WriteByte(':')
			spellTo(text, v[key])
		}
		text.WriteByte('}')
	default:
		text.WriteString(jsonx.MustMarshal(v))
	}
}
