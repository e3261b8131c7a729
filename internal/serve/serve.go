// Package serve puts a mock or a recorder on a port, for as long as a command runs.
package serve

import (
	"encoding/json"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/understudy/understudy/internal/loopback"
	"github.com/understudy/understudy/llm"
)

// The server's own paths, which no provider has.
const (
	ownPaths       = "/_understudy/"
	HealthPath     = ownPaths + "health"
	TranscriptPath = ownPaths + "transcript"
)

// A Model is a mock or a recorder.
type Model interface {
	Handler() http.Handler
	Transcript() llm.Transcript
}

// A Server serves a model, with a health path and the transcript.
type Server struct {
	URL     string
	Exposed bool // other machines can reach it

	model    Model
	handler  http.Handler
	server   loopback.Server
	requests atomic.Int64
}

// Start listens on the host and port; on a free port if that is 0.
func Start(host string, port uint16, model Model) (*Server, error) {
	ip, _ := netip.ParseAddr(host)
	s := &Server{model: model, handler: model.Handler(), Exposed: ip.IsUnspecified() || !loopback.IsHost(host)}
	var err error
	if s.URL, err = s.server.Listen(net.JoinHostPort(host, strconv.Itoa(int(port))), s); err != nil {
		return nil, err
	}
	if ip.IsUnspecified() { // which is no address to connect to
		s.URL = "http://127.0.0.1" + s.URL[strings.LastIndex(s.URL, ":"):]
	}
	return s, nil
}

// Requests returns how many requests have reached the model.
func (s *Server) Requests() int { return int(s.requests.Load()) }

// Close drops every connection.
func (s *Server) Close() { s.server.Close() }

func (s *Server) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	switch reason, path := refusal(req, s.Exposed), req.URL.Path; {
	case reason != "":
		http.Error(w, "understudy: "+reason, http.StatusForbidden)
	case path == HealthPath:
		writeJSON(w, map[string]string{"status": "ok"})
	case path == TranscriptPath:
		writeJSON(w, s.model.Transcript())
	case strings.HasPrefix(path, ownPaths), path == "/favicon.ico": // a browser asks for it beside the transcript
		http.Error(w, "understudy: its own paths are "+HealthPath+" and "+TranscriptPath, http.StatusNotFound)
	default:
		s.requests.Add(1)
		s.handler.ServeHTTP(w, req)
	}
}

func writeJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	_ = json.NewEncoder(w).Encode(value) // it fails only if the client has left
}
