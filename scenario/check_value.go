package scenario

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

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
	var value any
	if err := text.Decode(&value); err != nil {
		return nil, err
	}
	return exactNumbers(value), nil
}

func exactNumbers(value any) any {
	switch v := value.(type) {
	case json.Number:
		digits := plainDigits(string(v))
		if f, err := v.Float64(); err == nil && plainDigits(strconv.FormatFloat(f, 'e', -1, 64)) == digits {
			if f == 0 {
				return 0.0 // not -0
			}
			return f
		}
		return json.Number(digits)
	case []any:
		for i := range v {
			v[i] = exactNumbers(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = exactNumbers(v[key])
		}
	}
	return value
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
	case Matcher:
		return v, v.Err()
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
			fmt.Fprintf(text, "%s:", jsonx.Quote(key))
			spellTo(text, v[key])
		}
		text.WriteByte('}')
	default:
		text.WriteString(jsonx.MustMarshal(v))
	}
}
