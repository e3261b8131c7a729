package loop

import (
	"strings"
	"unicode"

	"github.com/understudy/understudy/llm"
)

// A textSink turns a reply's text into events. If it splits tags, what is
// between <think> and </think> becomes thinking, wherever the pieces were cut.
type textSink struct {
	emit      func(llm.Event)
	splitTags bool

	pending   string // may be the start of a tag
	thinking  bool
	answering bool // answer text has been emitted
}

func (c *config) newSink(emit func(llm.Event)) *textSink {
	return &textSink{emit: emit, splitTags: c.thinkTags}
}

// answerIn returns the part of a reply's text that is meant for the reader.
func (c *config) answerIn(text string) string {
	if !c.thinkTags {
		return text
	}
	var answer strings.Builder
	sink := c.newSink(func(event llm.Event) {
		if event.Kind == llm.EventText {
			answer.WriteString(event.Text)
		}
	})
	sink.write(text)
	sink.flush()
	return answer.String()
}

func (s *textSink) write(piece string) {
	if !s.splitTags {
		s.send(piece)
		return
	}
	text := s.pending + piece
	for {
		before, after, found := strings.Cut(text, s.nextTag())
		if !found {
			break
		}
		s.send(before)
		text, s.thinking = after, !s.thinking
	}
	s.pending = ""
	if i := strings.LastIndexByte(text, '<'); i >= 0 && strings.HasPrefix(s.nextTag(), text[i:]) {
		text, s.pending = text[:i], text[i:]
	}
	s.send(text)
}

func (s *textSink) nextTag() string {
	if s.thinking {
		return "</think>"
	}
	return "<think>"
}

// flush emits what turned out not to be a tag.
func (s *textSink) flush() {
	s.send(s.pending)
	s.pending = ""
}

// reset readies the sink for a reply that starts afresh.
func (s *textSink) reset() { s.pending, s.thinking = "", false }

func (s *textSink) send(text string) {
	kind := llm.EventThinking
	if !s.thinking {
		kind = llm.EventText
		if s.splitTags && !s.answering {
			text = strings.TrimLeftFunc(text, unicode.IsSpace) // the gap after </think>
			s.answering = text != ""
		}
	}
	if text != "" {
		s.emit(llm.Event{Kind: kind, Text: text})
	}
}
