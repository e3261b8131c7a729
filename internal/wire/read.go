package wire

import (
	"bufio"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"unsafe"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/limit"
	"github.com/understudy/understudy/llm"
)

// A Received is a provider's response, ready to be read.
type Received struct {
	Status int
	Header http.Header
	Body   io.Reader
	Asked  Framing // the framing that the request asked for
}

var (
	readers      = sync.Pool{New: func() any { return bufio.NewReader(nil) }}
	eventBuffers = sync.Pool{New: func() any { return new([16 << 10]byte) }}
)

// ReadResponse reads a reply to its end, passing pieces to emit, which may be
// nil. A reply that is not whole is an error, and comes with what had arrived.
func ReadResponse(d Dialect, from Received, emit func(llm.Event)) (llm.Response, *llm.Error) {
	body := readers.Get().(*bufio.Reader)
	body.Reset(http.MaxBytesReader(nil, io.NopCloser(from.Body), limit.Body))
	defer func() {
		body.Reset(nil)
		readers.Put(body)
	}()
	if from.Status/100 != 2 {
		text, _ := io.ReadAll(body) // the status says enough if the body breaks
		return llm.Response{}, d.DecodeError(from.Status, from.Header, string(text))
	}
	builder := NewBuilder(emit)
	if failure := readBody(d, from, body, builder); failure != nil {
		failure.Status = from.Status
		partial := builder.Response()
		partial.Stop = ""
		return partial, failure
	}
	return builder.finished(), nil
}

func readBody(d Dialect, from Received, body *bufio.Reader, builder *Builder) *llm.Error {
	first, err := firstByte(body, builder)
	switch {
	case errors.Is(err, io.EOF):
		return &llm.Error{Kind: llm.KindIncomplete, Message: "the response has no body"}
	case err != nil:
		return Broken(err)
	}
	framing := DetectFraming(first, from.Header.Get("Content-Type"), from.Asked)
	if framing != Whole {
		return readStream(framing, body, &shortcut{decode: d.DecodeStream(builder), builder: builder})
	}
	var data strings.Builder
	if _, err := body.WriteTo(&data); err != nil {
		return Broken(err)
	}
	text := data.String()
	if err := jsonx.Check(text); err != nil {
		return Malformed("the response is not JSON: " + err.Error())
	}
	return d.DecodeResponse(text, builder)
}

// firstByte skips the white space with which some vendors keep a connection open.
func firstByte(body *bufio.Reader, builder *Builder) (byte, error) {
	for {
		c, err := body.ReadByte()
		if err != nil {
			return 0, err
		}
		if c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return c, body.UnreadByte()
		}
		builder.progress()
	}
}

func (b *Builder) progress() {
	if b.emit != nil {
		b.emit(llm.Event{Kind: llm.EventProgress})
	}
}

func readStream(framing Framing, body io.Reader, frames *shortcut) *llm.Error {
	builder, buffer := frames.builder, eventBuffers.Get().(*[16 << 10]byte)
	defer eventBuffers.Put(buffer)
	events := bufio.NewScanner(body)
	events.Buffer(buffer[:], 2*limit.Body) // the reader enforces the limit
	events.Split(framing.Splitter())
	for !builder.ended && events.Scan() {
		builder.progress()
		var failure *llm.Error
		raw := unsafe.String(unsafe.SliceData(events.Bytes()), len(events.Bytes())) // the shortcut copies what it keeps
		if frame, ok, err := framing.Decode(raw); err != nil {
			failure = Malformed(err.Error())
		} else if ok {
			failure = frames.read(frame)
		}
		switch {
		case failure == nil:
		case failure.Kind == llm.KindMalformed && events.Err() != nil && builder.settled:
			return nil
		case failure.Kind == llm.KindMalformed && events.Err() != nil:
			return Broken(events.Err()) // the break cut this event short
		default:
			return failure
		}
	}
	switch {
	case builder.settled:
		return nil
	case events.Err() != nil:
		return Broken(events.Err())
	case builder.Stop == "":
		return &llm.Error{Kind: llm.KindIncomplete, Message: "the stream ended before the reply was finished"}
	}
	return nil
}
