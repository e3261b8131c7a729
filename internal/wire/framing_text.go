package wire

import (
	"bytes"
	"strings"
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

func writeSSE(body *strings.Builder, frame Frame, newline string) {
	if frame.Name != "" {
		body.WriteString("event: ")
		body.WriteString(frame.Name)
		body.WriteString(newline)
	}
	for line := range strings.SplitSeq(frame.Data, "\n") {
		body.WriteString("data: ")
		body.WriteString(line)
		body.WriteString(newline)
	}
	body.WriteString(newline)
}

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

func writeArrayItem(body *strings.Builder, frame Frame, first, last bool) {
	if first {
		body.WriteByte('[')
	} else {
		body.WriteString(",\r\n")
	}
	body.WriteString(frame.Data)
	if last {
		body.WriteByte(']')
	}
}
