package gemini

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/pieces"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

const callIDAlphabet = "0123456789abcdefghijklmnopqrstuvwxyz"

func (d dialect) EncodeResponse(r *wire.Request, resp llm.Response, style wire.Style) wire.Reply {
	asked := wire.Parsed(r, parseRequest).model
	resp.Model = cmp.Or(resp.Model, asked)
	resp.ID = cmp.Or(resp.ID, style.ID("", 0, 22, wire.Alphanumeric))
	model, framing, numbers := versionOf(cmp.Or(asked, resp.Model)), d.Framing(r), wantsNumbers(r)

	parts, stop := deliverable(resp, model, style)
	finish := member("finishReason", finishReasons.write(encodeStop(stop), numbers))
	switch stop {
	case llm.StopToolCalls:
		finish += `,"finishMessage":"Model generated function call(s)."`
	case llm.StopMalformedCall:
		finish += `,"finishMessage":"Malformed function call."`
	}
	envelope := encodeEnvelope(resp, numbers)
	if framing != wire.Whole {
		parts = inPieces(parts, model, style)
	}
	sign(parts, model, resp.ID)

	reply := newReply(http.StatusOK, framing)
	// In a stream each part has a chunk of its own, and the last one finishes.
	if last := len(parts) - 1; framing != wire.Whole && last > 0 {
		chunks := pieces.Run{Prefix: chunkStart, Suffix: chunkEnd("", envelope), Middles: make([]string, last)}
		for i := range last {
			chunks.Middles[i] = chunkContent(parts[i : i+1])
		}
		reply.AddRun("", chunks)
		parts = parts[last:]
	}
	reply.Add(wire.Frame{Data: chunkStart + chunkContent(parts) + chunkEnd(finish, envelope)})
	return reply
}

func wantsNumbers(r *wire.Request) bool { return queryHas(r.URL, "enum-encoding=int") }

func newReply(status int, framing wire.Framing, frames ...wire.Frame) wire.Reply {
	reply := wire.NewReply(status, framing, frames...)
	if framing != wire.SSECRLF {
		reply.Header.Set("Content-Type", "application/json; charset=UTF-8")
	}
	return reply
}

// deliverable returns the parts that Gemini would send, and why it stopped. It
// parses calls itself, and never passes on one whose arguments are broken.
func deliverable(resp llm.Response, model version, style wire.Style) ([]llm.Part, llm.StopReason) {
	stop := cmp.Or(resp.Stop, wire.NaturalStop(resp.Message))
	var parts []llm.Part
	for i, part := range resp.Message.Parts {
		switch p := part.(type) {
		case llm.Refusal:
			part = llm.Text{Text: p.Text}
		case llm.Thinking:
			if p.Redacted {
				part = llm.Thinking{Signature: cmp.Or(p.Signature, wire.Sign(""))}
			}
		case llm.ToolCall:
			if !jsonx.IsObject(string(wire.Arguments(string(p.Arguments)))) {
				if stop != llm.StopTokenLimit {
					stop = llm.StopMalformedCall
				}
				continue
			}
			if p.ID == "" && model.mayReach(3) {
				p.ID = style.ID("", i+1, 8, callIDAlphabet)
			}
			part = p
		}
		parts = append(parts, part)
	}
	if stop == llm.StopMalformedCall {
		parts = slices.DeleteFunc(parts, func(part llm.Part) bool { _, isCall := part.(llm.ToolCall); return isCall })
	}
	return parts, stop
}

func inPieces(parts []llm.Part, model version, style wire.Style) []llm.Part {
	var cut []llm.Part
	for _, part := range parts {
		start := len(cut)
		switch part := part.(type) {
		case llm.Text:
			for piece := range style.Pieces(part.Text) {
				cut = append(cut, llm.Text{Text: piece})
			}
			if part.Native.Data != "" {
				cut = append(cut, llm.Text{Native: part.Native})
			}
		case llm.Thinking:
			for piece := range style.Pieces(part.Text) {
				cut = append(cut, llm.Thinking{Text: piece})
			}
			if part.Signature != "" || len(cut) == start {
				cut = append(cut, llm.Thinking{Signature: part.Signature})
			}
		default:
			cut = append(cut, part)
		}
	}
	if model.mayReach(3) && len(cut) > 0 {
		cut = append(cut, llm.Text{}) // Gemini 3 finishes in a chunk of its own
	}
	return cut
}

// sign signs the first call as thinking models do. Without one, Gemini 3 signs
// the closing text.
func sign(parts []llm.Part, model version, responseID string) {
	if len(parts) == 0 || !model.mayReach(2.5) {
		return
	}
	signature := wire.Sign(responseID)
	if signFirstCall(parts, signature) || !model.mayReach(3) {
		return
	}
	if text, ok := parts[len(parts)-1].(llm.Text); ok && signatureOf(text.Native) == "" {
		parts[len(parts)-1] = llm.Text{Text: text.Text, Native: signed(signature)}
	}
}

// A chunk is chunkStart, its content and chunkEnd.
const chunkStart = `{"candidates":[{"content":`

func chunkContent(parts []llm.Part) string {
	return object(member("parts", list(encodeParts(parts)...)), `"role":"model"`)
}

func chunkEnd(finish, envelope string) string {
	if finish != "" {
		finish = "," + finish
	}
	return finish + `,"index":0}],` + envelope + `}`
}

// encodeEnvelope returns the members that every chunk repeats.
func encodeEnvelope(resp llm.Response, numbers bool) string {
	usage := resp.Usage
	metadata := object(
		member("promptTokenCount", strconv.Itoa(usage.InputTokens)),
		count("candidatesTokenCount", max(usage.OutputTokens-usage.ReasoningTokens, 0)),
		member("totalTokenCount", strconv.Itoa(usage.Total())),
		count("cachedContentTokenCount", usage.CachedTokens),
		promptDetails(usage.InputTokens, numbers),
		count("thoughtsTokenCount", usage.ReasoningTokens),
	)
	return `"usageMetadata":` + metadata + `,"modelVersion":` + jsonx.Quote(resp.Model) + `,"responseId":` + jsonx.Quote(resp.ID)
}

func promptDetails(tokens int, numbers bool) string {
	return member("promptTokensDetails", list(object(member("modality", modalities.write("TEXT", numbers)), member("tokenCount", strconv.Itoa(tokens)))))
}

func encodeStop(stop llm.StopReason) string {
	switch stop {
	case llm.StopEnd, llm.StopToolCalls:
		return "STOP"
	case llm.StopTokenLimit:
		return "MAX_TOKENS"
	case llm.StopContentFilter, llm.StopRefusal:
		return "SAFETY"
	case llm.StopMalformedCall:
		return "MALFORMED_FUNCTION_CALL"
	case llm.StopPause:
		return "OTHER"
	}
	return string(stop)
}
