package scenario_test

import (
	"encoding/json"
	"math/big"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/understudy/understudy/llm"
	. "github.com/understudy/understudy/scenario" //nolint:revive // the checks read as sentences
)

func TestWantedValues(t *testing.T) {
	huge, _ := new(big.Int).SetString("123456789012345678901234567890", 10)
	type point struct {
		X int `json:"x"`
	}
	for _, test := range []struct {
		want      any
		fits, not []llm.JSON
	}{
		{1, []llm.JSON{"1", "1.0", "10e-1", "0.1E1"}, []llm.JSON{`"1"`, "true", "1.0000000000000000001", "[1]", "1e999999999999"}},
		{0, []llm.JSON{"-0", "0.0"}, []llm.JSON{"null", "1e-999"}},
		{0.1, []llm.JSON{"0.1", "1e-1"}, []llm.JSON{"0.11"}},
		{int64(9007199254740993), []llm.JSON{"9007199254740993", "9.007199254740993e15"}, []llm.JSON{"9007199254740992"}},
		{huge, []llm.JSON{"123456789012345678901234567890"}, []llm.JSON{"123456789012345678901234567891"}},
		{json.Number("1e400"), []llm.JSON{"10e399"}, []llm.JSON{"2e400"}},
		{nil, []llm.JSON{"null"}, []llm.JSON{"0", "{}"}},
		{"é", []llm.JSON{`"\u00e9"`}, []llm.JSON{`"e"`, `["é"]`}},
		{time.Unix(0, 0).UTC(), []llm.JSON{`"1970-01-01T00:00:00Z"`}, []llm.JSON{"0"}},
		{point{1}, []llm.JSON{`{"x":1}`}, []llm.JSON{`{"x":1,"y":2}`, "{}"}},
		{llm.JSON(`{"a":[1]}`), []llm.JSON{`{ "a": [1] }`}, []llm.JSON{`{"a":[1,1]}`}},
		{[]Matcher{Anything(), Contains("b")}, []llm.JSON{`[null,"abc"]`}, []llm.JSON{`["abc",1]`, `["abc"]`}},
		{Partial(llm.Args{"a": 1, "b": Absent()}), []llm.JSON{`{"a":1,"c":2}`}, []llm.JSON{`{"a":1,"b":null}`, "{}", "1"}},
		{Matches(`^C-\d+$`), []llm.JSON{`"C-1"`}, []llm.JSON{`"C-x"`, "1"}},
		{OneOf(1, "two"), []llm.JSON{"1", `"two"`}, []llm.JSON{"2"}},
		{AllOf(Contains("a"), Not(Contains("b"))), []llm.JSON{`"a"`}, []llm.JSON{`"ab"`, `"c"`}},
		{JSON(`{"a":1}`), []llm.JSON{`"{\"a\": 1}"`}, []llm.JSON{`"{\"a\""`}},
		{Schema(`{"type":"string"}`), []llm.JSON{`"1"`}, []llm.JSON{"1"}},
		{Satisfies("even", func(n int64) bool { return n%2 == 0 }), []llm.JSON{"2"}, []llm.JSON{"9007199254740993", `"2"`}},
	} {
		check := Calls(Call("f").With(llm.Args{"v": test.want}))
		for _, value := range test.fits {
			holds(t, calling(did("f", `{"v":`+value+"}")), check)
		}
		for _, value := range test.not {
			failsWith(t, calling(did("f", `{"v":`+value+"}")), check, " at .v")
		}
		failsWith(t, calling(did("f", "{}")), check, "got:  no such field")
	}
}

func TestBrokenArguments(t *testing.T) {
	run := calling(did("f", `{"a":`))
	holds(t, run, Calls(Call("f")))
	for _, want := range []ExpectedCall{Call("f").With(nil), Call("f").WithPartial(nil), Call("f").With(nil, cmpopts.EquateEmpty()), Call("f").Matching(Schema("{}"))} {
		failsWith(t, run, Calls(want), "invalid JSON")
	}
}

func TestCmpOptions(t *testing.T) {
	check := Calls(Call("f").With(llm.Args{"lat": 59.9, "tags": []string{"a", "b"}, "note": Optional(Contains("x"))},
		cmpopts.EquateApprox(0, 0.1),
		cmpopts.SortSlices(func(a, b any) bool { return a.(string) < b.(string) }),
		cmpopts.IgnoreMapEntries(func(key string, _ any) bool { return key == "nonce" })))
	holds(t, calling(did("f", `{"lat":59.91,"tags":["b","a"],"nonce":4}`)), check)
	holds(t, calling(did("f", `{"lat":60,"tags":["b","a"],"note":"xy"}`)), Calls(Call("f").WithPartial(llm.Args{"lat": Equals(59.9, cmpopts.EquateApprox(0, 0.2))})))
	failsWith(t, calling(did("f", `{"lat":61,"tags":["b","a"]}`)), check, "at .lat", "want: 59.9", "got:  61")
	failsWith(t, calling(did("f", `{"lat":59.9,"tags":["c","a"]}`)), check, "at .tags[1]")
	failsWith(t, calling(did("f", `{"lat":59.9,"tags":["a","b"],"note":"y"}`)), check, "at .note", `contains "x"`)
	failsWith(t, calling(did("f", `{"lat":59.9,"tags":["a","b"],"more":[]}`)), check, "at .more", "want: no such field")
}

func TestAnswerMatchers(t *testing.T) {
	object, text := play("Go.").says(`{"total": 3, "ok": true}`), play("Go.").says("three")
	total := Schema(`{"type":"object","required":["total"],"properties":{"total":{"type":"integer"}}}`)
	for _, m := range []Matcher{
		JSON(`{"ok":true,"total":3}`), JSON(llm.Args{"ok": Anything(), "total": 3}), Partial(llm.Args{"total": 3}), total, Matches(`\d`),
		Satisfies("adds up", func(v struct{ Total int }) bool { return v.Total == 3 }),
	} {
		holds(t, object, Answer(m))
		failsWith(t, text, Answer(m), `got:  "three"`)
	}
	holds(t, text, Answer(Equals("three"), Satisfies("short", func(s string) bool { return len(s) == 5 })))
	failsWith(t, text, Answer(Equals("three ")))
	failsWith(t, text, Answer(JSON(`"three"`)), "It is not JSON")
	failsWith(t, play("Go.").says(`{"total":"3"}`), Answer(total), "total")
}
