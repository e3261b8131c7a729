package recorder

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/understudy/understudy/internal/wire"
)

func TestABodyIsCutAlikeHoweverItArrives(t *testing.T) {
	require.NoError(t, flag.Set("rapid.seed", "1"))
	part := rapid.SampledFrom([]string{"\n", "\r\n", " ", "data: 1", `{"a":"}"}`, "[", ",", strings.Repeat("x", blockSize/3)})
	rapid.Check(t, func(t *rapid.T) {
		framing := rapid.SampledFrom([]wire.Framing{wire.Whole, wire.SSE, wire.NDJSON, wire.JSONArray}).Draw(t, "framing")
		body := strings.Join(rapid.SliceOfN(part, 0, 40).Draw(t, "parts"), "")
		in := intake{framingAfter: func(byte) wire.Framing { return framing }}
		for read := range slices.Chunk([]byte(body), rapid.SampledFrom([]int{1, 7, 4096, 1 << 20}).Draw(t, "read")) {
			in.write(read)
		}
		got, streamed := in.pieces()
		assert.True(t, slices.Equal(framing.Split(body), got))
		assert.Equal(t, framing != wire.Whole, streamed)
	})
}
