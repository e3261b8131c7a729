package match

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
)

type kind uint8

const (
	literal  kind = iota // a number, true, false or null
	text                 // a string
	list                 // an array
	bag                  // an array whose order says nothing
	object               // its items are sorted by key
	callID               // a string that gives a tool call its id
	resultID             // a string that names a tool call
	volatile             // whatever stood at a volatile path
)

// A value is a piece of a request in canonical form. Once sealed it is shared
// between requests and never changes.
type value struct {
	kind     kind
	embedded bool // it was JSON inside a string
	text     string
	keys     []string // of an object, one for each item
	items    []*value
	marks    []string // the volatile values in text
	sums     sums
}

func newText(s string) *value { return &value{kind: text, text: s} }

func (v *value) get(key string) *value {
	if i := slices.Index(v.keys, key); i >= 0 {
		return v.items[i]
	}
	return nil
}

func (v *value) isText(s string) bool { return v != nil && v.kind == text && v.text == s }

type field struct {
	key   string
	value *value
}

// newObject keeps duplicate keys in their order, since providers differ on which wins.
func newObject(fields []field) *value {
	slices.SortStableFunc(fields, func(a, b field) int { return strings.Compare(a.key, b.key) })
	v := &value{kind: object, keys: make([]string, len(fields)), items: make([]*value, len(fields))}
	for i, f := range fields {
		v.keys[i], v.items[i] = f.key, f.value
	}
	return v
}

// parse reads JSON that is known to be valid, in one pass however deep it is.
func parse(raw string) *value { return (&parser{raw}).value() }

type parser struct{ rest string }

func (p *parser) value() *value {
	switch p.peek() {
	case '{':
		var fields []field
		for p.rest = p.rest[1:]; !p.take('}'); {
			fields = append(fields, field{p.scalar().Str, p.value()})
		}
		return newObject(fields)
	case '[':
		v := &value{kind: list}
		for p.rest = p.rest[1:]; !p.take(']'); {
			v.items = append(v.items, p.value())
		}
		return v
	}
	switch token := p.scalar(); token.Type {
	case gjson.String:
		return newText(token.Str)
	case gjson.Number:
		return &value{text: canonicalNumber(token.Raw)}
	default:
		return &value{text: token.Raw}
	}
}

func (p *parser) peek() byte {
	for p.rest[0] <= ' ' || p.rest[0] == ',' || p.rest[0] == ':' {
		p.rest = p.rest[1:]
	}
	return p.rest[0]
}

func (p *parser) take(c byte) bool {
	if p.peek() != c {
		return false
	}
	p.rest = p.rest[1:]
	return true
}

func (p *parser) scalar() gjson.Result {
	p.peek()
	token := gjson.Parse(p.rest)
	p.rest = p.rest[len(token.Raw):]
	return token
}

// canonicalNumber spells equal numbers alike. It moves digits and does no
// arithmetic on them, so large integers stay distinct.
func canonicalNumber(raw string) string {
	const mostZeros = 400
	if !strings.ContainsAny(raw, ".eE") && raw != "-0" {
		return raw
	}
	unsigned := strings.TrimPrefix(raw, "-")
	sign := raw[:len(raw)-len(unsigned)]
	mantissa, power, _ := strings.Cut(strings.ToLower(unsigned), "e")
	exponent, err := strconv.Atoi(power)
	if power != "" && (err != nil || exponent > mostZeros || exponent < -mostZeros) {
		return raw
	}
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	point := len(digits) - len(fraction) + exponent
	switch digits = strings.TrimRight(digits, "0"); {
	case digits == "":
		return "0"
	case point <= 0:
		return sign + "0." + strings.Repeat("0", -point) + digits
	case point >= len(digits):
		return sign + digits + strings.Repeat("0", point-len(digits))
	}
	return sign + digits[:point] + "." + digits[point:]
}

// String returns the value as JSON.
func (v *value) String() string { return string(v.appendJSON(nil)) }

func (v *value) appendJSON(out []byte) []byte {
	brackets := "[]"
	switch v.kind {
	case literal:
		return append(out, v.text...)
	case text, callID, resultID, volatile:
		return jsonx.AppendQuote(out, v.text)
	case object:
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for i, item := range v.items {
		if i > 0 {
			out = append(out, ',')
		}
		if v.kind == object {
			out = append(jsonx.AppendQuote(out, v.keys[i]), ':')
		}
		out = item.appendJSON(out)
	}
	return append(out, brackets[1])
}

func (v *value) isContainer() bool { return v.kind == list || v.kind == bag || v.kind == object }

// spelledLike reports whether two values that are not sealed yet are the same.
func (v *value) spelledLike(w *value) bool {
	return v.kind == w.kind && v.text == w.text && slices.Equal(v.keys, w.keys) &&
		slices.EqualFunc(v.items, w.items, (*value).spelledLike)
}
