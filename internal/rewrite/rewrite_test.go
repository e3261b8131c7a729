package rewrite_test

import (
	"encoding/base64"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/rewrite"
	"github.com/understudy/understudy/internal/traffic"
	"github.com/understudy/understudy/internal/wire"
)

func replace(old, with string) rewrite.Finder { return replaceAll(map[string]string{old: with}) }

func replaceAll(pairs map[string]string) rewrite.Finder {
	var lengths []int
	for old := range pairs {
		lengths = rewrite.WithLength(lengths, len(old))
	}
	return rewrite.Lookup(lengths, func(old string) (string, bool) {
		with, ok := pairs[old]
		return with, ok
	})
}

func TestValueKeepsEveryOtherByte(t *testing.T) {
	for _, c := range []struct{ name, raw, old, with, want string }{
		{"spacing and escapes", `{ "a" : "\u00e9\/ X-1\n" }`, "X-1", "Y", `{ "a" : "\u00e9\/ Y\n" }`},
		{"escaped value", `"a\/\u0062\ud83d\ude00 z"`, "a/b😀", "Y", `"Y z"`},
		{"new value needs escapes", `"X"`, "X", "a\"b\n", `"a\"b\n"`},
		{"arguments", `"{\"p\":\"C:\\\\x\"}"`, `C:\x`, `D:\"y`, `"{\"p\":\"D:\\\\\\\"y\"}"`},
		{"cut-off arguments", `"{\"p\":\"a\\/b"`, "a/b", "Y", `"{\"p\":\"Y"`},
		{"number", `{"t":1700,"u":17000}`, "1700", "1800", `{"t":1800,"u":17000}`},
		{"number to text", `[1700]`, "1700", "soon", `["soon"]`},
		{"part of a word", `"ab12 12b 12"`, "12", "Y", `"ab12 12b Y"`},
		{"letter of an escape", `"a\nb"`, "nb", "Y", `"a\nb"`},
		{"key", `{"X-1":true}`, "X-1", "Y", `{"Y":true}`},
	} {
		t.Run(c.name, func(t *testing.T) { assert.Equal(t, c.want, rewrite.Value(c.raw, "", replace(c.old, c.with))) })
	}
}

func TestValuesSwapAtOnce(t *testing.T) {
	assert.Equal(t, "B A C", rewrite.Prose("A B A-1", replaceAll(map[string]string{"A": "B", "B": "A", "A-1": "C"})))
}

func stream(framing wire.Framing, data ...string) traffic.Response {
	frames := make([]wire.Frame, len(data))
	for i := range data {
		frames[i] = wire.Frame{Name: "delta", Data: data[i]}
	}
	return traffic.Response{Header: http.Header{"Content-Type": {framing.ContentType()}}, Pieces: framing.Encode(frames, true), Streamed: true}
}

func TestSplitValueInEveryFraming(t *testing.T) {
	text := func(parts ...string) (data []string) {
		for _, part := range parts {
			data = append(data, `{"id":"r1", "delta":{"text":"`+part+`"}}`)
		}
		return data
	}
	for _, framing := range []wire.Framing{wire.SSE, wire.SSECRLF, wire.NDJSON, wire.JSONArray, wire.EventStream} {
		before, untouched := stream(framing, text("see or", "", "der-", "17.", "end")...), stream(framing, text("see or", "", "der-", "17.", "end")...)
		want := stream(framing, text("see order-2001", "", "", ".", "end")...)
		assert.Equal(t, want, rewrite.Response(before, replace("order-17", "order-2001")), framing)
		assert.Equal(t, untouched, before)
		before.Header = nil
		assert.Equal(t, want.Pieces, rewrite.Response(before, replace("order-17", "order-2001")).Pieces, "without a content type")
	}
}

func TestBedrockChunks(t *testing.T) {
	chunk := func(text string) string {
		return `{"bytes":"` + base64.StdEncoding.EncodeToString([]byte(`{"delta":{"text":"`+text+`"}}`)) + `","p":"abc"}`
	}
	got := rewrite.Response(stream(wire.EventStream, chunk("a ol"), chunk("d b")), replace("old", "newer"))
	assert.Equal(t, stream(wire.EventStream, chunk("a newer"), chunk(" b")), got)
}

func TestInterleavedCallsStayApart(t *testing.T) {
	call := func(index int, extra, arguments string) string {
		return fmt.Sprintf(`{"choices":[{"delta":{"tool_calls":[{%s"function":{"arguments":%q},"index":%d}]}}]}`, extra, arguments, index)
	}
	const first = `"id":"c","type":"function",`
	got := rewrite.Response(stream(wire.SSE, call(0, first, `{"a":"X-`), call(1, first, `{"a":"X-`), call(1, "", `2"}`), call(0, "", `1"}`)), replace("X-1", "Y"))
	assert.Equal(t, stream(wire.SSE, call(0, first, `{"a":"Y`), call(1, first, `{"a":"X-`), call(1, "", `2"}`), call(0, "", `"}`)), got)
}

func TestRepeatedLabelsAreNotJoined(t *testing.T) {
	event := `{"region":"us-central-1"}`
	got := rewrite.Response(stream(wire.SSE, event, event), replace("us-central-1", "eu"))
	assert.Equal(t, stream(wire.SSE, `{"region":"eu"}`, `{"region":"eu"}`), got)
}

func TestOddBodies(t *testing.T) {
	for _, c := range []struct{ pieces, want []string }{
		{[]string{"data: say X", "-1\n\n"}, []string{"data: say Y", "\n\n"}},
		{[]string{"data: X\n\n", "data: -1\n\n"}, []string{"data: Y\n\n", "data: \n\n"}},
		{[]string{": X-1\nid: X-1\ndata: {}\n\n"}, []string{": Y\nid: Y\ndata: {}\n\n"}},
		{[]string{"data: [note] X-1\n\n"}, []string{"data: [note] Y\n\n"}},
		{[]string{"data: {\ndata: \"a\":\"X-1\"}\nid: X-1\n\n"}, []string{"data: {\ndata: \"a\":\"Y\"}\nid: Y\n\n"}},
		{[]string{`data: {"text":"X"}` + "\n\n", `data: {"text":"-1`}, []string{`data: {"text":"Y"}` + "\n\n", `data: {"text":"`}},
		{[]string{"plain X", "", "-1 text"}, []string{"plain Y", "", " text"}},
	} {
		assert.Equal(t, c.want, rewrite.Response(traffic.Response{Pieces: c.pieces, Streamed: true}, replace("X-1", "Y")).Pieces)
	}
}

func TestAnySplitOfArguments(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	rapid.Check(t, func(t *rapid.T) {
		odd := rapid.StringOfN(rapid.RuneFrom([]rune("ab\"\\/\n<é😀")), 0, 6, -1)
		old, with := "«"+odd.Draw(t, "old")+"»", odd.Draw(t, "new")
		before, after := odd.Draw(t, "before"), odd.Draw(t, "after")
		arguments, err := json.Marshal(map[string]string{"v": before + old + after})
		require.NoError(t, err)
		var data []string
		for rest := []rune(string(arguments)); len(rest) > 0; {
			n := rapid.IntRange(1, len(rest)).Draw(t, "length")
			data, rest = append(data, `{"partial_json":`+jsonx.Quote(string(rest[:n]))+`}`), rest[n:]
		}
		framing := rapid.SampledFrom([]wire.Framing{wire.SSE, wire.EventStream}).Draw(t, "framing")

		got := rewrite.Response(stream(framing, data...), replace(old, with))
		require.Len(t, got.Pieces, len(data))
		var joined strings.Builder
		for _, piece := range got.Pieces {
			frame, _, err := framing.Decode(piece)
			require.NoError(t, err)
			joined.WriteString(gjson.Get(frame.Data, "partial_json").Str)
		}
		require.JSONEq(t, `{"v":`+jsonx.Quote(before+with+after)+`}`, joined.String())
	})
}

func FuzzResponse(f *testing.F) {
	f.Add(`data: {"text":"a\u00e9"}`+"\n\n", `data: {"text":"b"}`+"\n\n", "éb")
	f.Add(`[{"a":"{\"b\":[1,`, `2]}"}]`, "1")
	f.Add(stream(wire.EventStream, `{"text":"ab"}`).Pieces[0], "\x00\x00", "ab")
	f.Fuzz(func(t *testing.T, first, second, old string) {
		find := func(text rewrite.Text) []rewrite.Edit { return rewrite.Occurrences(text.Value, old, `new"`) }
		for _, streamed := range []bool{false, true} {
			require.Len(t, rewrite.Response(traffic.Response{Pieces: []string{first, second}, Streamed: streamed}, find).Pieces, 2)
		}
		if jsonx.Valid(first) {
			require.True(t, jsonx.Valid(rewrite.Value(first, "", find)))
		}
	})
}
