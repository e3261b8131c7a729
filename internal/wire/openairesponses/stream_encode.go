package openairesponses

import (
	"cmp"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/openai"
	"github.com/understudy/understudy/llm"
)

// A stream numbers and collects events.
type stream struct {
	wire.Stream
	style  wire.Style
	before int // events that were sent already
}

const sequenceKey = `,"sequence_number":`

// event adds an event. fields is JSON that ends with the key of value.
func (s *stream) event(name, fields, value string) {
	s.Add(wire.Frame{Name: name, Data: eventStart(name, fields) + value + sequenceKey + strconv.Itoa(s.before+s.Len()) + `}`})
}

func eventStart(name, fields string) string { return `{"type":"` + name + `",` + fields }

func (s *stream) open(head envelope) {
	started := head.with(outcome{status: statusInProgress})
	s.event("response.created", `"response":`, started)
	s.event("response.in_progress", `"response":`, started)
}

func (s *stream) item(index int, it outputItem, finished string) {
	position := `"output_index":` + strconv.Itoa(index) + `,`
	s.event("response.output_item.added", position+`"item":`, jsonx.MustMarshal(it.begun()))
	inside := `"item_id":` + jsonx.Quote(it.ID) + `,` + position
	switch it.Type {
	case kindMessage:
		for i, part := range it.Content {
			s.content(inside+`"content_index":`+strconv.Itoa(i)+`,`, part)
		}
	case kindReasoning:
		for i, part := range it.Summary {
			place := inside + `"summary_index":` + strconv.Itoa(i) + `,`
			s.event("response.reasoning_summary_part.added", place+`"part":`, `{"type":"summary_text","text":""}`)
			s.text("response.reasoning_summary_text", place, "text", *part.Text)
			s.event("response.reasoning_summary_part.done", place+`"part":`, jsonx.MustMarshal(part))
		}
	case kindFunctionCall:
		s.text("response.function_call_arguments", inside, "arguments", *it.Arguments)
	case kindCustomCall:
		s.text("response.custom_tool_call_input", inside, "input", *it.Input)
	}
	s.event("response.output_item.done", position+`"item":`, finished)
}

// begun returns the item as it is before its first delta.
func (it outputItem) begun() outputItem {
	if it.Status != "" {
		it.Status = statusInProgress
	}
	switch it.Type {
	case kindMessage:
		it.Content = []content{}
	case kindReasoning:
		it.Summary = []content{}
	case kindFunctionCall:
		it.Arguments = new("")
	case kindCustomCall:
		it.Input = new("")
	}
	return it
}

func (s *stream) content(place string, part content) {
	if part.Refusal != nil {
		s.event("response.content_part.added", place+`"part":`, `{"type":"refusal","refusal":""}`)
		s.text("response.refusal", place, "refusal", *part.Refusal)
	} else {
		s.event("response.content_part.added", place+`"part":`, `{"type":"output_text","annotations":[],"logprobs":[],"text":""}`)
		s.text("response.output_text", place+`"logprobs":[],`, "text", *part.Text)
	}
	s.event("response.content_part.done", place+`"part":`, jsonx.MustMarshal(part))
}

// text adds the deltas of text, and the event that repeats it under key.
func (s *stream) text(name, place, key, text string) {
	deltas := s.style.Deltas(eventStart(name+".delta", place+`"obfuscation":"","delta":`), text, sequenceKey)
	for i, piece := range deltas.Middles {
		deltas.Middles[i] = piece + deltas.Suffix + strconv.Itoa(s.before+s.Len()+i)
	}
	deltas.Suffix = `}`
	s.AddRun(name+".delta", deltas)
	s.event(name+".done", place+`"`+key+`":`, jsonx.Quote(text))
}

func (d dialect) EncodeStreamError(r *wire.Request, e llm.Error, sent []wire.Frame) []wire.Frame {
	e = openai.Usual(ownWording(e))
	id, model := wire.Style{Seed: r.Body.Sum()}.ID("resp_", 0, idLength, wire.Hex), ""
	failed := outcome{status: statusFailed,
		failure: `{"code":` + jsonx.Quote(cmp.Or(e.Code, e.Type)) + `,"message":` + jsonx.Quote(e.Message) + `}`}
	for _, frame := range sent {
		switch frame.Name {
		case "response.created":
			id, model = gjson.Get(frame.Data, "response.id").Str, gjson.Get(frame.Data, "response.model").Str
		case "response.output_item.done":
			failed.output = append(failed.output, gjson.Get(frame.Data, "item").Raw)
		}
	}
	s := stream{before: len(sent)}
	s.event("error", `"error":`, openai.ErrorObject(e))
	s.event("response.failed", `"response":`, d.read(r).envelope(id, model).with(failed))
	return s.Frames()
}
