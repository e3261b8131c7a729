package wire_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/pieces"
	"github.com/understudy/understudy/internal/wire"
)

func TestARunIsFramedAsItsFramesWouldBe(t *testing.T) {
	for _, middles := range [][]string{nil, {"a"}, {"a", "", "c"}, {"a", "two\nlines"}} {
		for _, framing := range []wire.Framing{wire.SSE, wire.SSECRLF, wire.NDJSON, wire.JSONArray, wire.EventStream} {
			reply := wire.NewReply(http.StatusOK, framing, wire.Frame{Name: "start", Data: "{}"})
			reply.AddRun("delta", pieces.Run{Prefix: "{\n\"t\":\"", Suffix: "\"\n}", Middles: middles})
			require.Len(t, reply.Frames(), 1+len(middles))
			assert.Equal(t, 1+len(middles), reply.Len())
			assert.Equal(t, framing.Encode(reply.Frames(), true), reply.Body().Texts())
		}
	}
}

func TestDeltasAreEscapedOneByOne(t *testing.T) {
	deltas := wire.Style{ChunkSize: 2}.Deltas("[", "a\"\né\xff", "]")
	assert.Equal(t, []string{`["a\""]`, `["\né"]`, "[\"\uFFFD\"]"}, pieces.List{deltas}.Texts())
}
