package cassette_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/foreign"
	"github.com/understudy/understudy/recorder/cassette"
)

// The files in testdata/foreign were written for these tests. Each holds the same
// exchange, whose reply repeats the request's credential in two halves.
var foreignFiles = []string{"go-vcr.yaml", "vcrpy.yaml", "ruby-vcr.yml", "trace.httprr"}

func fixture(t testing.TB, name string) string {
	return readFile(t, filepath.Join("testdata", "foreign", name))
}

func written(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func gzipped(t *testing.T, content string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, err := w.Write([]byte(content))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return b.String()
}

func TestImportRedactsAndSplits(t *testing.T) {
	for _, name := range foreignFiles {
		forms := []string{fixture(t, name), gzipped(t, fixture(t, name))}
		if name != "trace.httprr" {
			forms = append(forms, string(onWindows([]byte(fixture(t, name)))))
		}
		for i, content := range forms {
			t.Run(fmt.Sprint(name, i), func(t *testing.T) {
				path := written(t, content)
				c, err := cassette.Import(path)
				require.NoError(t, err)
				require.Len(t, c.Exchanges, 1)
				e := c.Exchanges[0]
				assert.Equal(t, "POST https://model.test/v1/chat/completions", e.Request.Method+" "+e.Request.URL.String())
				assert.Equal(t, `{"model":"m","stream":true,"seed":9007199254740993,"stop":"1e5","messages":[{"role":"user","content":"Café?"}]}`, e.Request.Body())
				assert.True(t, e.Response.Streamed)
				assert.Len(t, e.Response.Pieces, 3)
				assert.Equal(t, "Use REDACTED.", c.Transcript().Steps[0].Text())
				assert.NotContains(t, string(c.Marshal()), "made-up")

				raw, err := cassette.Read(path)
				require.NoError(t, err)
				assert.Equal(t, "Bearer made-up-credential-1", raw.Exchanges[0].Request.Header.Get("Authorization"))
			})
		}
	}
}

func TestImportOfOurOwnKeepsItsHeaders(t *testing.T) {
	c := sample()
	c.Exchanges[0].Response.Header.Set("X-Trace", "t1")
	got, err := cassette.Import(written(t, gzipped(t, string(c.Marshal()))))
	require.NoError(t, err)
	assertSame(t, c, got)
}

func vcrpy(encoding, body string) string {
	return "interactions:\n- request: {method: GET, uri: 'https://api.test/', body: null}\n  response:\n    status: {code: 200}\n" +
		"    headers: {content-encoding: [" + encoding + "]}\n    body: {string: !!binary '" + base64.StdEncoding.EncodeToString([]byte(body)) + "'}\n"
}

func TestImportDecompressesBodies(t *testing.T) {
	for _, body := range []string{gzipped(t, "hello"), "hello"} {
		c, err := cassette.Import(written(t, vcrpy("gzip", body)))
		require.NoError(t, err)
		assert.Equal(t, []string{"hello"}, c.Exchanges[0].Response.Pieces)
		assert.Empty(t, c.Exchanges[0].Response.Header)
	}
}

func TestImportRefusesBadFiles(t *testing.T) {
	laughs := "a0: &a0 [" + strings.Repeat("x", 1000) + "]\n"
	for i := 1; i < 30; i++ {
		laughs += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i, i-1)
	}
	goVCR, ruby, trace := fixture(t, "go-vcr.yaml"), fixture(t, "ruby-vcr.yml"), fixture(t, "trace.httprr")
	cutAt := func(content, at string) string {
		before, _, _ := strings.Cut(content, at)
		return before
	}
	for _, c := range []struct{ content, cause string }{
		{"prompt: hello\n", "not a recording of"},
		{"", "not a recording of"},
		{"interactions: [\n", "file:2: invalid YAML"},
		{"interactions: 3\n", "file:1: expected a list"},
		{strings.Replace(goVCR, "version: 2", "version: 3", 1), `version "3" is not known`},
		{strings.Replace(goVCR, "- id", "<<<<<<< HEAD\n- id", 1), "file:4: unresolved merge conflict"},
		{cutAt(goVCR, "    code:"), "file:4: exchange 1: the response lacks a valid status"},
		{strings.Replace(goVCR, "POST", "POST.", 1), `"POST." is not an HTTP method`},
		{cutAt(ruby, "  recorded_at"), "is the file cut off?"},
		{trace[:len(trace)-9], "file:2: the record needs"},
		{strings.ReplaceAll(trace, "\n", "\r\n"), "converted to CRLF"},
		{"httprr trace v1\n-1 5\nhello", "file:2: expected the two lengths"},
		{"httprr trace v2\n", `version "v2" is not known`},
		{gzipped(t, trace)[:40], "does not decompress"},
		{laughs + "interactions: []\n", "aliases expand the file past the limit"},
		{"interactions: &a [*a]\n", "an alias holds itself"},
		{vcrpy("br", "\xff\x01"), `compressed with "br"`},
		{vcrpy("gzip", strings.Repeat(gzipped(t, strings.Repeat("x", 1<<20)), 65)), "decompressed, is larger than the limit of 64 MiB"},
	} {
		_, err := cassette.Import(written(t, c.content))
		assert.ErrorContains(t, err, c.cause)
	}
	_, err := cassette.Read(written(t, "prompt: List my interactions\n"))
	assert.ErrorIs(t, err, cassette.ErrUnknownFormat)
}

func FuzzImport(f *testing.F) {
	for _, name := range foreignFiles {
		f.Add([]byte(fixture(f, name)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		recording, err := foreign.Parse("f", data)
		if err != nil {
			return
		}
		_, err = cassette.Parse("c", (&cassette.Cassette{Exchanges: recording.Exchanges}).Marshal())
		require.NoError(t, err)
	})
}
