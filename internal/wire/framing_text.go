package wire

import (
	"bytes"
	"slices"
	"strings"

	"github.com/understudy/understudy/internal/pieces"
)

// The scanners remember how far they have looked, so that a large event that
// arrives in small reads is scanned once.

type lineScanner struct{ seen int }

func (s *lineScanner) end(data []byte) int {
	i := bytes.IndexByte(data[s.seen:], '\n')
	if i < 0 {
		s.seen = len(data)
		return 0
	}
	end := s.seen + i + 1
	s.seen = 0
	return end
}

type sseScanner struct {
	lines     lineScanner
	lineStart int
}

func (s *sseScanner) end(data []byte) int {
	for {
		n := s.lines.end(data[s.lineStart:])
		if n == 0 {
			return 0
		}
		blank := n == 1 || n == 2 && data[s.lineStart] == '\r'
		s.lineStart += n
		if blank {
			end := s.lineStart
			s.lineStart = 0
			return end
		}
	}
}

func sseRun(run frameRun, newline string) pieces.Run {
	const field = "data: "
	continued := func(text string) string { return strings.ReplaceAll(text, "\n", newline+field) }
	events := pieces.Run{Prefix: field + continued(run.data.Prefix), Suffix: continued(run.data.Suffix) + newline + newline, Middles: run.data.Middles}
	if run.name != "" {
		events.Prefix = "event: " + run.name + newline + events.Prefix
	}
	if slices.ContainsFunc(events.Middles, hasLineBreak) {
		events.Middles = make([]string, len(run.data.Middles))
		for i, middle := range run.data.Middles {
			events.Middles[i] = continued(middle)
		}
	}
	return events
}

func hasLineBreak(text string) bool { return strings.IndexByte(text, '\n') >= 0 }

func readSSE(raw string) Frame {
	// Gemini and some proxies write an error as bare JSON in the middle of a stream.
	if strings.HasPrefix(raw, "{") {
		return Frame{Data: strings.TrimSpace(raw)}
	}
	var frame Frame
	data := make([]string, 0, 1)
	for line := range strings.Lines(strings.TrimPrefix(raw, "\uFEFF")) {
		field, value, _ := strings.Cut(strings.TrimRight(line, "\r\n"), ":")
		switch value = strings.TrimPrefix(value, " "); field {
		case "event":
			frame.Name = value
		case "data":
			data = append(data, value)
		}
	}
	frame.Data = strings.Join(data, "\n")
	return frame
}

// arrayScanner ends an event where an object of the outer array closes.
type arrayScanner struct {
	seen, depth       int
	inString, escaped bool
}

func (s *arrayScanner) end(data []byte) int {
	for i := s.seen; i < len(data); i++ {
		switch c := data[i]; {
		case s.escaped:
			s.escaped = false
		case s.inString:
			s.escaped, s.inString = c == '\\', c != '"'
		case c == '"':
			s.inString = true
		case c == '{':
			s.depth++
		case c == '}':
			if s.depth--; s.depth <= 0 {
				*s = arrayScanner{}
				return i + 1
			}
		}
	}
	s.seen = len(data)
	return 0
}

func arrayBody(frames []Frame, finished bool) pieces.List {
	items := make([]string, len(frames))
	for i, frame := range frames {
		before, after := ",\r\n", ""
		if i == 0 {
			before = "["
		}
		if finished && i == len(frames)-1 {
			after = "]"
		}
		items[i] = before + frame.Data + after
	}
	return pieces.Of(items...)
}
