package openairesponses

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/wire"
	"github.com/understudy/understudy/internal/wire/openai"
	"github.com/understudy/understudy/llm"
)

// A stream says everything three times: in deltas, in each finished item, and
// in the finished response. Each telling replaces the one before it.
type streamReader struct {
	into     *wire.Builder
	drafts   map[string]*draft // by the item's place in the output
	streamed bool              // text was passed on
}

// A draft is what is known of one item.
type draft struct {
	blocks  map[int64]*wire.Block // by content index
	summary int64                 // the paragraph of reasoning that is arriving
}

func (dialect) DecodeStream(into *wire.Builder) func(wire.Frame) *llm.Error {
	return (&streamReader{into: into, drafts: map[string]*draft{}}).read
}

func (s *streamReader) read(frame wire.Frame) *llm.Error {
	if frame.Data == "[DONE]" { // gateways add it; it says nothing about the response
		return nil
	}
	event, failure := frame.JSON()
	if failure != nil {
		return failure
	}
	switch name := cmp.Or(event.Get("type").Str, frame.Name); name {
	case "response.output_text.delta":
		s.block(event, llm.Text{}).Append(event.Get("delta").Str)
		s.streamed = true
	case "response.refusal.delta":
		s.block(event, llm.Refusal{Native: own("{}")}).Append(event.Get("delta").Str)
	case "response.function_call_arguments.delta":
		s.block(event, llm.ToolCall{}).Append(event.Get("delta").Str)
	case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
		s.think(event)
	case "response.output_item.added":
		s.begin(event)
	case "response.output_item.done":
		s.finish(event)
	case "response.created", "response.in_progress", "response.queued":
		readHead(event.Get("response"), s.into)
	case "response.completed", "response.done":
		return s.end(event.Get("response"), "")
	case "response.incomplete", "response.failed":
		return s.end(event.Get("response"), strings.TrimPrefix(name, "response."))
	case "error", "response.error", "":
		if failure := openai.ErrorIn(event); failure != nil || name == "" {
			return failure
		}
		return openai.ErrorIn(gjson.Parse(`{"error":` + frame.Data + `}`))
	}
	return nil
}

func (s *streamReader) draft(event gjson.Result) *draft {
	place := event.Get("output_index").Raw
	if place == "" {
		place = cmp.Or(event.Get("item_id").Str, event.Get("item.id").Str)
	}
	if s.drafts[place] == nil {
		s.drafts[place] = &draft{blocks: map[int64]*wire.Block{}}
	}
	return s.drafts[place]
}

// block returns the block that an event adds to, which starts as empty.
func (s *streamReader) block(event gjson.Result, empty llm.Part) *wire.Block {
	blocks, index := s.draft(event).blocks, event.Get("content_index").Int()
	if blocks[index] == nil {
		blocks[index] = s.into.Add(empty)
	}
	return blocks[index]
}

func (s *streamReader) think(event gjson.Result) {
	block := s.block(event, llm.Thinking{Native: own("{}")})
	if d, index := s.draft(event), event.Get("summary_index").Int(); index > d.summary {
		d.summary = index
		block.Append(summaryBreak)
	}
	block.Append(event.Get("delta").Str)
}

// begin notes a call's name and id, which its deltas lack.
func (s *streamReader) begin(event gjson.Result) {
	if fields := event.Get("item").Map(); fields["type"].Str == kindFunctionCall {
		call := readCall(fields, false)
		call.Arguments = ""
		s.block(event, call)
	}
}

func (s *streamReader) finish(event gjson.Result) {
	d := s.draft(event)
	unheard := len(d.blocks) == 0
	for i, part := range outputParts(event.Get("item")) {
		_, isText := part.(llm.Text)
		s.streamed = s.streamed || isText
		d.replace(int64(i), s.add(part, unheard))
	}
}

func (d *draft) replace(index int64, block *wire.Block) {
	if index == 0 {
		d.drop()
	}
	d.blocks[index] = block
}

func (d *draft) drop() {
	for _, block := range d.blocks {
		block.Part = nil
	}
	clear(d.blocks)
}

// add adds a finished part, and passes its text on only if it is unheard.
func (s *streamReader) add(part llm.Part, unheard bool) *wire.Block {
	if unheard {
		return s.into.Add(part)
	}
	block := s.into.Add(nil)
	block.Part = part
	return block
}

func (s *streamReader) end(response gjson.Result, status string) *llm.Error {
	// Some gateways leave the last output empty, and a failed one lacks the unfinished item.
	if parts := outputParts(response.Get("output")); len(parts) > 0 && (status != statusFailed || len(s.drafts) == 0) {
		for _, d := range s.drafts {
			d.drop()
		}
		for _, part := range parts {
			_, isText := part.(llm.Text)
			s.add(part, len(s.drafts) == 0 || isText && !s.streamed)
		}
	}
	s.into.End()
	return readOutcome(response, status, s.into)
}
