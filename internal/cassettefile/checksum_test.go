package cassettefile

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyAFileAsWrittenIsUnedited(t *testing.T) {
	text := string(Marshal("model.test", nil, nil))
	assert.True(t, isUnedited(text))
	for i := range len(text) {
		assert.False(t, isUnedited(text[:i]), "cut at %d", i)
		assert.False(t, isUnedited(text[:i]+"~"+text[i+1:]), "changed at %d", i)
	}
}

func TestAListThatIsNeverClosedIsRefusedWhateverTheChecksum(t *testing.T) {
	const text = Magic + "1\n-- request 1 --\nPOST /\n{\n\"messages\": [\n  1\n"
	path := filepath.Join(t.TempDir(), "c.txtar")
	require.NoError(t, os.WriteFile(path, []byte(text+ending([]byte(text))), 0o600))
	_, err := LoadOwn(path)
	assert.ErrorContains(t, err, "the JSON on this line is damaged")
}
