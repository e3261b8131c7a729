package wire

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/llm"
)

// padding lists the members that change from one delta to the next and that no decoder reads.
var padding = []string{`"obfuscation":`, `"sequence_number":`, `"p":`, `"created_at":`}

// A shortcut spares a decoder most of a stream. Once it has seen the decoder do
// nothing with a frame but append one of its strings to a part, it does the same
// for the next frames that differ only in that string.
type shortcut struct {
	decode  func(Frame) *llm.Error
	builder *Builder

	block    *Block // nil until a frame has shown the way
	name     string
	template jsonx.Template
	hole     int // the one that holds the piece
	found    []jsonx.Span
}

// read takes a frame whose memory may change once it returns.
func (s *shortcut) read(frame Frame) *llm.Error {
	if piece := s.pieceOf(frame); piece != "" && !mayOpenCall(s.block, piece) {
		s.block.Append(piece)
		return nil
	}
	s.block, frame.Name, frame.Data = nil, strings.Clone(frame.Name), strings.Clone(frame.Data)
	b := s.builder
	if len(b.blocks) == 0 {
		return s.decode(frame)
	}
	blocks, appends, last := len(b.blocks), b.appends, b.blocks[len(b.blocks)-1]
	part, length := last.Part, last.grown.Len()
	failure := s.decode(frame)
	switch part.(type) {
	case llm.Text, llm.Thinking, llm.ToolCall:
		if failure == nil && len(b.blocks) == blocks && b.appends == appends+1 && last.Part == part && last.grown.Len() > length {
			s.learn(frame, last, last.Grown()[length:])
		}
	}
	return failure
}

// mayOpenCall reports a piece by which some vendors' next call is known.
func mayOpenCall(block *Block, piece string) bool {
	_, isCall := block.Part.(llm.ToolCall)
	return isCall && piece[0] == '{'
}

func (s *shortcut) pieceOf(frame Frame) string {
	if s.block == nil || frame.Name != s.name || frame.Exception {
		return ""
	}
	var fits bool
	if s.found, fits = s.template.Fit(frame.Data, s.found[:0]); !fits {
		return ""
	}
	quoted := frame.Data[s.found[s.hole].Start:s.found[s.hole].End]
	if strings.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	return gjson.Parse(quoted).Str
}

// learn makes a template of the frame, if it is certain where the piece came from.
func (s *shortcut) learn(frame Frame, block *Block, piece string) {
	data, quoted := frame.Data, jsonx.Quote(piece)
	at := strings.Index(data, quoted)
	if at < 0 || strings.Contains(data[at+1:], quoted) || strings.Contains(data, `\u`) || strings.Contains(data, `\/`) {
		return
	}
	source := jsonx.Span{Start: at, End: at + len(quoted)}
	holes := []jsonx.Span{source}
	for _, key := range padding {
		if _, value, ok := strings.Cut(data, key); ok {
			start := len(data) - len(value)
			if n := jsonx.ScalarLength(value); n > 0 && (start >= source.End || start+n <= source.Start) {
				holes = append(holes, jsonx.Span{Start: start, End: start + n})
			}
		}
	}
	slices.SortFunc(holes, func(a, b jsonx.Span) int { return a.Start - b.Start })
	s.block, s.name, s.template, s.hole = block, frame.Name, jsonx.Template{Text: data, Holes: holes}, slices.Index(holes, source)
}
