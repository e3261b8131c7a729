package behaviour

import (
	"encoding/base64"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/traffic"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/llm"
	"github.com/understudy/understudy/recorder/cassette"
)

// replyDetails holds what an outline only names or leaves out: the work of
// server-side tools, citations and the content of media.
func replyDetails(reply llm.Message) []Fact {
	var details []any
	for _, part := range reply.Parts {
		switch part := part.(type) {
		case llm.Opaque:
			details = append(details, decode(string(part.Native.Data)))
		case llm.Text:
			details = append(details, decode(string(part.Native.Data)))
		case llm.ToolCall:
			details = append(details, decode(string(part.Native.Data)))
		case llm.Media:
			details = append(details, map[string]any{"media": fmt.Sprintf("%x", sumOf(part.Base64, part.URL))})
		}
	}
	if kept := essence(details); kept != nil {
		return []Fact{newFact(KindDetails, "", encode(kept))}
	}
	return nil
}

// An aside is a place where a response holds words of the model, or sources that
// it read, which are no part of its message.
type aside struct{ name, holder, path string }

var besideTheMessage = []aside{
	{"speech", "audio", "choices.0.*.audio.transcript"},
	{"tools run", "executed_tools", "choices.0.*.executed_tools.#.arguments"},
	{"failed generation", "failed_generation", "error.failed_generation"},
	{"malformed call", "MALFORMED_FUNCTION_CALL", "candidates.0.finishMessage"},
	{"searches", "groundingMetadata", "candidates.0.groundingMetadata.webSearchQueries"},
	{"sources", "groundingMetadata", "candidates.0.groundingMetadata.groundingChunks.#.*.title"},
	{"passages", "groundingMetadata", "candidates.0.groundingMetadata.groundingChunks.#.*.text"},
	{"pages", "urlContextMetadata", "candidates.0.urlContextMetadata.urlMetadata"},
}

// undecoded returns the facts of a response that its dialect's decoder does not report.
func undecoded(s *Step) []Fact {
	search := fieldSearch{shape: responseShapes[s.Dialect], found: map[fieldPlace][]gjson.Result{}}
	var events []gjson.Result // those with anything of note
	// Most of a stream differs from the event before only where that had nothing of note.
	var plain jsonx.Template
	var fitted []jsonx.Span
	for data := range eventsIn(s.Exchange.Response) {
		var fits bool
		if fitted, fits = plain.Fit(data, fitted[:0]); fits || !jsonx.Valid(data) { // a damaged one is the step's failure
			continue
		}
		event := gjson.Parse(data)
		search.event(event)
		if search.noted || slices.ContainsFunc(besideTheMessage, func(a aside) bool { return strings.Contains(data, a.holder) }) {
			events = append(events, event)
		} else {
			plain = jsonx.Template{Text: data, Holes: append(plain.Holes[:0], search.passed...)}
		}
	}
	return slices.Concat(search.facts(s), asides(events), alternatives(events))
}

// asides returns what a response holds beside its message.
func asides(events []gjson.Result) []Fact {
	var facts []Fact
	for _, place := range besideTheMessage {
		var found strings.Builder
		for _, event := range events {
			if !strings.Contains(event.Raw, place.holder) {
				continue
			}
			for _, value := range event.Get(place.path).Array() {
				if value.Type == gjson.String {
					found.WriteString(value.Str)
				} else {
					found.WriteString(encode(decode(value.Raw)))
				}
			}
		}
		if found.Len() > 0 {
			facts = append(facts, newFact(KindDetails, place.name, found.String()))
		}
	}
	return facts
}

// eventsIn yields the data of each event of a response, or its whole body.
func eventsIn(response cassette.Response) iter.Seq[string] {
	raws, framing := response.Pieces, wire.Whole
	if response.Streamed && len(raws) > 1 {
		framing = traffic.Framing(raws[0], response.Header, wire.JSONArray)
	}
	if framing == wire.Whole {
		body := strings.Join(raws, "")
		if framing = traffic.Framing(body, response.Header, wire.JSONArray); framing == wire.Whole && !jsonx.Valid(body) {
			framing = wire.NDJSON
		}
		raws = framing.Split(body)
	}
	return func(yield func(string) bool) {
		for _, raw := range raws {
			if frame, ok, _ := framing.Decode(raw); ok && !yield(unwrapped(frame)) {
				return
			}
		}
	}
}

// unwrapped returns a frame's data. Bedrock sends Anthropic's events in base64.
func unwrapped(frame wire.Frame) string {
	if frame.Name == "chunk" {
		if data, err := base64.StdEncoding.DecodeString(gjson.Get(frame.Data, "bytes").Str); err == nil && len(data) > 0 {
			return string(data)
		}
	}
	return frame.Data
}

// choicesIn yields the items of a list of choices, each with its index.
func choicesIn(list gjson.Result) iter.Seq2[int, gjson.Result] {
	return func(yield func(int, gjson.Result) bool) {
		for position, choice := range list.ForEach {
			index := choice.Get("index")
			if !index.Exists() {
				index = position
			}
			if !yield(int(index.Int()), choice) {
				return
			}
		}
	}
}

// alternatives returns the further replies to a request that asked for several.
// A transcript holds only the first.
func alternatives(events []gjson.Result) []Fact {
	said := map[int]*strings.Builder{}
	for _, event := range events {
		for _, list := range []string{"choices", "candidates"} {
			for index, choice := range choicesIn(event.Get(list)) {
				if index <= 0 {
					continue
				}
				if said[index] == nil {
					said[index] = new(strings.Builder)
				}
				writeWords(said[index], "", decode(choice.Raw))
			}
		}
	}
	var facts []Fact
	for _, index := range slices.Sorted(maps.Keys(said)) {
		facts = append(facts, newFact(KindAlternative, strconv.Itoa(index+1), said[index].String()))
	}
	return facts
}

// writeWords writes the text and the calls in v, the same whether or not they were streamed.
func writeWords(out *strings.Builder, key string, v any) {
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			writeWords(out, key, item)
		}
	case map[string]any:
		if key == "args" {
			out.WriteString(encode(v))
			return
		}
		// Backwards, a call's name comes before its arguments, as it does in a stream.
		for _, key := range slices.Backward(slices.Sorted(maps.Keys(v))) {
			writeWords(out, key, v[key])
		}
	case string:
		if slices.Contains([]string{"content", "text", "refusal", "name", "arguments"}, key) {
			out.WriteString(v)
		}
	}
}
