package loopback

import (
	"bytes"
	"context"
	"net"
	"net/http"
	"sync"
)

// mostHeld bounds what a connection holds back.
const mostHeld = 256 << 10

var heldBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

type connKey struct{}

// A conn can gather writes. net/http sends a chunked body in three or more,
// and each wakes the client.
type conn struct {
	*net.TCPConn
	holding bool
	held    *bytes.Buffer // nil unless something waits to be sent
}

type listener struct{ *net.TCPListener }

func (l listener) Accept() (net.Conn, error) {
	tcp, err := l.AcceptTCP()
	if err != nil {
		return nil, err
	}
	return &conn{TCPConn: tcp}, nil
}

func withConn(ctx context.Context, c net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, c)
}

// gather holds back what is written in answer to req. After release it goes out
// with the next write, so the caller must be sure of one: a chunked body's last chunk.
func gather(req *http.Request) (release func()) {
	c, ours := req.Context().Value(connKey{}).(*conn)
	if !ours {
		return func() {}
	}
	c.holding = true
	return func() { c.holding = false }
}

func (c *conn) Write(p []byte) (int, error) {
	if c.held == nil {
		if !c.holding {
			return c.TCPConn.Write(p)
		}
		c.held = heldBuffers.Get().(*bytes.Buffer)
	}
	if c.held.Write(p); c.holding && c.held.Len() < mostHeld {
		return len(p), nil
	}
	_, err := c.held.WriteTo(c.TCPConn)
	c.held.Reset()
	heldBuffers.Put(c.held)
	if c.held = nil; err != nil {
		return 0, err
	}
	return len(p), nil
}
