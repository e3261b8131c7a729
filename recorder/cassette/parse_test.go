package cassette_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/recorder/cassette"
)

func TestDamageIsRefusedWithLineAndCause(t *testing.T) {
	good := readFile(t, frozen)
	for _, c := range []struct{ old, with, cause string }{
		{"cassette v1", "cassette v2", "format version 2, which is newer"},
		{"understudy cassette v1", "version https://git-lfs.github.com/spec/v1", `found "version https://git-lfs`},
		{"understudy", "<<<<<<< HEAD\nunderstudy", "merge conflict"},
		{"recorded against", "<<<<<<< HEAD\nrecorded against", "merge conflict"},
		{"+|are |", "=======\n+|are |", "merge conflict"},
		{"-- request 2 --", "-- request 3 --", `expected "-- request 2 --"`},
		{"POST https://model.test", "POST https://model test", "the URL is damaged"},
		{"-- request 1 --\n", "", `expected "-- request 1 --", found "POST`},
		{"POST https", "POST: https", "expected a method and a URL"},
		{"200 OK", "OK", `"OK" is not an HTTP status`},
		{`"content":"3"}`, `"content":3"}`, "the JSON on this line is damaged"},
		{`"model": "m"`, `model: "m"`, `expected a "key": value line`},
		{`"model": "m"`, `"model": ["m"]`, "a line for each item"},
		{"request 1, items 1-1", "request 2, items 1-1", "not the number of an earlier request"},
		{"items 1-1", "items 1-2", "not an item of that request"},
		{`"tools": as in`, `"tool": as in`, `request 1 has no "tool"`},
		{"+|are |", "+|are", "between two bars"},
		{"|data: [DONE]↵↵|\n", "", "expected piece 6 of 6"},
		{"-- request 3 --", "|x|\n-- request 3 --", "more pieces than the 6"},
		{"base64 AP8=", "base64 AP8", "the line is damaged"},
		{"broke unexpected", `broke "unexpected`, "a quoted value is damaged"},
	} {
		before, _, found := strings.Cut(good, c.old)
		require.True(t, found, c.old)
		_, err := cassette.Parse("c.txtar", []byte(strings.Replace(good, c.old, c.with, 1)))
		require.ErrorContains(t, err, c.cause)
		assert.ErrorContains(t, err, fmt.Sprintf("c.txtar:%d: ", 1+strings.Count(before, "\n")))
	}
	_, err := cassette.Parse("c", []byte(good+good))
	assert.ErrorContains(t, err, "nothing after the end marker")
}

func TestEveryCutIsNoticed(t *testing.T) {
	good := strings.TrimSpace(readFile(t, frozen))
	for n := range len(good) {
		_, err := cassette.Parse("c", []byte(good[:n]))
		require.Error(t, err, n)
		if n >= len("understudy cassette v1") {
			require.ErrorContains(t, err, "cut off", n)
		}
	}
}

func TestExpansionIsBounded(t *testing.T) {
	const head = "-- request %[1]d --\nGET /\n"
	doubling := fmt.Sprintf("understudy cassette v1\n"+head+"{\n\"a\": [\n\"%[2]s\"\n]\n}\n-- response 1 --\n200\n", 1, strings.Repeat("x", 10_000))
	for n := 2; n < 40; n++ {
		reference := fmt.Sprintf("as in request %d, items 1-%d\n", n-1, int64(1)<<(n-2))
		doubling += fmt.Sprintf(head+"{\n\"a\": [\n%[2]s%[2]s]\n}\n-- response %[1]d --\n200\n", n, reference)
	}
	repeating := "understudy cassette v1\n-- request 1 --\nGET /\nstream of 9000 pieces\nprefix |" + strings.Repeat("x", 100_000) + "|\n" + strings.Repeat("+||\n", 9000)
	for _, file := range []string{doubling, repeating} {
		_, err := cassette.Parse("c", []byte(file+"-- end --\n"))
		assert.ErrorContains(t, err, "this body is larger than the limit of 64 MiB")
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(readFile(f, frozen)))
	f.Add([]byte("understudy cassette v1\n-- request 1 --\nGET /\n{\n\"a\": [\n1\n]\n}\n-- response 1 --\nno response\n-- end --"))
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := cassette.Parse("c", data)
		if err != nil {
			return
		}
		again, err := cassette.Parse("c", c.Marshal())
		require.NoError(t, err)
		require.Len(t, again.Exchanges, len(c.Exchanges))
		for i, e := range c.Exchanges {
			require.Equal(t, e.Response.Pieces, again.Exchanges[i].Response.Pieces)
		}
	})
}
