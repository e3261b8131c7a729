package wire

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strings"

	"github.com/aws/smithy-go/eventstream"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/pieces"
)

// A frame with no headers and no payload still has two lengths and two checksums.
const emptyFrameSize = 16

func eventStreamEnd(data []byte) int {
	if len(data) < emptyFrameSize {
		return 0
	}
	size := max(int64(binary.BigEndian.Uint32(data)), emptyFrameSize)
	if size > int64(len(data)) {
		return 0
	}
	return int(size)
}

func eventStreamBody(frames []Frame) pieces.List {
	encoder, encoded := eventstream.NewEncoder(), make([]string, len(frames))
	var message eventstream.Message
	var buffer bytes.Buffer
	for i, frame := range frames {
		if i == 0 || frame.Name != frames[i-1].Name || frame.Exception != frames[i-1].Exception {
			message.Headers = eventStreamHeaders(frame)
		}
		message.Payload = append(message.Payload[:0], frame.Data...)
		buffer.Reset()
		_ = encoder.Encode(&buffer, message) // a bytes.Buffer never fails
		encoded[i] = buffer.String()
	}
	return pieces.Of(encoded...)
}

func eventStreamHeaders(frame Frame) eventstream.Headers {
	kind := "event"
	if frame.Exception {
		kind = "exception"
	}
	return eventstream.Headers{
		{Name: ":" + kind + "-type", Value: eventstream.StringValue(frame.Name)},
		{Name: ":content-type", Value: eventstream.StringValue("application/json")},
		{Name: ":message-type", Value: eventstream.StringValue(kind)},
	}
}

func decodeMessage(raw string) (eventstream.Message, error) {
	if eventStreamEnd(jsonx.ReadOnly(raw)) != len(raw) {
		return eventstream.Message{}, errors.New("an event-stream frame is cut off")
	}
	return eventstream.NewDecoder().Decode(strings.NewReader(raw), make([]byte, len(raw)))
}

// OpenFrame returns the payload of an AWS frame, and a function that gives the
// same frame, headers and all, with another payload.
func OpenFrame(raw string) (payload string, reframe func(payload string) string, err error) {
	message, err := decodeMessage(raw)
	return string(message.Payload), func(payload string) string {
		var frame strings.Builder
		message.Payload = []byte(payload)
		_ = eventstream.NewEncoder().Encode(&frame, message) // a strings.Builder never fails
		return frame.String()
	}, err
}

func readEventStream(raw string) (Frame, error) {
	message, err := decodeMessage(raw)
	if err != nil {
		return Frame{}, err
	}
	header := func(name string) string {
		if value := message.Headers.Get(name); value != nil {
			return value.String()
		}
		return ""
	}
	switch header(":message-type") {
	case "exception":
		return Frame{header(":exception-type"), string(message.Payload), true}, nil
	case "error":
		return Frame{header(":error-code"), `{"message":` + jsonx.Quote(header(":error-message")) + `}`, true}, nil
	}
	return Frame{Name: header(":event-type"), Data: string(message.Payload)}, nil
}
