package child

import (
	"bytes"
	"strings"

	"github.com/understudy/understudy/internal/display"
	"github.com/understudy/understudy/internal/redact"
)

// A head keeps what is written to it, until that passes a limit.
type head struct {
	most     int
	overflow func()
	data     []byte
	full     bool
}

func (h *head) Write(p []byte) (int, error) {
	if h.full = h.full || len(h.data)+len(p) > h.most; h.full {
		h.overflow()
	} else {
		h.data = append(h.data, p...)
	}
	return len(p), nil
}

const (
	shownTail = 3000
	keptTail  = 16 << 10 // more than is shown, so that a secret at the cut is still recognised
)

// A tail keeps the end of what is written to it.
type tail struct{ data []byte }

func (t *tail) Write(p []byte) (int, error) {
	if t.data = append(t.data, p...); len(t.data) > 2*keptTail {
		t.data = bytes.Clone(t.data[len(t.data)-keptTail:])
	}
	return len(p), nil
}

// String returns the last lines as text that is safe to print.
func (t *tail) String() string {
	text := strings.TrimSpace(strings.ReplaceAll(string(t.data), "\r\n", "\n"))
	text = display.Safe(redact.New(redact.Options{}).Text(text))
	if len(text) > shownTail {
		text = "…" + strings.ToValidUTF8(text[len(text)-shownTail:], "")
	}
	return text
}
