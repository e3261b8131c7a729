// Package openairesponses speaks OpenAI's Responses API, also on Azure, and
// keeps the responses and items that later requests may refer to.
package openairesponses

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/limit"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/openai"
	"github.com/understudy/understudy/llm"
)

type dialect struct{ store *store }

// New returns the dialect, with nothing stored.
func New() wire.Dialect { return dialect{newStore(limit.Stored)} }

func (dialect) Name() llm.Dialect { return llm.OpenAIResponses }

func (dialect) Vendors() []wire.Vendor { return []wire.Vendor{openai.Vendor("openai-responses")} }

func (dialect) Routes(r *wire.Request) bool {
	base, ok := strings.CutSuffix(strings.TrimSuffix(r.URL.Path, "/"), "/responses")
	if !ok || r.Method != http.MethodPost {
		return false
	}
	// Other APIs have responses too, such as those to a survey.
	return base == "" || strings.HasSuffix(base, "/v1") || strings.HasSuffix(base, "/openai") ||
		openai.Deployment(r) != "" || r.Body.Has("model")
}

func (dialect) Recognises(r *wire.Request) bool {
	if r.Method != http.MethodPost || !r.Body.Has("model") || !r.Body.Has("input") || strings.Contains(r.URL.Path, "/responses/") {
		return false
	}
	// Embeddings, moderation and speech also take a model and an input.
	input := r.Body.Items("input")
	return r.Body.Has("previous_response_id") || r.Body.Has("max_output_tokens") ||
		len(input) > 0 && gjson.Get(input[0].Raw, "role").Exists()
}

func (dialect) Framing(r *wire.Request) wire.Framing {
	if r.Body.Get("stream").Type == gjson.True {
		return wire.SSE
	}
	return wire.Whole
}

func (d dialect) Side(r *wire.Request) (wire.Reply, bool) {
	_, rest, _ := strings.Cut(r.URL.Path, "/responses/")
	switch {
	case r.Method == http.MethodPost && rest == "input_tokens":
		return openai.OK(tokenCount{"response.input_tokens", wire.RequestTokens(d.DecodeRequest(r))}), true
	case r.Method == http.MethodGet && strings.HasPrefix(rest, "resp_") && !strings.Contains(rest, "/"):
		if stored := d.store.turn(rest); stored != nil {
			return wire.NewReply(http.StatusOK, wire.Whole, wire.Frame{Data: stored.body}), true
		}
		return openai.EncodeError(llm.Error{Kind: llm.KindInvalidRequest, Status: http.StatusNotFound,
			Message: "Response with id '" + rest + "' not found."}), true
	}
	return wire.Reply{}, false
}

type tokenCount struct {
	Object      string `json:"object"`
	InputTokens int    `json:"input_tokens"`
}

func (dialect) EncodeError(_ *wire.Request, e llm.Error) wire.Reply {
	return openai.EncodeError(ownWording(e))
}

func (dialect) DecodeError(status int, header http.Header, body string) *llm.Error {
	return openai.DecodeError(status, header, body)
}

// ownWording fills in the errors that Responses reports differently from Chat.
func ownWording(e llm.Error) llm.Error {
	switch e.Kind {
	case llm.KindContextOverflow:
		e.Param = cmp.Or(e.Param, "input")
		e.Message = cmp.Or(e.Message, "Your input exceeds the context window of this model. Please adjust your input and try again.")
	case llm.KindNotFound:
		e.Status = cmp.Or(e.Status, http.StatusBadRequest)
		e.Param = cmp.Or(e.Param, "model")
		e.Message = cmp.Or(e.Message, "The requested model does not exist.")
	}
	return e
}
