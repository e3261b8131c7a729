package openairesponses

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

// The statuses of responses and items.
const (
	statusInProgress = "in_progress"
	statusCompleted  = "completed"
	statusIncomplete = "incomplete"
	statusFailed     = "failed"
)

const idLength = 50

var incompleteReasons = map[llm.StopReason]string{
	llm.StopTokenLimit:    "max_output_tokens",
	llm.StopContentFilter: "content_filter",
}

func (d dialect) EncodeResponse(r *wire.Request, resp llm.Response, style wire.Style) wire.Reply {
	v := d.read(r)
	reason := incompleteReasons[resp.Stop]
	items := itemsOf(replyParts(resp))
	output := make([]string, len(items))
	for i := range items {
		v.issue(&items[i], i, style)
		if reason != "" && i == len(items)-1 && items[i].Status != "" {
			items[i].Status = statusIncomplete
		}
		output[i] = jsonx.MustMarshal(items[i])
	}

	head := v.envelope(cmp.Or(resp.ID, style.ID("resp_", 0, idLength, wire.Hex)), resp.Model)
	end := outcome{status: statusCompleted, output: output, usage: usageOf(resp.Usage)}
	if reason != "" {
		end.status, end.details = statusIncomplete, `{"reason":"`+reason+`"}`
	}
	body := head.with(end)
	v.remember(head.id, output, body)

	reply := wire.NewReply(http.StatusOK, d.Framing(r), wire.Frame{Data: body})
	if reply.Framing != wire.Whole {
		s := stream{style: style}
		s.open(head)
		for i, it := range items {
			s.item(i, it, output[i])
		}
		s.event("response."+end.status, `"response":`, body)
		reply.Stream = s.Stream
	}
	reply.Header.Set("X-Request-Id", style.ID("req_", 0, 32, wire.Hex))
	return reply
}

// replyParts returns parts that show the stop reason, which a completed
// response has no field for.
func replyParts(resp llm.Response) []llm.Part {
	parts := resp.Message.Parts
	if resp.Stop != llm.StopRefusal || len(llm.PartsOf[llm.Refusal](resp.Message)) > 0 {
		if len(parts) == 0 && incompleteReasons[resp.Stop] == "" {
			return []llm.Part{llm.Text{}}
		}
		return parts
	}
	parts = slices.DeleteFunc(slices.Clone(parts), func(part llm.Part) bool {
		_, isText := part.(llm.Text)
		return isText
	})
	return append(parts, llm.Refusal{Text: cmp.Or(resp.Message.Text(), "I'm sorry, but I can't help with that.")})
}

var idPrefixes = map[string]string{kindMessage: "msg_", kindReasoning: "rs_", kindFunctionCall: "fc_", kindCustomCall: "ctc_"}

// issue gives an item what the provider adds to the model's words.
func (v *request) issue(it *outputItem, index int, style wire.Style) {
	switch it.Type {
	case "":
		return
	case kindMessage:
		for i := range it.Content {
			if it.Content[i].Text != nil {
				it.Content[i].Logprobs = emptyList
			}
		}
	case kindReasoning:
		// The provider now sends it whether or not the request's "include" asks.
		summary := ""
		if len(it.Summary) > 0 {
			summary = *it.Summary[0].Text
		}
		it.EncryptedContent = cmp.Or(it.EncryptedContent, wire.Sign(summary))
	default:
		it.Status, it.CallID = statusCompleted, cmp.Or(it.CallID, style.ID("call_", index, 24, wire.Alphanumeric))
		offered := v.offered()
		if i := slices.IndexFunc(offered, func(t *tool) bool { return t.Name == it.Name }); i >= 0 {
			it.Namespace = offered[i].namespace
			if offered[i].kind == "custom" && it.Type != kindCustomCall {
				it.makeCustom()
			}
		}
	}
	it.ID = cmp.Or(it.ID, style.ID(idPrefixes[it.Type], index, idLength, wire.Hex))
}

type usage struct {
	InputTokens  int `json:"input_tokens"`
	InputDetails struct {
		CachedTokens     int `json:"cached_tokens"`
		CacheWriteTokens int `json:"cache_write_tokens"`
	} `json:"input_tokens_details"`
	OutputTokens  int `json:"output_tokens"`
	OutputDetails struct {
		ReasoningTokens int `json:"reasoning_tokens"`
	} `json:"output_tokens_details"`
	TotalTokens int `json:"total_tokens"`
}

func usageOf(counts llm.Usage) string {
	u := usage{InputTokens: counts.InputTokens, OutputTokens: counts.OutputTokens, TotalTokens: counts.Total()}
	u.InputDetails.CachedTokens, u.InputDetails.CacheWriteTokens = counts.CachedTokens, counts.CacheWriteTokens
	u.OutputDetails.ReasoningTokens = counts.ReasoningTokens
	return jsonx.MustMarshal(u)
}
