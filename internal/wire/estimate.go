package wire

import (
	"hash/fnv"
	"io"
	"math"
	"strings"
	"unicode"

	"github.com/understudy/understudy/llm"
)

// Tokens estimates the tokens in text, at four bytes each.
func Tokens(text string) int { return (len(text) + 3) / 4 }

// RequestTokens estimates the input tokens of a request.
func RequestTokens(req llm.Request) int {
	total := Tokens(req.System)
	for _, tool := range req.Tools {
		total += Tokens(tool.Name) + Tokens(tool.Description) + Tokens(string(tool.Schema))
	}
	for _, message := range req.Messages {
		total += MessageTokens(message)
	}
	return max(total, 1)
}

// MessageTokens estimates the tokens in a message.
func MessageTokens(message llm.Message) int {
	const mediaTokens = 1000
	total := 0
	for _, part := range message.Parts {
		switch part := part.(type) {
		case llm.Text:
			total += Tokens(part.Text)
		case llm.Thinking:
			total += Tokens(part.Text)
		case llm.Refusal:
			total += Tokens(part.Text)
		case llm.ToolCall:
			total += Tokens(part.Name) + Tokens(string(part.Arguments))
		case llm.ToolResult:
			total += Tokens(part.Content) + mediaTokens*len(part.Media)
		case llm.Media:
			total += mediaTokens
		}
	}
	return total
}

// MaxDimensions is the longest embedding that the mock makes.
const MaxDimensions = 8192

// Embed returns a unit vector that depends only on text. Texts that share
// words lie closer than texts that do not, so retrieval code behaves sensibly.
func Embed(text string, dimensions int) []float32 {
	sums := make([]float64, min(max(dimensions, 1), MaxDimensions))
	add := func(feature string, weight float64) {
		hash := fnv.New64a()
		_, _ = io.WriteString(hash, feature)
		sums[hash.Sum64()>>8%uint64(len(sums))] += weight
	}
	add("\x00"+text, 0.25) // keeps texts with the same words apart, and the vector from being zero
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		add(word, 1)
	}
	var squares float64
	for _, sum := range sums {
		squares += float64(sum * sum) // the conversion forbids a fused multiply-add, which differs by processor
	}
	vector := make([]float32, len(sums))
	for i, sum := range sums {
		vector[i] = float32(sum / math.Sqrt(squares))
	}
	return vector
}
