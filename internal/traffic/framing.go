package traffic

import (
	"net/http"
	"strings"

	"github.com/understudy/understudy/internal/wire"
)

// Framing returns how a recorded body is framed. Some recorders keep no content
// type, so the body has a say.
func Framing(body string, header http.Header, asked wire.Framing) wire.Framing {
	start := strings.TrimLeft(body, " \t\r\n")
	switch {
	case start == "":
		return wire.Whole
	case strings.HasPrefix(start, "data:") || strings.HasPrefix(start, "event:"):
		return wire.SSE
	}
	return wire.DetectFraming(start[0], header.Get("Content-Type"), asked)
}
