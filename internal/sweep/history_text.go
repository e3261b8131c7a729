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
			case llm.Media:
				all = append(all, part.MIMEType)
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

// showsAny reports whether text has a passage, a name or a number of the
// messages. Messages with nothing to read cannot be missed.
func showsAny(text string, messages []llm.Message) bool {
	text = letters(text)
	readable := slices.DeleteFunc(pieces(messages), func(piece string) bool { return letters(piece) == "" })
	return len(readable) == 0 || slices.ContainsFunc(readable, func(piece string) bool {
		return sharesPassage(text, letters(piece)) ||
			slices.ContainsFunc(factsIn(piece), func(fact string) bool { return strings.Contains(text, letters(fact)) })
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

func isWordy(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// sharesPassage reports whether text has a stretch of piece, or all of a short one.
func sharesPassage(text, piece string) bool {
	const stretch = 12 // bytes: about three words, which a nudge seldom has by chance
	if len(piece) <= stretch {
		return strings.Contains(text, piece)
	}
	stretches := map[string]bool{}
	for i := range len(text) - stretch + 1 {
		stretches[text[i:i+stretch]] = true
	}
	for i := range len(piece) - stretch + 1 {
		if stretches[piece[i:i+stretch]] {
			return true
		}
	}
	return false
}

// factsIn returns the words that a model does not come up with unprompted: those
// with a digit, and those with a capital that do not start a sentence.
func factsIn(text string) []string {
	const shortest = 3
	var facts []string
	for line := range strings.Lines(text) {
		opens := true
		for _, field := range strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`"',:{}[]`, r) }) {
			word := strings.TrimFunc(field, func(r rune) bool { return !isWordy(r) })
			first, _ := utf8.DecodeRuneInString(word)
			if len(letters(word)) >= shortest && (strings.ContainsFunc(word, unicode.IsDigit) || unicode.IsUpper(first) && !opens) {
				facts = append(facts, word)
			}
			opens = opens && word == "" || strings.ContainsAny(field[len(field)-1:], ".!?")
		}
	}
	return facts
}
