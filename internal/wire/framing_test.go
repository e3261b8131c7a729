package wire_test

import (
	"bufio"
	"bytes"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/understudy/understudy/internal/wire"
)

var streamFramings = []wire.Framing{wire.SSE, wire.SSECRLF, wire.NDJSON, wire.JSONArray, wire.EventStream}

func decodeAll(t *testing.T, framing wire.Framing, body string) []wire.Frame {
	var frames []wire.Frame
	for _, raw := range framing.Split([]byte(body)) {
		frame, ok, err := framing.Decode(raw)
		require.NoError(t, err)
		if ok {
			frames = append(frames, frame)
		}
	}
	return frames
}

func TestFramesRoundTrip(t *testing.T) {
	for _, framing := range streamFramings {
		frames := []wire.Frame{{Data: `{"a":"}\"\\"}`}, {Data: `{"b":[{"c":"日本 data: \n\n"}]}`}}
		if framing != wire.NDJSON && framing != wire.JSONArray {
			frames[0].Name, frames[1].Data = "first", "{\n\n}"
			frames[1].Exception = framing == wire.EventStream
		}
		pieces := framing.Encode(frames, true)
		assert.Len(t, pieces, len(frames))
		assert.Equal(t, frames, decodeAll(t, framing, strings.Join(pieces, "")), "framing %d", framing)
	}
}

func TestAnArrayIsClosedOnlyWhenFinished(t *testing.T) {
	frames := []wire.Frame{{Data: "{}"}, {Data: "{}"}}
	assert.Equal(t, []string{"[{}", ",\r\n{}]"}, wire.JSONArray.Encode(frames, true))
	assert.Equal(t, []string{"[{}", ",\r\n{}"}, wire.JSONArray.Encode(frames, false))
}

func TestSSEAsVendorsWriteIt(t *testing.T) {
	body := "\uFEFFdata:1\n\n: comment\n\n\nid: 7\r\nevent: e\r\ndata:  2\r\n\r\n{\n \"error\": {}\n}\n\ndata: 3"
	assert.Equal(t, []wire.Frame{{Data: "1"}, {Name: "e", Data: " 2"}, {Data: "{\n \"error\": {}\n}"}, {Data: "3"}}, decodeAll(t, wire.SSE, body))
}

func TestADamagedBinaryFrameIsAnError(t *testing.T) {
	frame := wire.EventStream.Encode([]wire.Frame{{Name: "e", Data: "{}"}}, true)[0]
	for _, damaged := range []string{frame[:len(frame)-1], strings.Replace(frame, "{}", "[]", 1), ""} {
		_, _, err := wire.EventStream.Decode([]byte(damaged))
		assert.Error(t, err)
	}
}

func TestDetectFraming(t *testing.T) {
	for _, c := range []struct {
		first       byte
		label       string
		asked, want wire.Framing
	}{
		{'{', "text/event-stream", wire.SSE, wire.Whole},
		{'{', "application/json", wire.NDJSON, wire.NDJSON},
		{'{', "application/x-ndjson", wire.Whole, wire.NDJSON},
		{'[', "", wire.SSECRLF, wire.JSONArray},
		{'[', "", wire.Whole, wire.Whole},
		{'d', "application/json", wire.SSE, wire.SSE},
		{':', "text/event-stream", wire.Whole, wire.SSE},
		{0, "application/vnd.amazon.eventstream", wire.SSE, wire.EventStream},
		{'<', "text/html", wire.Whole, wire.Whole},
	} {
		assert.Equal(t, c.want, wire.DetectFraming(c.first, c.label, c.asked), "%+v", c)
	}
}

// However the bytes arrive, the events are the same and add up to the body.
func FuzzSplit(f *testing.F) {
	for _, framing := range streamFramings {
		body := strings.Join(framing.Encode([]wire.Frame{{Name: "e", Data: `{"a":"\"}"}`}, {Data: "{}"}}, true), "")
		f.Add([]byte(body))
		f.Add([]byte(body[:len(body)-4]))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		for _, framing := range streamFramings {
			events := framing.Split(body)
			require.Equal(t, string(body), string(bytes.Join(events, nil)))

			var trickled [][]byte
			scanner := bufio.NewScanner(iotest.OneByteReader(bytes.NewReader(body)))
			scanner.Buffer(nil, len(body)+1)
			for scanner.Split(framing.Splitter()); scanner.Scan(); {
				trickled = append(trickled, bytes.Clone(scanner.Bytes()))
				if _, ok, err := framing.Decode(scanner.Bytes()); err != nil {
					require.False(t, ok)
				}
			}
			require.NoError(t, scanner.Err())
			require.Equal(t, events, trickled)
		}
	})
}
