package gemini

import (
	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
)

func (dialect) DecodeResponse(body string, into *wire.Builder) *llm.Error {
	d := replyDecoder{into: into}
	// A stream without alt=sse is one array of responses.
	for _, chunk := range gjson.Parse(body).Array() {
		if failure := d.chunk(chunk); failure != nil {
			return failure
		}
	}
	if !d.sawCandidate {
		return wire.Malformed("the response has no candidates")
	}
	return nil
}

func (dialect) DecodeStream(into *wire.Builder) func(wire.Frame) *llm.Error {
	d := replyDecoder{into: into}
	return func(frame wire.Frame) *llm.Error {
		chunk, failure := frame.JSON()
		if failure != nil {
			return failure
		}
		return d.chunk(chunk)
	}
}

type replyDecoder struct {
	into         *wire.Builder
	answerTokens int
	sawCandidate bool
}

func (d *replyDecoder) chunk(chunk gjson.Result) (failure *llm.Error) {
	eachField(chunk, func(name string, value gjson.Result) {
		switch name {
		case "error":
			failure = &llm.Error{Kind: llm.KindServer, Message: value.String()}
			refineError(failure, value)
		case "promptFeedback":
			if reason := blockReasons.read(field(value, "blockReason")); reason != "" {
				failure = &llm.Error{Kind: llm.KindContentFilter, Code: reason, Message: "the prompt was blocked: " + reason}
			}
		case "candidates":
			// Chunks interleave candidates, and protobuf leaves out index 0.
			for _, candidate := range value.Array() {
				if candidate.IsObject() && candidate.Get("index").Int() == 0 {
					d.candidate(candidate)
					break
				}
			}
		case "usageMetadata":
			d.usage(value)
		case "modelVersion":
			d.into.Model = value.Str
		case "responseId":
			d.into.ID = value.Str
		}
	})
	return failure
}

func (d *replyDecoder) candidate(candidate gjson.Result) {
	d.sawCandidate = true
	for _, part := range candidate.Get("content.parts").Array() {
		if jsonx.Present(part) {
			d.add(decodePart(part))
		}
	}
	if reason := finishReasons.read(field(candidate, "finishReason")); reason != "" {
		d.into.Stop = decodeStop(reason)
		d.into.Settle()
	}
}

// add joins pieces of text or thinking into one part, which has room for one
// signature. That may come with any piece, or on an empty one at the end.
func (d *replyDecoder) add(part llm.Part) {
	switch part := part.(type) {
	case llm.Text:
		if part.Text == "" && part.Native.Data == "" {
			return
		}
		block := wire.Last[llm.Text](d.into)
		if part.Native.Data != "" {
			if block.Part.(llm.Text).Native.Data != "" {
				block = d.into.Add(llm.Text{})
			}
			block.Part = llm.Text{Native: part.Native}
		}
		block.Append(part.Text)
	case llm.Thinking:
		block := wire.Last[llm.Thinking](d.into)
		if block.Part.(llm.Thinking).Signature != "" {
			block = d.into.Add(llm.Thinking{})
		}
		block.Part = llm.Thinking{Signature: part.Signature, Native: part.Native}
		block.Append(part.Text)
	default:
		d.into.Add(part)
	}
}

// usage keeps a count that a later chunk leaves out.
func (d *replyDecoder) usage(metadata gjson.Result) {
	usage := &d.into.Usage
	eachField(metadata, func(name string, value gjson.Result) {
		switch name {
		case "promptTokenCount":
			usage.InputTokens = int(value.Int())
		case "cachedContentTokenCount":
			usage.CachedTokens = int(value.Int())
		case "thoughtsTokenCount":
			usage.ReasoningTokens = int(value.Int())
		case "candidatesTokenCount":
			d.answerTokens = int(value.Int())
		}
	})
	usage.OutputTokens = d.answerTokens + usage.ReasoningTokens
}

func decodeStop(reason string) llm.StopReason {
	switch reason {
	case "STOP":
		return llm.StopEnd
	case "MAX_TOKENS":
		return llm.StopTokenLimit
	case "SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "MODEL_ARMOR",
		"IMAGE_SAFETY", "IMAGE_PROHIBITED_CONTENT", "IMAGE_RECITATION":
		return llm.StopContentFilter
	case "MALFORMED_FUNCTION_CALL":
		return llm.StopMalformedCall
	}
	return llm.StopReason(reason)
}
