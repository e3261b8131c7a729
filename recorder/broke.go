package recorder

import (
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"syscall"

	"github.com/understudy/understudy/internal/playback"
)

// hungUp is the break of an exchange that the client ended, not the provider.
const hungUp = "the client hung up"

// breaks are the failures that clients tell apart. They are stored by name,
// without the addresses that differ on every run, and replayed as the same error.
var breaks = []struct {
	name  string
	cause error // what identifies it
	err   error // what a client gets
}{
	{"unexpected EOF", io.ErrUnexpectedEOF, io.ErrUnexpectedEOF},
	{"EOF", io.EOF, io.ErrUnexpectedEOF},
	{"connection reset by peer", syscall.ECONNRESET, playback.ErrReset},
	{"connection refused", syscall.ECONNREFUSED, &net.OpError{Op: "dial", Net: "tcp", Err: os.NewSyscallError("connect", syscall.ECONNREFUSED)}},
	{"i/o timeout", os.ErrDeadlineExceeded, &net.OpError{Op: "read", Net: "tcp", Err: os.ErrDeadlineExceeded}},
}

// brokeBy returns how a cassette names err.
func brokeBy(err error) string {
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		err = os.ErrDeadlineExceeded
	}
	for _, b := range breaks {
		if errors.Is(err, b.cause) {
			return b.name
		}
	}
	return err.Error()
}

// errorOf undoes brokeBy. It returns nil for a clean end.
func errorOf(broke string) error {
	if broke == "" {
		return nil
	}
	for _, b := range breaks {
		if strings.HasSuffix(broke, b.name) {
			return b.err
		}
	}
	return errors.New(broke)
}
