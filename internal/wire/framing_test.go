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
	for _, raw := range framing.Split(body) {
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
		_, _, err := wire.EventStream.Decode(damaged)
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
			events := framing.Split(string(body))
			require.Equal(t, string(body), strings.Join(events, ""))
			require.True(t, framing.IsSplit(events))
			require.Equal(t, len(events) == 1, framing.IsSplit([]string{string(body)}))
			if len(events) > 0 && len(events[0]) > 1 {
				require.False(t, framing.IsSplit(append([]string{events[0][:1], events[0][1:]}, events[1:]...)))
			}

			var trickled []string
			scanner := bufio.NewScanner(iotest.OneByteReader(bytes.NewReader(body)))
			scanner.Buffer(nil, len(body)+1)
			for scanner.Split(framing.Splitter()); scanner.Scan(); {
				trickled = append(trickled, scanner.Text())
				if _, ok, err := framing.Decode(scanner.Text()); err != nil {
					require.False(t, ok)
				}
			}
			require.NoError(t, scanner.Err())
			require.Equal(t, events, trickled)
		}
	})
}
