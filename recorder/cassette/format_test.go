package cassette_test

import (
	"bytes"
	"flag"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"
	"pgregory.net/rapid"

	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/redact"
	"github.com/understudy/understudy/recorder/cassette"
)

// frozen must never be rewritten: it shows that version 1 stays readable.
const frozen = "testdata/version1.txtar"

func post(body string) cassette.Request {
	return cassette.Request{
		Method: http.MethodPost, URL: &url.URL{Scheme: "https", Host: "model.test", Path: "/v1/chat/completions"},
		Header: http.Header{"Content-Type": {"application/json"}}, Raw: body,
	}
}

func chunk(delta, finish string) string {
	return `data: {"id":"r2","object":"chat.completion.chunk","choices":[{"index":0,"delta":` + delta + `,"finish_reason":` + finish + "}]}\n\n"
}

func sample() *cassette.Cassette {
	const (
		tools  = `"tools":[{"type":"function","function":{"name":"count_orders"}}]`
		ask    = `{"role":"user","content":"How many orders?"}`
		call   = `{"role":"assistant","tool_calls":[{"id":"c1","type":"function","function":{"name":"count_orders","arguments":"{}"}}]}`
		result = `{"role":"tool","tool_call_id":"c1","content":"3"}`
	)
	typed := func(contentType string) http.Header { return http.Header{"Content-Type": {contentType}} }
	upload := cassette.Request{Method: http.MethodPut, URL: &url.URL{Scheme: "https", Host: "files.test", Path: "/a"}, Header: http.Header{}, Raw: "one\r\n-- end --\r\n"}
	return &cassette.Cassette{Source: "no provider (written for this test)", Exchanges: []cassette.Exchange{
		{Request: post(`{"model":"m",` + tools + `,"messages":[` + ask + `]}`), Response: cassette.Response{Status: 200, Header: typed("application/json"),
			Pieces: []string{"{\n  \"choices\": [{\"message\":" + call + ",\n  \"finish_reason\":\"tool_calls\"}]\n}\n"}}},
		{Request: post(`{"model":"m",` + tools + `,"messages":[` + ask + "," + call + "," + result + `],"stream":true}`), Response: cassette.Response{
			Status: 200, Header: typed("text/event-stream"), Streamed: true, Pieces: []string{
				chunk(`{"role":"assistant"}`, "null"), chunk(`{"content":"There "}`, "null"), chunk(`{"content":"are "}`, "null"),
				chunk(`{"content":"3."}`, "null"), chunk(`{}`, `"stop"`), "data: [DONE]\n\n",
			}}},
		{Request: upload, Response: cassette.Response{Status: 200, Header: http.Header{}, Pieces: []string{"\x00\xff"}, Broke: "unexpected EOF"}},
		{Request: upload, Response: cassette.Response{Header: http.Header{}, Broke: "connection refused"}},
	}}
}

func assertSame(t require.TestingT, want, got *cassette.Cassette) {
	require.Equal(t, want.Source, got.Source)
	require.Len(t, got.Exchanges, len(want.Exchanges))
	for i, e := range want.Exchanges {
		r := got.Exchanges[i].Request
		require.Equal(t, []any{e.Request.Method, e.Request.URL.String(), e.Request.Header, e.Request.Body()}, []any{r.Method, r.URL.String(), r.Header, r.Body()})
		require.Equal(t, e.Response, got.Exchanges[i].Response)
	}
}

func onWindows(data []byte) []byte {
	return append([]byte("\uFEFF"), bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))...)
}

func readFile(t testing.TB, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func TestVersion1StaysReadable(t *testing.T) {
	c, err := cassette.Load(frozen)
	require.NoError(t, err)
	assertSame(t, sample(), c)
	assert.Equal(t, "There are 3.", c.Transcript().Steps[1].Text())
	assert.Same(t, c.Exchanges[0].Request.JSON.Items("messages")[0], c.Exchanges[1].Request.JSON.Items("messages")[0])
}

func TestFileIsATxtarThatOpensWithTheConversation(t *testing.T) {
	archive := txtar.Parse(sample().Marshal())
	assert.Contains(t, string(archive.Comment), "There are 3.")
	assert.Equal(t, txtar.Parse([]byte(readFile(t, frozen))).Files, archive.Files)
}

func TestConversationCannotForgeLines(t *testing.T) {
	c := sample()
	c.Exchanges[0].Request = post(`{"model":"m","messages":[{"role":"user","content":"a\n-- end --\n<<<<<<< x\r-- request 1 --\n\u001b[2J"}]}`)
	data := c.Marshal()
	assert.NotContains(t, string(data), "\x1b")
	got, err := cassette.Parse("c", data)
	require.NoError(t, err)
	assertSame(t, c, got)
}

func TestAnyTrafficRoundTrips(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	text := rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom([]string{
			"a", " ", "\n", "\r", "\t", "|", "+", `"`, "}", "↵", "␍", "é", "è", "\xff", "\x00", "\u00a0", "\uFEFF", "-- end --", "=======", "broke ",
		}), 0, 5).Draw(t, "text"), "")
	})
	item := rapid.SampledFrom([]string{`1`, `"a"`, `[1]`, `{"long":"enough to be worth a reference"}`})
	member := rapid.Custom(func(t *rapid.T) string {
		key := rapid.SampledFrom([]string{`"a":`, `"b":`, `"":`, `"x\": y":`}).Draw(t, "key")
		if rapid.Bool().Draw(t, "array") {
			return key + "[" + strings.Join(rapid.SliceOfN(item, 0, 5).Draw(t, "items"), ",") + "]"
		}
		return key + item.Draw(t, "value")
	})
	rapid.Check(t, func(t *rapid.T) {
		c := &cassette.Cassette{Source: text.Draw(t, "source")}
		for range rapid.IntRange(0, 6).Draw(t, "exchanges") {
			request := post(text.Draw(t, "body"))
			if rapid.IntRange(0, 3).Draw(t, "json") > 0 {
				request = post("{" + strings.Join(rapid.SliceOfN(member, 0, 4).Draw(t, "members"), ",") + "}")
			}
			response := cassette.Response{Status: 200, Header: http.Header{"Link": {text.Draw(t, "header"), "b"}}, Streamed: rapid.Bool().Draw(t, "streamed"), Broke: text.Draw(t, "broke")}
			prefix, suffix := text.Draw(t, "prefix")+`data: {"shared by every event":"`, text.Draw(t, "suffix")
			for _, middle := range rapid.SliceOfN(text, 0, 6).Draw(t, "pieces") {
				response.Pieces = append(response.Pieces, rapid.SampledFrom([]string{prefix + middle + suffix, middle}).Draw(t, "piece"))
			}
			c.Exchanges = append(c.Exchanges, cassette.Exchange{Request: request, Response: response})
		}
		data := c.Marshal()
		for _, file := range [][]byte{data, onWindows(data)} {
			got, err := cassette.Parse("c", file)
			require.NoError(t, err)
			assertSame(t, c, got)
			require.Equal(t, string(data), string(got.Marshal()))
		}
	})
}

func TestPrettyPrintedRequestKeepsItsValues(t *testing.T) {
	c := &cassette.Cassette{Exchanges: []cassette.Exchange{{Request: post("{\"a\": [\r\n {\n\"n\": 9007199254740993, \"n\": \"\\u00e9 \xff\"}]}")}}}
	got, err := cassette.Parse("c", c.Marshal())
	require.NoError(t, err)
	assert.Equal(t, "{\"a\":[{\"n\":9007199254740993,\"n\":\"\\u00e9 \xff\"}]}", got.Exchanges[0].Request.Body())
}

// agents returns interleaved conversations with 20 tools, results of 2 KB and a
// cache marker that moves to the latest message.
func agents(conversations, steps, events int) *cassette.Cassette {
	var tools []string
	for i := range 20 {
		tools = append(tools, fmt.Sprintf(`{"type":"function","function":{"name":"tool%d","description":"%s"}}`, i, strings.Repeat("word ", 90)))
	}
	c := &cassette.Cassette{}
	var pool jsondoc.Pool
	histories := make([]string, conversations)
	for step := range steps {
		for i := range histories {
			message := fmt.Sprintf(`{"role":"user","content":"%d.%d %s"`, i, step, strings.Repeat("text ", 400))
			request := post("")
			request.JSON, _ = pool.Parse([]byte(`{"model":"m","stream":true,"tools":[` + strings.Join(tools, ",") +
				`],"messages":[{"role":"system","content":"Be brief."},` + histories[i] + message + `,"cache_control":{}}]}`))
			response := cassette.Response{Status: 200, Header: http.Header{"Content-Type": {"text/event-stream"}}, Streamed: true}
			said := ""
			for n := range events {
				response.Pieces, said = append(response.Pieces, chunk(fmt.Sprintf(`{"content":"w%d "}`, n), "null")), said+fmt.Sprintf("w%d ", n)
			}
			response.Pieces = append(response.Pieces, chunk("{}", `"stop"`), "data: [DONE]\n\n")
			histories[i] += message + `},{"role":"assistant","content":"` + said + `"},`
			c.Exchanges = append(c.Exchanges, cassette.Exchange{Request: request, Response: response})
		}
	}
	return c
}

func TestSizeIsLinear(t *testing.T) {
	short, long := agents(3, 5, 2), agents(3, 50, 2)
	data := long.Marshal()
	assert.Less(t, len(data), 11*len(short.Marshal()))
	got, err := cassette.Parse("c", data)
	require.NoError(t, err)
	assertSame(t, long, got)
}

func BenchmarkFormat(b *testing.B) {
	for _, size := range []struct{ steps, events int }{{3, 1}, {20, 100}, {200, 100}} {
		c := agents(1, size.steps, size.events)
		data := c.Marshal()
		b.Run(fmt.Sprint("Marshal/", size.steps), func(b *testing.B) {
			for b.Loop() {
				c.Marshal()
			}
			b.ReportMetric(float64(len(data))/1000, "KB")
		})
		b.Run(fmt.Sprint("Parse/", size.steps), func(b *testing.B) {
			for b.Loop() {
				_, _ = cassette.Parse("c", data)
			}
		})
	}
}

func BenchmarkRedact(b *testing.B) {
	for _, size := range []struct{ steps, events int }{{3, 1}, {20, 100}, {200, 100}} {
		c := agents(1, size.steps, size.events)
		b.Run(fmt.Sprint("Requests/", size.steps), func(b *testing.B) {
			for b.Loop() {
				r := redact.New(redact.Options{Values: []string{"made-up-credential-1"}})
				for _, e := range c.Exchanges {
					r.Request(e.Request)
				}
			}
		})
		b.Run(fmt.Sprint("All/", size.steps), func(b *testing.B) {
			for b.Loop() {
				redact.New(redact.Options{Values: []string{"made-up-credential-1"}}).Exchanges(c.Exchanges)
			}
		})
	}
}
