package dialects_test

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/corpus"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/dialects"
	"github.com/understudy/understudy/llm"
)

var ownerHosts = map[llm.Dialect]string{
	llm.Anthropic:       "api.anthropic.com",
	llm.BedrockConverse: "bedrock-runtime.",
	llm.Gemini:          "generativelanguage.googleapis.com",
	llm.Ollama:          "localhost",
	llm.OpenAIChat:      "api.openai.com",
	llm.OpenAIResponses: "api.openai.com",
}

// The mock says again what each real reply said, to the same request.
func TestMockOutputHasTheShapeOfRealTraffic(t *testing.T) {
	conversations := corpus.Conversations(t)
	forEachDialect(t, func(t *testing.T, name llm.Dialect) {
		recorded, mocked := newShape(), newShape()
		for _, conversation := range conversations {
			for _, e := range conversation.Exchanges {
				r := recordedRequest(t, e)
				if e.Dialect != name || e.Response.Status != http.StatusOK || e.Quirk != "" || !strings.HasPrefix(r.URL.Host, ownerHosts[name]) {
					continue
				}
				d := fresh(name)
				recorded.add(name, d.Framing(r), recordedFrames(t, d.Framing(r), e.Response.Body()))
				if resp, ok := scriptable(recordedStep(t, dialects.New(), e).Response); ok {
					reply := d.EncodeResponse(r, resp, wire.Style{Seed: 1, ChunkSize: 16})
					mocked.add(name, reply.Framing, reply.Frames())
				}
			}
		}
		require.Positive(t, mocked.streams)
		// The one recorded Converse stream that thinks opens with an empty text block, which no script can give.
		recorded.successions["messageStart, then contentBlockDelta<reasoningContent>"] = true

		for _, succession := range slices.Sorted(maps.Keys(mocked.successions)) {
			assert.True(t, recorded.successions[succession], "no real stream has %s", succession)
		}
		for kind, streams := range recorded.streamsWith {
			if streams == recorded.streams {
				assert.Equal(t, mocked.streams, mocked.streamsWith[kind], "every real stream has %s", kind)
			}
		}
		const enoughToJudge = 3
		for _, place := range slices.Sorted(maps.Keys(mocked.objects)) {
			if recorded.objects[place] < enoughToJudge {
				continue
			}
			for field, count := range recorded.fields[place] {
				if count == recorded.objects[place] && mocked.fields[place][field] < mocked.objects[place] {
					t.Errorf("%s lacks %q, which all %d real ones have", place, field, count)
				}
			}
		}
	})
}

func recordedFrames(t *testing.T, framing wire.Framing, body []byte) []wire.Frame {
	var frames []wire.Frame
	for _, raw := range framing.Split(string(body)) {
		frame, ok, err := framing.Decode(raw)
		require.NoError(t, err)
		if ok {
			frames = append(frames, frame)
		}
	}
	return frames
}

// scriptable returns resp as a script would give it, unless no script could.
func scriptable(resp llm.Response) (llm.Response, bool) {
	var parts []llm.Part
	for _, part := range resp.Message.Parts {
		switch part := part.(type) {
		case llm.Text:
			if part.Text != "" {
				parts = append(parts, llm.Text{Text: part.Text})
			}
		case llm.Thinking:
			parts = append(parts, llm.Thinking{Text: part.Text, Redacted: part.Redacted})
		case llm.ToolCall:
			parts = append(parts, llm.ToolCall{Name: part.Name, Arguments: part.Arguments})
		default:
			return resp, false
		}
	}
	resp.ID, resp.Message.Parts = "", parts
	return resp, len(parts) > 0
}

// A shape is what many replies have in common.
type shape struct {
	streams     int
	streamsWith map[string]int            // by kind of event
	successions map[string]bool           // "a, then b"
	objects     map[string]int            // by place
	fields      map[string]map[string]int // by place and key
}

func newShape() *shape {
	return &shape{0, map[string]int{}, map[string]bool{}, map[string]int{}, map[string]map[string]int{}}
}

func (s *shape) add(name llm.Dialect, framing wire.Framing, frames []wire.Frame) {
	if framing == wire.Whole {
		s.addFields("body", gjson.Parse(frames[0].Data))
		return
	}
	s.streams++
	previous, seen := "the start", map[string]bool{}
	for _, frame := range frames {
		kind := eventKind(name, frame)
		s.addFields(kind, gjson.Parse(frame.Data))
		if !seen[kind] {
			s.streamsWith[kind]++
		}
		seen[kind] = true
		if kind != previous && kind != "ping" { // a ping may come anywhere
			s.successions[previous+", then "+kind] = true
			previous = kind
		}
	}
	s.successions[previous+", then the end"] = true
}

func (s *shape) addFields(place string, value gjson.Result) {
	if value.IsArray() {
		for _, item := range value.Array() {
			s.addFields(place+"[]", item)
		}
	}
	if !value.IsObject() {
		return
	}
	if kind := value.Get("type").Str; kind != "" && !strings.HasPrefix(place, kind) {
		place += "(" + kind + ")"
	}
	if s.objects[place]++; s.fields[place] == nil {
		s.fields[place] = map[string]int{}
	}
	for key, inner := range value.Map() {
		s.fields[place][key]++
		if usersOwn := slices.Contains([]string{"args", "arguments", "input", "metadata", "parameters", "schema"}, key); !usersOwn {
			s.addFields(place+"."+key, inner)
		}
	}
}

func eventKind(name llm.Dialect, frame wire.Frame) string {
	data := gjson.Parse(frame.Data)
	firstOf := func(paths ...string) string {
		for _, path := range paths {
			if value := data.Get(path); value.Type != gjson.Null && value.Type != gjson.False {
				return "<" + path[strings.LastIndex(path, ".")+1:] + ">"
			}
		}
		return "<piece>"
	}
	switch name {
	case llm.OpenAIChat:
		if !data.IsObject() || frame.Data == "[DONE]" {
			return frame.Data
		}
		return firstOf("choices.0.finish_reason", "choices.0.delta.role", "choices.0.delta.tool_calls.0.id", "choices.0.delta.tool_calls", "choices.0.delta.content", "usage")
	case llm.Gemini:
		return firstOf("candidates.0.finishReason")
	case llm.Ollama:
		return firstOf("done")
	case llm.BedrockConverse:
		if frame.Name == "contentBlockDelta" {
			return frame.Name + firstOf("delta.text", "delta.toolUse", "delta.reasoningContent")
		}
		return frame.Name
	}
	return strings.TrimSpace(frame.Name + " " + data.Get("item.type").Str + data.Get("content_block.type").Str + data.Get("delta.type").Str)
}
