package traffic

import (
	"net/http"
	"strings"

	"github.com/understudy/understudy/internal/wire"
)

// Framing returns how a recorded body is framed. streamed says that it is known
// to be a stream. Some recorders keep no content type, so the body has a say.
func Framing(body string, header http.Header, streamed bool) wire.Framing {
	start := strings.TrimLeft(body, " \t\r\n")
	if start == "" {
		return wire.Whole
	}
	asked := wire.Whole
	switch {
	case streamed && start[0] == '{':
		asked = wire.NDJSON
	case streamed && start[0] < 5: // the top byte of a frame's length
		asked = wire.EventStream
	case streamed || strings.HasPrefix(start, "data:") || strings.HasPrefix(start, "event:"):
		asked = wire.SSE
	}
	return wire.DetectFraming(start[0], header.Get("Content-Type"), asked)
}
