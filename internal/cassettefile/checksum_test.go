package cassettefile

import (
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyAFileAsWrittenIsUnedited(t *testing.T) {
	assert.False(t, isUnedited(string(Marshal("model.test", nil, nil))))
	text := string(Seal(Marshal("model.test", nil, nil)))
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

func TestTheChecksumIsTheCRC32OfAllBeforeItsLine(t *testing.T) {
	text, end, _ := strings.Cut(string(Seal(Marshal("model.test", nil, nil))), "checksum ")
	assert.Equal(t, string(Marshal("model.test", nil, nil)), text+"-- end --\n")
	assert.Equal(t, fmt.Sprintf("%08x (need not be updated after an edit)\n-- end --\n", crc32.ChecksumIEEE([]byte(text))), end)
}
