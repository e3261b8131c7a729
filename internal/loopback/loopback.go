// Package loopback serves an [http.RoundTripper] on a local port, so the same
// code answers in memory and over TCP.
package loopback

import (
	"context"
	"errors"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/understudy/understudy/internal/playback"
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
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return "", err
	}
	s.url = "http://" + listener.Addr().String()
	s.server = &http.Server{Handler: s.track(handler), ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	// net/http notices a dropped connection only once the request's body is read.
	ctx, cancel := context.WithCancel(context.Background())
	s.server.BaseContext, s.cancel = func(net.Listener) context.Context { return ctx }, cancel
	s.handlers.Go(func() { _ = s.server.Serve(listener) })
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

var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// Handler answers each request with transport's response. A body of unknown
// length is flushed whenever more may be a while, and an error drops the connection.
// transport gets the server's own request, whose URL has no host.
func Handler(transport http.RoundTripper) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		resp, err := transport.RoundTrip(req)
		if err != nil {
			panic(http.ErrAbortHandler)
		}
		defer func() { _ = resp.Body.Close() }()
		w.Header()["Content-Type"], w.Header()["Date"] = nil, nil // add nothing that the transport did not send
		maps.Copy(w.Header(), resp.Header)
		streamed := resp.ContentLength < 0
		if !streamed {
			w.Header().Set("Content-Length", strconv.FormatInt(resp.ContentLength, 10))
		}
		w.WriteHeader(resp.StatusCode)
		if relay(w, resp.Body, streamed) != nil {
			panic(http.ErrAbortHandler)
		}
	})
}

func relay(w http.ResponseWriter, body io.Reader, streamed bool) error {
	control := http.NewResponseController(w)
	buffer := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	prepared, _ := body.(*playback.Body)
	if prepared != nil && prepared.Pace == 0 {
		prepared.Joined = true // one write costs far less than one per event
	}
	for {
		if streamed && (prepared == nil || !prepared.Ready()) {
			if err := control.Flush(); err != nil {
				return err
			}
		}
		n, readErr := body.Read(buffer[:])
		if _, err := w.Write(buffer[:n]); err != nil && n > 0 {
			return err
		}
		if errors.Is(readErr, io.EOF) {
			return nil
		}
		if readErr != nil {
			return errors.Join(readErr, control.Flush())
		}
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
