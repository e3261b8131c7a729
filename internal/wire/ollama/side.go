package ollama

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

const (
	version           = "0.40.4" // the release whose source this dialect follows
	contextLength     = 131072
	defaultDimensions = 768
	maxNumbers        = 2048 * wire.MaxDimensions // in one reply, so that a small request cannot ask for gigabytes
)

func (dialect) Side(r *wire.Request) (wire.Reply, bool) {
	path := strings.TrimSuffix(r.URL.Path, "/")
	switch call := r.Method + " " + path[max(strings.LastIndex(path, "/api/"), 0):]; {
	case call == "GET /api/version":
		return whole(http.StatusOK, `{"version":"`+version+`"}`), true
	case call == "GET /api/tags":
		return modelList("llama3.2:latest", "qwen3:8b", "nomic-embed-text:latest"), true
	case call == "GET /api/ps":
		return modelList(), true
	case call == "POST /api/show":
		return withModel(r, show), true
	case call == "POST /api/embed":
		return withModel(r, embed), true
	case call == "POST /api/embeddings":
		return withModel(r, embedPrompt), true
	case isChatPath(r) && onlyLoads(r):
		return withModel(r, load), true
	case path == "" && r.Method == http.MethodHead && strings.HasPrefix(r.Header.Get("User-Agent"), "ollama"):
		return whole(http.StatusOK, ""), true // the client's heartbeat
	}
	return wire.Reply{}, false
}

func withModel(r *wire.Request, answer func(r *wire.Request, model string) wire.Reply) wire.Reply {
	model := cmp.Or(r.Body.Get("model").Str, r.Body.Get("name").Str)
	if model == "" {
		return refuse("model is required")
	}
	return answer(r, model)
}

func refuse(message string) wire.Reply { return whole(http.StatusBadRequest, errorBody(message)) }

const modelDetails llm.JSON = `{"parent_model":"","format":"gguf","family":"llama","families":["llama"],"parameter_size":"8.0B","quantization_level":"Q4_K_M"}`

type listedModel struct {
	Name       string   `json:"name"`
	Model      string   `json:"model"`
	ModifiedAt string   `json:"modified_at"`
	Size       int      `json:"size"`
	Digest     string   `json:"digest"`
	Details    llm.JSON `json:"details"`
}

func modelList(names ...string) wire.Reply {
	models := make([]listedModel, len(names))
	for i, name := range names {
		digest := sha256.Sum256([]byte(name))
		models[i] = listedModel{name, name, createdAt, 1 << 30, hex.EncodeToString(digest[:]), modelDetails}
	}
	return whole(http.StatusOK, `{"models":`+jsonx.MustMarshal(models)+`}`)
}

// show claims every ability, since agents ask before they offer tools or images.
func show(_ *wire.Request, model string) wire.Reply {
	capabilities := `["completion","tools","thinking","vision"]`
	if strings.Contains(model, "embed") {
		capabilities = `["embedding"]`
	}
	return whole(http.StatusOK, fmt.Sprintf(`{"template":"{{ .Prompt }}","details":%s,`+
		`"model_info":{"general.architecture":"llama","llama.context_length":%d,"llama.embedding_length":%d},"capabilities":%s,"modified_at":%q}`,
		modelDetails, contextLength, defaultDimensions, capabilities, createdAt))
}

func load(r *wire.Request, model string) wire.Reply {
	reason := llm.StopReason("load")
	if keep := r.Body.Get("keep_alive").String(); keep == "0" || keep == "0s" {
		reason = "unload"
	}
	return whole(http.StatusOK, encodeLastLine(llm.Response{Model: model, Stop: reason}, outMessage{Role: llm.RoleAssistant}))
}

func embed(r *wire.Request, model string) wire.Reply {
	reply := struct {
		Model         string      `json:"model"`
		Embeddings    [][]float32 `json:"embeddings"`
		TotalDuration int64       `json:"total_duration"`
		LoadDuration  int64       `json:"load_duration"`
		PromptCount   int         `json:"prompt_eval_count"`
	}{Model: model, TotalDuration: (loadTime + tokenTime).Nanoseconds(), LoadDuration: loadTime.Nanoseconds()}
	dimensions := defaultDimensions
	if asked := r.Body.Get("dimensions").Int(); asked > 0 {
		dimensions = int(min(asked, wire.MaxDimensions))
	}
	var inputs []gjson.Result
	if input := r.Body.Get("input"); input.Raw != `""` {
		inputs = input.Array()
	}
	if len(inputs) > maxNumbers/dimensions {
		return refuse(fmt.Sprintf("too many inputs: the mock embeds at most %d in one request", maxNumbers/dimensions))
	}
	for _, input := range inputs {
		if input.Type != gjson.String {
			return refuse("invalid input type")
		}
		reply.Embeddings = append(reply.Embeddings, wire.Embed(input.Str, dimensions))
		reply.PromptCount += wire.Tokens(input.Str)
	}
	return whole(http.StatusOK, jsonx.MustMarshal(reply))
}

// embedPrompt answers the older endpoint, which takes one text.
func embedPrompt(r *wire.Request, _ string) wire.Reply {
	var vector []float32
	if prompt := r.Body.Get("prompt").Str; prompt != "" {
		vector = wire.Embed(prompt, defaultDimensions)
	}
	return whole(http.StatusOK, `{"embedding":`+jsonx.MustMarshal(vector)+`}`)
}
