package anthropic

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

var listedModels = []string{"claude-opus-4-8", "claude-sonnet-4-6", "claude-opus-4-6", "claude-haiku-4-5", "claude-sonnet-4-5"}

type modelInfo struct {
	Type           string    `json:"type"`
	ID             string    `json:"id"`
	DisplayName    string    `json:"display_name"`
	CreatedAt      time.Time `json:"created_at"`
	MaxInputTokens int       `json:"max_input_tokens"`
	MaxTokens      int       `json:"max_tokens"`
}

type modelPage struct {
	Data    []modelInfo `json:"data"`
	HasMore bool        `json:"has_more"`
	FirstID *string     `json:"first_id"`
	LastID  *string     `json:"last_id"`
}

func (d dialect) Side(r *wire.Request) (wire.Reply, bool) {
	if countsTokens(r) {
		return d.countTokens(r), true
	}
	ours := r.Header.Get(versionHeader) != "" || r.URL.Hostname() == "api.anthropic.com"
	if r.Method != http.MethodGet || !ours {
		return wire.Reply{}, false
	}
	if hasPath(r, "/models") {
		return answer(jsonx.MustMarshal(listModels(r))), true
	}
	if id := r.URL.Path[strings.LastIndexByte(r.URL.Path, '/')+1:]; id != "" && hasPath(r, "/models/"+id) {
		return answer(jsonx.MustMarshal(describeModel(id))), true
	}
	return wire.Reply{}, false
}

func countsTokens(r *wire.Request) bool {
	return r.Method == http.MethodPost && (hasPath(r, "/messages/count_tokens") || endpointOf(r) == endpoint{host: onVertex, model: vertexCounter})
}

// generationRules are about the reply to come, so a token count is not held to them.
var generationRules = []string{
	"anthropic/max-tokens-missing", "anthropic/removed-in-version", "anthropic/thinking-with-forced-tool",
	"anthropic/output-schema-open-object", "anthropic/prefill-unsupported",
}

func (dialect) SideRules(r *wire.Request) []wire.Rule {
	if !countsTokens(r) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(rules), func(rule wire.Rule) bool { return slices.Contains(generationRules, rule.ID) })
}

func answer(body string) wire.Reply {
	return wire.NewReply(http.StatusOK, wire.Whole, wire.Frame{Data: body})
}

func (d dialect) countTokens(r *wire.Request) wire.Reply {
	if len(r.Body.Items("messages")) == 0 {
		return d.EncodeError(r, llm.Error{Kind: llm.KindInvalidRequest, Message: "messages: Field required"})
	}
	return answer(`{"input_tokens":` + strconv.Itoa(wire.RequestTokens(d.DecodeRequest(r))) + `}`)
}

func describeModel(id string) modelInfo {
	return modelInfo{Type: "model", ID: id, DisplayName: id, CreatedAt: wire.Created, MaxInputTokens: 200_000, MaxTokens: 64_000}
}

func listModels(r *wire.Request) modelPage {
	query := r.URL.Query()
	ids := listedModels[slices.Index(listedModels, query.Get("after_id"))+1:]
	before := slices.Index(ids, query.Get("before_id"))
	if before >= 0 {
		ids = ids[:before]
	}
	var page modelPage
	if limit, _ := strconv.Atoi(query.Get("limit")); 0 < limit && limit < len(ids) {
		page.HasMore = true
		if before >= 0 {
			ids = ids[len(ids)-limit:]
		}
		ids = ids[:limit]
	}
	for _, id := range ids {
		page.Data = append(page.Data, describeModel(id))
	}
	if len(ids) > 0 {
		page.FirstID, page.LastID = &ids[0], &ids[len(ids)-1]
	}
	return page
}
