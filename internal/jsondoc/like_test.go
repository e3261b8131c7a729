package jsondoc_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/jsondoc"
)

const likeBody = `{"n":12,"on":true,"a\\":[],"messages":[{"a":1},"b",3]}`

func TestParseLikeReturnsTheDocumentThatIsRepeated(t *testing.T) {
	like, err := jsondoc.Parse([]byte(likeBody))
	require.NoError(t, err)
	doc, err := new(jsondoc.Pool).ParseLike([]byte(`{ "n": 12 , "on": true, "a\\": [ ], "messages": [{"a":1}, "b", 3 ] }`), like)
	require.NoError(t, err)
	assert.Same(t, like, doc)
}

// A guess may save work, but never change the result or the document it came from.
func FuzzParseLike(f *testing.F) {
	for _, body := range []string{
		likeBody, `{"n":123}`, `{"n":12.5}`, `{"n":12}`, `{"m":12}`, `{"n":[12]}`, `{"n":12,"on":truer}`, `{}`, `{"n":12`,
		`{"n":12,"on":true,"a\\":[],"messages":[{"a":1},"b"]}`, `{"n":12,"on":true,"a\\":[],"messages":[{"a":1},"c",3,4]}`,
		`{"n":12,"on":true,"a\\":[],"messages":[{"a":1},"b",3,4]}`, `{"n":12,"on":true,"a\\":1,"messages":[{"a":1},"b",3],"x":1}`, likeBody + "x",
	} {
		f.Add(body)
	}
	like, err := jsondoc.Parse([]byte(likeBody))
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, body string) {
		want, wantErr := jsondoc.Parse([]byte(body))
		got, err := new(jsondoc.Pool).ParseLike([]byte(body), like)
		assert.Equal(t, wantErr, err)
		assert.Equal(t, want.String(), got.String())
		assert.Equal(t, likeBody, like.String())
	})
}
