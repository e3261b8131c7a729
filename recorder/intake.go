package recorder

import (
	"bufio"
	"bytes"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
)

// blockSize is how much memory the events of a stream share.
const blockSize = 16 << 10

// An intake keeps a body as it arrives, cut at its events and not where the
// network happened to. No event is copied again, however long the stream grows.
type intake struct {
	framingAfter func(first byte) wire.Framing

	framing wire.Framing
	split   bufio.SplitFunc // nil while the body is only white space
	events  []string
	block   *strings.Builder // ends in rest
	rest    string           // what follows the last event
}

func (in *intake) write(p []byte) {
	if in.block == nil || in.block.Cap()-in.block.Len() < len(p) {
		size := 2*len(in.rest) + len(p)
		if len(in.events) > 0 {
			size = max(size, blockSize)
		}
		in.block = new(strings.Builder)
		in.block.Grow(size)
		in.block.WriteString(in.rest)
	}
	in.block.Write(p)
	in.rest = in.block.String()[in.block.Len()-len(in.rest)-len(p):]
	if in.split == nil {
		text := bytes.TrimLeft(p, " \t\r\n")
		if len(text) == 0 {
			return
		}
		in.framing = in.framingAfter(text[0])
		in.split = in.framing.Splitter()
	}
	for {
		n, _, _ := in.split(jsonx.ReadOnly(in.rest), false)
		if n == 0 {
			return
		}
		in.events, in.rest = append(in.events, in.rest[:n]), in.rest[n:]
	}
}

// pieces returns the body so far.
func (in *intake) pieces() (pieces []string, streamed bool) {
	framing := in.framing
	if in.split == nil {
		framing = in.framingAfter('d')
	}
	return append(slices.Clip(in.events), framing.Split(in.rest)...), framing != wire.Whole
}
