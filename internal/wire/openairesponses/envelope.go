package openairesponses

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsondoc"
	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
)

// An envelope is the part of a response object that is the same in every event.
type envelope struct {
	id     string
	fields string
}

// An outcome is the rest of it. Empty fields are null.
type outcome struct {
	status         string
	output         []string
	usage, details string
	failure        string
}

// A response repeats these settings of its request, or else their defaults.
var echoed = []struct{ key, usual string }{
	{"background", "false"},
	{"frequency_penalty", "0.0"},
	{"instructions", "null"},
	{"max_output_tokens", "null"},
	{"max_tool_calls", "null"},
	{"metadata", "{}"},
	{"parallel_tool_calls", "true"},
	{"presence_penalty", "0.0"},
	{"previous_response_id", "null"},
	{"prompt_cache_key", "null"},
	{"prompt_cache_retention", "null"},
	{"safety_identifier", "null"},
	{"service_tier", `"default"`},
	{"store", "true"},
	{"temperature", "1.0"},
	{"tool_choice", `"auto"`},
	{"top_logprobs", "0"},
	{"top_p", "1.0"},
	{"truncation", `"disabled"`},
	{"user", "null"},
}

var created = strconv.FormatInt(wire.Created.Unix(), 10)

func (v *request) envelope(id, model string) envelope {
	var fields strings.Builder
	field := func(key, value string) { fields.WriteString(`,"` + key + `":` + value) }
	field("model", jsonx.Quote(cmp.Or(model, v.model)))
	for _, setting := range echoed {
		if v.Body.Has(setting.key) {
			field(setting.key, v.Body.Get(setting.key).Raw)
		} else {
			field(setting.key, setting.usual)
		}
	}
	tools := make([]string, len(v.declared))
	for i, node := range v.Body.Items("tools") {
		tools[i] = string(jsondoc.Memo(node, echoTool))
	}
	field("tools", "["+strings.Join(tools, ",")+"]")
	reasoning, text := v.Body.Get("reasoning"), v.Body.Get("text")
	field("reasoning", `{"effort":`+cmp.Or(reasoning.Get("effort").Raw, "null")+`,"summary":`+cmp.Or(reasoning.Get("summary").Raw, "null")+`}`)
	field("text", `{"format":`+cmp.Or(text.Get("format").Raw, `{"type":"text"}`)+`,"verbosity":`+cmp.Or(text.Get("verbosity").Raw, `"medium"`)+`}`)
	if v.conversation != "" {
		field("conversation", `{"id":`+jsonx.Quote(v.conversation)+`}`)
	}
	// A request may be indented, and some clients read one line per event.
	return envelope{id, oneLine.Replace(fields.String())}
}

type toolEcho string

// The provider adds these to a tool that lacks them.
var toolFields = map[string][]string{
	"function":    {"description", "parameters", "strict"},
	"tool_search": {"description", "parameters"},
}

func echoTool(raw string) toolEcho {
	given := gjson.Parse(raw).Map()
	for _, key := range toolFields[given["type"].Str] {
		if !given[key].Exists() {
			raw = strings.TrimSuffix(raw, "}") + `,"` + key + `":null}`
		}
	}
	return toolEcho(raw)
}

// In JSON, a line break can only be white space.
var oneLine = strings.NewReplacer("\n", "", "\r", "")

func (e envelope) with(o outcome) string {
	completedAt := "null"
	if o.status == statusCompleted {
		completedAt = created
	}
	return `{"id":` + jsonx.Quote(e.id) + `,"object":"response","created_at":` + created + `,"status":"` + o.status +
		`","completed_at":` + completedAt + `,"error":` + cmp.Or(o.failure, "null") + `,"incomplete_details":` + cmp.Or(o.details, "null") +
		`,"output":[` + strings.Join(o.output, ",") + `],"usage":` + cmp.Or(o.usage, "null") + e.fields + `}`
}
