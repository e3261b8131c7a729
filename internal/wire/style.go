package wire

import (
	"iter"
	"math/rand/v2"
	"time"

	"github.com/understudy/understudy/internal/jsonx"
	"github.com/understudy/understudy/internal/pieces"
)

// Created is the time on every reply of the mock.
var Created = time.Date(2025, time.January, 1, 0, 0, 0, 0, time.UTC)

// Alphabets of providers' ids.
const (
	Hex          = "0123456789abcdef"
	Alphanumeric = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
)

// A Style settles what a provider would leave to chance. Encoding the same
// response in the same style gives the same bytes.
type Style struct {
	Seed      uint64
	ChunkSize int // characters per streamed piece; 0 for one piece
}

// ID returns prefix and then length characters of the alphabet. Ids of one
// reply differ by prefix or index.
func (s Style) ID(prefix string, index, length int, alphabet string) string {
	stream := uint64(index)
	for i := range len(prefix) {
		stream = stream*131 + uint64(prefix[i])
	}
	random := rand.NewPCG(s.Seed, stream<<16+uint64(index))
	id := append(make([]byte, 0, len(prefix)+length), prefix...)
	for range length {
		id = append(id, alphabet[random.Uint64()%uint64(len(alphabet))])
	}
	return string(id)
}

// Pieces cuts text for streaming, never inside a character. Empty text has no pieces.
func (s Style) Pieces(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, characters := 0, 0
		for i := range text {
			if characters > 0 && characters == s.ChunkSize {
				if !yield(text[start:i]) {
					return
				}
				start, characters = i, 0
			}
			characters++
		}
		if characters > 0 {
			yield(text[start:])
		}
	}
}

// Deltas returns the data of one frame for each of the [Style.Pieces] of text,
// which stands as a JSON string between before and after.
func (s Style) Deltas(before, text, after string) pieces.Run {
	run := pieces.Run{Prefix: before + `"`, Suffix: `"` + after, Middles: make([]string, 0, len(text)/max(s.ChunkSize, 8)+1)}
	for piece := range s.Pieces(text) {
		run.Middles = append(run.Middles, jsonx.Escape(piece))
	}
	return run
}
