package sweep

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/understudy/understudy/llm"
)

// pieces returns what a model reads in the messages, without ids and reasoning.
func pieces(messages []llm.Message) []string {
	var all []string
	for _, message := range messages {
		for _, part := range message.Parts {
			switch part := part.(type) {
			case llm.Text:
				all = append(all, part.Text)
			case llm.ToolCall:
				all = append(all, part.Name, string(part.Arguments))
			case llm.ToolResult:
				all = append(all, part.Content)
			}
		}
	}
	return all
}

func written(messages ...llm.Message) string { return strings.Join(pieces(messages), "\n") }

func setOf(messages []llm.Message) map[string]bool {
	set := map[string]bool{}
	for _, message := range messages {
		set[written(message)] = true
	}
	return set
}

func everythingIn(req llm.Request) string {
	all := append(pieces(req.Messages), req.System)
	for _, tool := range req.Tools {
		all = append(all, tool.Name, tool.Description, string(tool.Schema))
	}
	return strings.Join(all, "\n")
}

// isUnreadable reports a message that may say anything, for all that its text shows.
func isUnreadable(m llm.Message) bool {
	return len(llm.PartsOf[llm.Media](m))+len(llm.PartsOf[llm.Opaque](m)) > 0
}

// recalls reports whether text has all of one of the pieces, or a word of one.
func recalls(text string, pieces []string) bool {
	stems, plain := stemsOf(text), letters(text)
	return slices.ContainsFunc(pieces, func(piece string) bool {
		for stem := range stemsOf(piece) {
			if stems[stem] {
				return true
			}
		}
		piece = letters(piece)
		return piece != "" && strings.Contains(plain, piece)
	})
}

// letters keeps what survives quoting and reformatting: letters and digits, in lower case.
func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if isWordy(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

func isWordy(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

// stemsOf returns the stretches of words that survive inflection, and the short
// names and numbers. Counting bytes suits every script: a stretch is five Latin
// letters, three Cyrillic or two Chinese.
func stemsOf(text string) map[string]bool {
	const stretch, shortestName = 5, 3
	stems := map[string]bool{}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isWordy(r) }) {
		lower := strings.ToLower(word)
		if len(word) >= shortestName && (lower != word || strings.ContainsFunc(word, unicode.IsDigit)) {
			stems[lower] = true
		}
		for start := range lower {
			end := start + stretch
			for end < len(lower) && !utf8.RuneStart(lower[end]) {
				end++
			}
			if end <= len(lower) {
				stems[lower[start:end]] = true
			}
		}
	}
	return stems
}

// numberOfID returns the first three or more digits in a word such as C-1007,
// which no model comes up with unprompted, and "" for any other text.
func numberOfID(text string) string {
	if strings.ContainsFunc(text, unicode.IsSpace) || strings.IndexFunc(text, unicode.IsLetter) != 0 {
		return ""
	}
	for digits := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsDigit(r) }) {
		if len(digits) >= 3 {
			return digits
		}
	}
	return ""
}
