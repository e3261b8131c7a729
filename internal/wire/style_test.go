package wire_test

import (
	"encoding/base64"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"github.com/understudy/understudy/internal/wire"
)

func TestPiecesNeverSplitACharacter(t *testing.T) {
	assert.Equal(t, []string{"aé", "日🙂", "z"}, slices.Collect(wire.Style{ChunkSize: 2}.Pieces("aé日🙂z")))
	assert.Equal(t, []string{"abc"}, slices.Collect(wire.Style{}.Pieces("abc")))
	assert.Empty(t, slices.Collect(wire.Style{ChunkSize: 1}.Pieces("")))
}

func TestIDsAreStableAndDistinct(t *testing.T) {
	seen := map[string]bool{}
	for seed := range uint64(20) {
		for index := range 20 {
			for _, prefix := range []string{"fc_", "rs_"} {
				id := wire.Style{Seed: seed}.ID(prefix, index, 12, wire.Hex)
				assert.Regexp(t, "^"+prefix+"[0-9a-f]{12}$", id)
				assert.Equal(t, id, wire.Style{Seed: seed}.ID(prefix, index, 12, wire.Hex))
				seen[strings.TrimPrefix(id, prefix)] = true
			}
		}
	}
	assert.Len(t, seen, 800)
}

func TestOnlyOurOwnSignaturesAreJudged(t *testing.T) {
	signature := wire.Sign("Hm.")
	_, err := base64.StdEncoding.DecodeString(signature)
	assert.NoError(t, err)
	assert.False(t, wire.Tampered("Hm.", signature))
	assert.True(t, wire.Tampered("Hm!", signature))
	assert.False(t, wire.Tampered("Hm!", "RXFZR0NxTUc="))
}

func TestEmbeddingsAreUnitVectorsThatReflectWords(t *testing.T) {
	similarity := func(a, b string) (sum float64) {
		other := wire.Embed(b, 256)
		for i, x := range wire.Embed(a, 256) {
			sum += float64(x * other[i])
		}
		return sum
	}
	assert.InDelta(t, 1, similarity("", ""), 1e-6)
	assert.InDelta(t, 1, similarity("a cat", "a cat"), 1e-6)
	assert.Greater(t, similarity("the red cat", "A red Cat!"), similarity("the red cat", "tax law today"))
	assert.Len(t, wire.Embed("a", -1), 1)
	assert.Len(t, wire.Embed("a", 1<<30), wire.MaxDimensions)
}

func TestSubschemas(t *testing.T) {
	schema := gjson.Parse(`{"properties":{"items":{"items":{}},"b":true},"anyOf":[{},{"not":{}}],"default":{"items":{}}}`)
	var paths []string
	for path := range wire.Subschemas(schema) {
		paths = append(paths, strings.Join(path, "."))
	}
	assert.Equal(t, []string{"", "properties.items", "properties.items.items", "anyOf.0", "anyOf.1", "anyOf.1.not"}, paths)

	for stopAt := range paths {
		visited := 0
		for range wire.Subschemas(schema) {
			if visited++; visited > stopAt {
				break
			}
		}
		assert.Equal(t, stopAt+1, visited)
	}
}
