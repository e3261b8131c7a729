package jsondoc_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/llm"
)

func parse(t *testing.T, pool *jsondoc.Pool, body string) *jsondoc.Doc {
	doc, err := pool.Parse([]byte(body))
	require.NoError(t, err)
	return doc
}

func TestMembers(t *testing.T) {
	doc := parse(t, new(jsondoc.Pool), ` { "a": 1, "list": [ {"b": 2} , 3 ], "none": null, "empty": [], "\u0061": 9007199254740993 } `)
	assert.Equal(t, "9007199254740993", doc.Get("missing", "a").Raw, "the last duplicate wins")
	assert.Equal(t, `[{"b": 2},3]`, doc.Get("list").Raw)
	assert.Len(t, doc.Items("list"), 2)
	assert.Nil(t, doc.Items("a"))
	assert.True(t, doc.Has("empty"))
	assert.False(t, doc.Has("none"))

	var absent *jsondoc.Doc
	assert.False(t, absent.Get("a").Exists())
	assert.Empty(t, absent.String())
}

func TestParseSaysWhatIsWrong(t *testing.T) {
	for body, want := range map[string]string{"": "no JSON value", "[]": "not an object", "{} {}": "more text", `{"a":[1,]}`: "/a"} {
		_, err := jsondoc.Parse([]byte(body))
		assert.ErrorContains(t, err, want, body)
	}
}

func TestADocumentOutlivesItsBuffer(t *testing.T) {
	body := []byte(`{"key":["value"]}`)
	doc, err := jsondoc.Parse(body)
	require.NoError(t, err)
	clear(body)
	assert.Equal(t, `{"key":["value"]}`, doc.String())
}

func TestAResentMessageIsDecodedOnce(t *testing.T) {
	type length int
	var pool jsondoc.Pool
	decoded := 0
	for _, body := range []string{`{"m":["a"]}`, `{"m":["a","bb"]}`, `{"n":1,"m":["bb","a"]}`} {
		jsondoc.MemoAll(parse(t, &pool, body).Items("m"), func(raw string) length { decoded++; return length(len(raw)) })
	}
	assert.Equal(t, 2, decoded)
}

func TestSumIgnoresOrderButNotContent(t *testing.T) {
	sum := func(body string) uint64 { return parse(t, new(jsondoc.Pool), body).Sum() }
	assert.Equal(t, sum(`{"a":1,"b":[2,3]}`), sum(`{"b":[3,2],"a":1}`))
	assert.NotEqual(t, sum(`{"a":1,"b":[2,3]}`), sum(`{"a":1,"b":[2,4]}`))
}

func TestAPoolForgetsOnlyWhatItsOwnerDoes(t *testing.T) {
	for window, shared := range map[int]bool{0: true, 100: true, 10: false} {
		pool := jsondoc.Pool{Window: window}
		first := parse(t, &pool, `{"m":["kept"]}`).Items("m")[0]
		for i := range 20 {
			parse(t, &pool, fmt.Sprintf(`{"m":["%d%s"]}`, i, strings.Repeat("x", 1<<20)))
		}
		assert.Equal(t, shared, first == parse(t, &pool, `{"m":["kept"]}`).Items("m")[0], "a window of %d", window)
	}
}

func TestConversationsShareAPool(t *testing.T) {
	var pool jsondoc.Pool
	var group sync.WaitGroup
	for conversation := range 8 {
		group.Go(func() {
			items := []string{`"start"`}
			for step := range 30 {
				items = append(items, fmt.Sprintf(`{"n":%d}`, conversation*step))
				body := `{"m":[` + strings.Join(items, ",") + `]}`
				doc, err := pool.Parse([]byte(body))
				assert.NoError(t, err)
				assert.Equal(t, body, doc.String())
				assert.NotZero(t, doc.Sum())
			}
		})
	}
	group.Wait()
}

// What a pool has met before never changes how it reads a body.
func FuzzParse(f *testing.F) {
	f.Add(`{"a":[1,"x"]}`, `{"a":[12,"x"]}`)
	f.Add(`{"a":true}`, `{"a":truest}`)
	f.Add(`{"a":{"b":1}}`, `{"a":{"b":1},}`)
	f.Add(`{"a":[[1]]}`, `{"a":[1],"a":"\ud800"}`)
	f.Fuzz(func(t *testing.T, earlier, body string) {
		var pool jsondoc.Pool
		_, _ = pool.Parse([]byte(earlier))
		doc, err := pool.Parse([]byte(body))
		require.Equal(t, jsonx.IsObject(body), err == nil, err)
		if err == nil {
			require.Equal(t, llm.JSON(body).Canonical(), llm.JSON(doc.String()).Canonical())
		}
	})
}

func TestSumTellsApartTextsWithOneCRC32(t *testing.T) {
	var pool jsondoc.Pool
	assert.NotEqual(t, parse(t, &pool, `{"input":"plumless"}`).Sum(), parse(t, &pool, `{"input":"buckeroo"}`).Sum())
}
