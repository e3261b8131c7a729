package view_test

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/match"
	"github.com/understudy/understudy/internal/traffic"
	"github.com/understudy/understudy/internal/view"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/loop"
	"github.com/understudy/understudy/mockprovider"
	"github.com/understudy/understudy/provider"
	"github.com/understudy/understudy/recorder/cassette"
)

var (
	uuids      = match.Volatile{UUIDs: true}
	timestamps = match.Volatile{Timestamps: true}

	anythingVolatile = match.Volatile{UUIDs: true, Timestamps: true, Patterns: pattern(`\d+[a-z]+`).Patterns, Paths: []string{"name", "#.city"}}
)

func pattern(expr string) match.Volatile {
	return match.Volatile{Patterns: []*regexp.Regexp{regexp.MustCompile(expr)}}
}

func atPath(path string) match.Volatile { return match.Volatile{Paths: []string{path}} }

func uuid(n int) string { return fmt.Sprintf("%08d-aaaa-4bbb-8ccc-0123456789ab", n) }

// picking has a tool list two values, and the model pass one on and name it.
func picking(first, second, picked string) view.Recording {
	return recording(talk(user("Pick."), calls("c", "list", `{}`), result("c", fmt.Sprintf(`{"orders":[{"id":%q},{"id":%q}]}`, first, second)),
		calls("d", "ship", fmt.Sprintf(`{"order":%q}`, picked)), result("d", "ok"), says("Shipped "+picked+"."), user("Thanks."), says("Welcome."))...)
}

func TestDiffLetsDeclaredValuesChange(t *testing.T) {
	for _, c := range []struct {
		name     string
		volatile match.Volatile
		old, now [2]string
		mayMix   bool
	}{
		{"UUIDs", uuids, [2]string{uuid(1), uuid(2)}, [2]string{uuid(9), uuid(8)}, false},
		{"a pattern", pattern(`A-\d+`), [2]string{"A-1", "A-2"}, [2]string{"A-30", "A-4"}, false},
		{"a group", pattern(`A-([a-z]+)`), [2]string{"A-x", "A-y"}, [2]string{"A-p", "A-q"}, false},
		{"a path", atPath("orders.#.id"), [2]string{"one", "two"}, [2]string{"three", "four"}, false},
		{"any key", atPath("*.#.id"), [2]string{"one", "two"}, [2]string{"five", "six"}, false},
		{"a path and UUIDs", match.Volatile{UUIDs: true, Paths: []string{"id"}}, [2]string{uuid(1), uuid(2)}, [2]string{uuid(9), uuid(8)}, false},
		{"times", timestamps, [2]string{"2026-01-02T10:00:00Z", "2026-01-02"}, [2]string{"2026-03-02 15:04", "2027-05-06"}, true},
		{"a path and times", match.Volatile{Timestamps: true, Paths: []string{"id"}}, [2]string{"2026-01-02", "2026-01-03"}, [2]string{"2027-01-02", "2027-01-03"}, true},
		{"measures", pattern(`\d+ms`), [2]string{"12ms", "12ms"}, [2]string{"9ms", "140ms"}, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			a, b := picking(c.old[0], c.old[1], c.old[0]), picking(c.now[0], c.now[1], c.now[0])
			assert.NotEmpty(t, changes(t, a, b), "not declared")
			assert.Empty(t, changesBeside(t, c.volatile, a, b))
			assert.Equal(t, []string{"3>3 changed: answer"}, changesBeside(t, c.volatile, a, edited(t, b, 1, "Shipped", "Lost")))
			assert.Equal(t, []string{"4>4 changed: history"}, changesBeside(t, c.volatile, a, edited(t, b, 4, `"ok"`, `"no"`)))

			mixed := changesBeside(t, c.volatile, a, picking(c.now[0], c.now[1], c.now[1]))
			if c.mayMix {
				assert.Empty(t, mixed)
			} else {
				assert.Equal(t, []string{"2>2 changed: volatile value in call ship"}, mixed)
			}
		})
	}
}

func TestDiffKeepsWhatIsNotDeclared(t *testing.T) {
	once := func(value string) view.Recording { return picking(value, "x", value) }
	assert.NotEmpty(t, changesBeside(t, timestamps, once(uuid(1)), once(uuid(2))))
	assert.NotEmpty(t, changesBeside(t, uuids, once("2026-01-02"), once("2026-01-03")))
	assert.NotEmpty(t, changesBeside(t, match.Volatile{UUIDs: true, Timestamps: true}, once(uuid(1)), once("2026-01-03")))
	assert.NotEmpty(t, changesBeside(t, pattern(`[AB]-([a-z]+)`), once("A-x"), once("B-x")))
	assert.NotEmpty(t, changesBeside(t, atPath("returns.#.id"), once("one"), once("two")))
	assert.NotEmpty(t, changesBeside(t, timestamps, once(uuid(1)+"2026-01-02"), once("2026-01-02"+uuid(1))))

	for field, want := range map[string]string{`"model":"small-%s"`: "model", `"model":"small","api_version":"%s"`: "setting api_version", `"model":"small","today":"%s"`: ""} {
		dated := func(date string) view.Recording {
			return edited(t, adding(), 1, `"model":"small"`, fmt.Sprintf(field, date))
		}
		got := strings.Join(changesBeside(t, timestamps, dated("2026-01-02"), dated("2026-03-04")), "")
		assert.Equal(t, want, strings.TrimPrefix(got, "1>1 changed: "))
	}
}

func TestDiffAgreesWithReplay(t *testing.T) {
	once := func(value string) view.Recording { return picking(value, "x", value) }
	set := func(field string) func(string) view.Recording {
		return func(value string) view.Recording {
			return edited(t, adding(), 1, `"model":"small"`, `"model":"small",`+fmt.Sprintf(field, value))
		}
	}
	other := func(address, body string) func(string) view.Recording {
		return func(value string) view.Recording {
			return recording(exchange(strings.ReplaceAll(address, "VALUE", value), strings.ReplaceAll(body, "VALUE", value), "{}"))
		}
	}
	for name, c := range map[string]struct {
		volatile match.Volatile
		run      func(value string) view.Recording
		old, now string
		same     bool
	}{
		"an id that looks like a measure": {pattern(`A-(\w+)`), once, "A-3fa9c1", "A-123abc", true},
		"an id that looked like one":      {pattern(`A-(\w+)`), once, "A-123abc", "A-3fa9c1", true},
		"a time in another format":        {timestamps, once, "2026-01-02", "Mon, 02 Mar 2026 15:04:05 GMT", false},
		"a value of another declaration":  {match.Volatile{UUIDs: true, Patterns: pattern(`A-\d`).Patterns}, once, "A-1", uuid(1), false},
		"a date inside a path's value":    {match.Volatile{Timestamps: true, Paths: []string{"id"}}, once, "ab 2026-01-02", "cd 2026-01-03", true},
		"either of two keys":              {atPath("id|key"), once, "one", "two", true},
		"a dated setting":                 {timestamps, set(`"today":%q`), "2026-01-02", "2026-01-03", true},
		"a list of betas":                 {timestamps, set(`"anthropic_beta":["tools-%s"]`), "2026-01-02", "2026-01-03", false},
		"fallback models":                 {timestamps, set(`"models":["big-%s"]`), "2026-01-02", "2026-01-03", false},
		"a version in camel case":         {timestamps, set(`"apiVersion":%q`), "2026-01-02", "2026-01-03", false},
		"another call's model":            {timestamps, other("https://api.test/rank", `{"model":"rank-VALUE"}`), "2026-01-02", "2026-01-03", false},
		"another call's API version":      {timestamps, other("https://api.test/rank?api-version=VALUE", ""), "2026-01-02", "2026-01-03", false},
		"an escaped time in a query":      {timestamps, other("https://api.test/rank?since=VALUE", ""), "2026-01-02T10%3A00Z", "2026-01-03T11%3A30Z", true},
		"a parameter by its name":         {atPath("nonce"), other("https://api.test/rank?nonce=VALUE&q=1", ""), "one", "two", true},
	} {
		t.Run(name, func(t *testing.T) {
			a, b := c.run(c.old), c.run(c.now)
			assert.Equal(t, c.same, len(changesBeside(t, c.volatile, a, b)) == 0, "diff")
			assert.Equal(t, c.same, replays(c.volatile, a, b), "replay")
		})
	}
}

func replays(volatile match.Volatile, recorded, sent view.Recording) bool {
	split := func(r view.Recording) []cassette.Exchange {
		exchanges := slices.Clone(r.Cassette.Exchanges)
		for i, e := range exchanges {
			exchanges[i].Request = traffic.Split(e.Request, new(jsondoc.Pool))
		}
		return exchanges
	}
	m := match.New(split(recorded), volatile)
	return !slices.ContainsFunc(split(sent), func(e cassette.Exchange) bool {
		_, miss := m.Take(e.Request)
		return miss != nil
	})
}

func TestDiffSaysWhichValuesWereMixedUp(t *testing.T) {
	var out strings.Builder
	changed, err := view.Diff(&out, picking("A-1", "A-2", "A-1"), picking("A-3", "A-4", "A-4"), pattern(`A-\d`), view.Text, false)
	require.NoError(t, err)
	assert.True(t, changed)
	assert.Contains(t, out.String(), "  volatile value in call ship\n    - A-1 (elsewhere it became A-3)\n    + A-4 (elsewhere it was A-2)\n")

	a, b := picking(uuid(1), uuid(2), uuid(1)), picking(uuid(3), uuid(4), uuid(3))
	assert.NotEmpty(t, changesBeside(t, uuids, a, picking(uuid(3), uuid(4), uuid(1))), "a stale value")
	assert.NotEmpty(t, changesBeside(t, uuids, a, picking(uuid(3), uuid(3), uuid(3))), "two values became one")
	assert.NotEmpty(t, changesBeside(t, uuids, a, edited(t, b, 4, uuid(4), uuid(5))), "a rewritten history")
	assert.NotEmpty(t, changesBeside(t, uuids, a, edited(t, b, 2, `"tool_calls":[{"id":"c","type":"function","function":{"name":"list","arguments":"{}"`,
		`"tool_calls":[{"id":"c","type":"function","function":{"name":"list","arguments":"{\"n\":1}"`)), "a changed echo of a call")
}

func TestVolatileValuesShiftTokens(t *testing.T) {
	costlier := func(r view.Recording) view.Recording {
		return edited(t, r, 2, `"prompt_tokens":10`, `"prompt_tokens":11`)
	}
	a := picking(uuid(1), uuid(2), uuid(1))
	assert.Empty(t, changesBeside(t, uuids, a, costlier(picking(uuid(3), uuid(4), uuid(3)))))
	assert.Len(t, changesBeside(t, uuids, a, costlier(a)), 3, "no value changed")
}

func TestVolatileValuesElsewhere(t *testing.T) {
	keyed := func(x, y int) view.Recording {
		return recording(exchange("https://api.test/orders/"+uuid(x), "", fmt.Sprintf(`{%q:"open",%q:"paid"}`, uuid(x), uuid(y))))
	}
	assert.Empty(t, changesBeside(t, uuids, keyed(1, 2), keyed(4, 3)), "in a URL, and as keys")

	timed := func(took int) view.Recording {
		return edited(t, adding(), 1, `"usage"`, fmt.Sprintf(`"vendor_ms":%d,"usage"`, took))
	}
	assert.NotEmpty(t, changes(t, timed(1), timed(2)))
	assert.Empty(t, changesBeside(t, atPath("vendor_ms"), timed(1), timed(2)), "a response's unknown field")

	seeded := func(seed int) view.Recording {
		return edited(t, adding(), 1, `"model":"small"`, fmt.Sprintf(`"model":"small","seed":%d`, seed))
	}
	assert.Empty(t, changesBeside(t, atPath("seed"), seeded(1), seeded(2)), "a setting")

	x, y := picking(uuid(1), uuid(2), uuid(1)), edited(t, picking(uuid(3), uuid(4), uuid(4)), 1, "Pick.", "Choose.")
	p, q := picking(uuid(5), uuid(6), uuid(5)), edited(t, picking(uuid(7), uuid(8), uuid(8)), 1, "Pick.", "Choose.")
	assert.Empty(t, changesBeside(t, uuids, recording(slices.Concat(x.Cassette.Exchanges, y.Cassette.Exchanges)...),
		recording(slices.Concat(q.Cassette.Exchanges, p.Cassette.Exchanges)...)), "conversations in another order")
}

func TestVolatileValuesInEveryDialect(t *testing.T) {
	script := mockprovider.Script{
		resolve, fetch,
		mockprovider.OnResult("fetch_orders").Say("C-1007 has 3.").Call("fetch_returns", llm.Args{"customer_id": "C-1007"}),
		mockprovider.OnResult("fetch_returns").Say("Done."),
	}
	for _, dialect := range provider.Dialects() {
		t.Run(string(dialect), func(t *testing.T) {
			a := record(t, dialect, script, loop.WithSystem("Today is 2026-01-02."))
			b := edited(t, edited(t, a, 1, "C-1007", "C-42"), 1, "2026-01-02", "2026-11-12")
			assert.Empty(t, changesBeside(t, match.Volatile{Timestamps: true, Paths: []string{"customer_id"}}, a, b))
			assert.Equal(t, []string{"1>1 changed: system"}, changesBeside(t, pattern(`C-\d+`), a, b))
		})
	}
}

func TestDiffRefusesADeclarationThatCannotWork(t *testing.T) {
	_, err := view.Diff(io.Discard, adding(), adding(), pattern(`\d*`), view.Text, false)
	assert.ErrorContains(t, err, "matches the empty string")
	_, err = view.Diff(io.Discard, adding(), adding(), atPath("orders.#(state=open).id"), view.Text, false)
	assert.ErrorContains(t, err, "is not keys joined by dots")
}
