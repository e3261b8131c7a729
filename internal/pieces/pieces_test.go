package pieces_test

import (
	"flag"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/understudy/understudy/internal/pieces"
)

func TestEveryViewOfAListAgrees(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	text := rapid.StringMatching(`[a-c]{0,5}`)
	rapid.Check(t, func(t *rapid.T) {
		var list pieces.List
		var want []string
		for range rapid.IntRange(0, 4).Draw(t, "runs") {
			run := pieces.Run{Prefix: text.Draw(t, "prefix"), Suffix: text.Draw(t, "suffix"), Middles: rapid.SliceOfN(text, 0, 4).Draw(t, "middles")}
			list = append(list, run)
			for _, middle := range run.Middles {
				want = append(want, run.Prefix+middle+run.Suffix)
			}
		}
		body := strings.Join(want, "")
		assert.Equal(t, want, append([]string(nil), list.Texts()...))
		assert.Equal(t, len(want), list.Count())
		assert.Equal(t, len(body), list.Size())
		assert.Equal(t, body, list.String())
		require.NoError(t, iotest.TestReader(new(list.Reader()), []byte(body)))

		var got []string
		var piece string
		buffer := make([]byte, rapid.IntRange(1, 20).Draw(t, "buffer"))
		for r := list.Reader(); !r.Done(); {
			n, finished := r.ReadPiece(buffer)
			if piece += string(buffer[:n]); finished {
				got, piece = append(got, piece), ""
			}
		}
		assert.Equal(t, want, got)
	})
}

func TestNoPiecesIsNoBody(t *testing.T) {
	assert.Nil(t, pieces.Of().Texts())
	_, err := new(pieces.Of("", "").Reader()).Read(make([]byte, 1))
	assert.Equal(t, io.EOF, err)
}
