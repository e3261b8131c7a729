// Package loopback serves an [http.RoundTripper] on a local port, so the same
// code answers in memory and over TCP.
package loopback

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"
)

// Nowhere stands in for the URL of a server that cannot listen. No connection
// to it can be made, whereas an empty URL would send an SDK to the real provider.
const Nowhere = "http://127.0.0.1:0"

// A Server listens from its first use until it is closed. The zero value is ready.
type Server struct {
	mu       sync.Mutex
	server   *http.Server
	cancel   context.CancelFunc // ends every request
	url      string
	closed   bool
	handlers sync.WaitGroup
}

// URL starts serving handler on a free port of 127.0.0.1, once, and returns
// the base URL.
func (s *Server) URL(handler http.Handler) (string, error) { return s.Listen("127.0.0.1:0", handler) }

// Listen is URL on a given address.
func (s *Server) Listen(address string, handler http.Handler) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.url != "" {
		return s.url, nil
	}
	if s.closed {
		return "", http.ErrServerClosed
	}
	tcp, err := net.Listen("tcp", address)
	if err != nil {
		return "", err
	}
	s.url = "http://" + tcp.Addr().String()
	s.server = &http.Server{Handler: s.track(handler), ConnContext: withConn, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	// net/http notices a dropped connection only once the request's body is read.
	ctx, cancel := context.WithCancel(context.Background())
	s.server.BaseContext, s.cancel = func(net.Listener) context.Context { return ctx }, cancel
	s.handlers.Go(func() { _ = s.server.Serve(listener{tcp.(*net.TCPListener)}) })
	return s.url, nil
}

func (s *Server) track(handler http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		s.mu.Lock()
		if s.closed {
			s.mu.Unlock()
			panic(http.ErrAbortHandler)
		}
		s.handlers.Add(1)
		s.mu.Unlock()
		defer s.handlers.Done()
		handler.ServeHTTP(w, req)
	})
}

// Close drops every connection and waits for the handlers to return.
func (s *Server) Close() {
	s.mu.Lock()
	s.closed = true
	server := s.server
	s.mu.Unlock()
	if server != nil {
		_ = server.Close()
		s.cancel()
		s.handlers.Wait()
	}
}

// IsHost reports whether a host name, without its port, is this machine.
func IsHost(name string) bool {
	if name == "" || name[0] > '9' && !strings.Contains(name, ":") { // spares the parser's error, which allocates
		return strings.EqualFold(name, "localhost")
	}
	address, err := netip.ParseAddr(name)
	return err == nil && (address.IsLoopback() || address.IsUnspecified())
}
