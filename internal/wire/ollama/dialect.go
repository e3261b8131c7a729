// Package ollama is Ollama's own chat dialect. Its OpenAI-compatible paths
// belong to package openaichat.
package ollama

import (
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

const (
	chatPath    = "/api/chat"
	defaultPort = "11434"
)

type dialect struct{}

// New returns the dialect.
func New() wire.Dialect { return dialect{} }

func (dialect) Name() llm.Dialect { return llm.Ollama }

// Routes needs a second sign, since many web applications have this path too.
func (dialect) Routes(r *wire.Request) bool {
	return isChatPath(r) && !onlyLoads(r) && (r.Body.Has("model") || r.Own || r.URL.Port() == defaultPort)
}

func isChatPath(r *wire.Request) bool {
	return r.Method == http.MethodPost && strings.HasSuffix(strings.TrimSuffix(r.URL.Path, "/"), chatPath)
}

// onlyLoads reports whether the request has a model and no messages, which is
// how clients load and unload one.
func onlyLoads(r *wire.Request) bool {
	member, _ := r.Body.Member("messages")
	isEmpty := !r.Body.Has("messages") || member.Value == nil && len(member.Items) == 0
	return isEmpty && r.Body.Get("model").Str != ""
}

// Recognises looks for a field that Chat Completions lacks; the rest is alike.
func (dialect) Recognises(r *wire.Request) bool {
	return r.Method == http.MethodPost && r.Body.Get("model").Str != "" && len(r.Body.Items("messages")) > 0 &&
		(r.Body.Get("options").IsObject() || r.Body.Has("keep_alive") || r.Body.Has("think"))
}

func (dialect) Framing(r *wire.Request) wire.Framing {
	if r.Body.Get("stream").Type == gjson.False {
		return wire.Whole
	}
	return wire.NDJSON
}

func (dialect) Vendors() []wire.Vendor {
	return []wire.Vendor{{Name: "ollama", BaseURL: "http://127.0.0.1:" + defaultPort, BaseURLVars: []string{"OLLAMA_HOST"}}}
}

func whole(status int, body string) wire.Reply {
	reply := wire.NewReply(status, wire.Whole, wire.Frame{Data: body})
	reply.Header.Set("Content-Type", "application/json; charset=utf-8")
	return reply
}
